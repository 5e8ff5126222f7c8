package io.bellows.sandbox;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One loopback server that stands in for both clouds. Its clusters move on to the clock's time whenever they are asked
 * about.
 */
public class Sandbox implements AutoCloseable {
    final Clock clock;
    private final HttpServer server;
    private final Map<String, Hosted> clusters = new LinkedHashMap<>();
    final StorageServices storage = new StorageServices();

    /** Port 0 takes any free one. */
    public Sandbox(Clock clock, int port) throws IOException {
        // Otherwise each answer waits 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.clock = clock;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
        server.createContext("/", this::exchange);
        server.start();
    }

    public final String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** The settings that point Bellows here, with dummy credentials. */
    public Map<String, String> settings() {
        return new TreeMap<>(Map.ofEntries(
                Map.entry("AWS_ENDPOINT_URL", url()),
                Map.entry("AWS_REGION", "us-east-1"),
                Map.entry("AWS_ACCESS_KEY_ID", "sandbox"),
                Map.entry("AWS_SECRET_ACCESS_KEY", "sandbox"),
                Map.entry("AWS_EC2_METADATA_DISABLED", "true"),
                Map.entry("BELLOWS_GCP_ENDPOINT", url()),
                Map.entry("BELLOWS_GCP_PROJECT", "sandbox"),
                Map.entry("BELLOWS_GCP_REGIONS", "local"),
                Map.entry(Settings.YARN, url() + "/yarn/{cluster}"),
                Map.entry(Settings.MODE, "live")));
    }

    /** Replaces any cluster of the same name. */
    public synchronized Hosted add(ClusterModel model) {
        Hosted hosted = new Hosted(model);
        clusters.put(model.id(), hosted);
        return hosted;
    }

    /** A name that is a secret's ARN holds that secret. */
    public synchronized void putObject(String bucketAndName, String content) {
        storage.put(bucketAndName, content);
    }

    Optional<Hosted> find(Cloud cloud, String id) {
        return Optional.ofNullable(clusters.get(id))
                .filter(cluster -> cluster.model.profile().cloud() == cloud)
                .map(this::upToDate);
    }

    /** On either cloud. */
    Hosted named(String id) {
        return Optional.ofNullable(clusters.get(id))
                .map(this::upToDate)
                .orElseThrow(() -> new Refusal(404, "NOT_FOUND", id));
    }

    Stream<Hosted> all(Cloud cloud) {
        return clusters.values().stream()
                .filter(cluster -> cluster.model.profile().cloud() == cloud)
                .map(this::upToDate);
    }

    private Hosted upToDate(Hosted cluster) {
        cluster.model.advanceTo(clock.instant());
        return cluster;
    }

    private void exchange(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer = answer(Wire.decode(exchange));
            answer.headers().forEach(exchange.getResponseHeaders()::add);
            exchange.sendResponseHeaders(answer.status(), answer.body().length == 0 ? -1 : answer.body().length);
            exchange.getResponseBody().write(answer.body());
        }
    }

    synchronized Answer answer(Call call) throws IOException {
        try {
            return route(call);
        } catch (Refusal refusal) {
            return Wire.error(call.action(), refusal);
        }
    }

    private Answer route(Call call) throws IOException {
        String operation = call.action().replaceFirst(".*:", "");
        if (call.action().equals("dataproc.clusters.use")) {
            if (!String.valueOf(call.headers().getFirst("Proxy-Authorization")).startsWith("Bearer ")) {
                throw new Refusal(401, "UNAUTHENTICATED", "The gateway needs a token.");
            }
            return onCluster(call);
        }
        return switch (call.action().replaceFirst("[:.].*", "")) {
            case "elasticmapreduce" -> Answer.json(new EmrService(this).serve(operation, call.json()));
            case "cloudwatch" ->
                operation.startsWith("Put")
                        ? new CloudWatchService(this).put(CloudWatchService.CBOR.readTree(call.body()), clock.instant())
                        : new CloudWatchService(this).serve(CloudWatchService.CBOR.readTree(call.body()));
            case "dynamodb" -> Answer.json(storage.dynamoDb(operation, call.json()));
            case "sqs" -> Answer.json(storage.sqs(call.json(), clock.instant()));
            case "dataproc" -> Answer.json(new DataprocService(this).serve(call, matched(DataprocService.PATH, call)));
            case "monitoring" -> Answer.json(new MonitoringService(this).serve(call));
            case "storage" -> storage.cloudStorage(call, matched(StorageServices.CLOUD_STORAGE, call));
            case "pricing", "ec2", "compute", "cloudbilling" -> PriceServices.serve(call);
            case "sns", "webhook" -> Answer.xml("<ok/>");
            case "secretsmanager" ->
                Answer.json(storage.secret(call.json().path("SecretId").asText()));
            case "yarn" -> onCluster(call);
            default -> storage.s3(call);
        };
    }

    private Answer onCluster(Call call) {
        Matcher spark = SparkService.PATH.matcher(call.path());
        return Answer.json(
                spark.matches()
                        ? new SparkService(this).serve(call, spark)
                        : new YarnService(this).serve(matched(YarnService.PATH, call)));
    }

    private static Matcher matched(Pattern pattern, Call call) {
        return Optional.of(pattern.matcher(call.path()))
                .filter(Matcher::matches)
                .orElseThrow();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
