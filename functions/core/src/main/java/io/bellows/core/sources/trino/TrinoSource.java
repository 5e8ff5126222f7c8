package io.bellows.core.sources.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Concurrently;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.Cloud;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;

/** Trino's HTTP API. The coordinator tells of the queries, and each machine that the cloud lists tells of itself. */
public final class TrinoSource implements WorkSource, Drainer {
    /** The coordinator, where {@code {cluster}} is the cluster's id or name and {@code {host}} its master. */
    public static final String URL = "BELLOWS_TRINO_URL";

    /** A worker, where {@code {host}} is its machine. By default it has the coordinator's scheme and port. */
    public static final String WORKER_URL = "BELLOWS_TRINO_WORKER_URL";

    static final String USER = "BELLOWS_TRINO_USER";
    public static final String PASSWORD = "BELLOWS_TRINO_PASSWORD";

    private static final String REQUIRED = "trino_execution_name_ClusterSizeMonitor_RequiredWorkers";
    private static final String RUNNING = "trino_execution_name_QueryManager_RunningQueries";
    private static final String QUEUED = "trino_execution_name_QueryManager_QueuedQueries";
    /** The coordinator's counts of nodes have moved from the first of these to the second. */
    private static final List<String> NODE_MANAGERS =
            List.of("trino_metadata_name_DiscoveryNodeManager_", "trino_node_name_CoordinatorNodeManager_");

    private static final List<String> NODE_COUNTS =
            List.of("ActiveNodeCount", "DrainingNodeCount", "ShuttingDownNodeCount");

    /** A rules file denies whatever it does not mention, so this one also keeps the rights that everyone has without a file. */
    private static final String RULES = """
{"system_information": [{"user": %s, "allow": ["read", "write"]}, {"allow": ["read"]}], \
"procedures": [{"privileges": ["EXECUTE", "GRANT_EXECUTE"]}], \
"functions": [{"privileges": ["EXECUTE", "GRANT_EXECUTE", "OWNERSHIP"]}]}""";

    private static final String TASKS = "trino_execution_executor_dedicated_name_ThreadPerDriverTaskExecutor_Tasks";
    private static final Pattern GAUGE =
            Pattern.compile("(?m)^(\\w+)(?:\\{[^}\\n]*})? (\\d{1,18}(?:\\.\\d+)?(?:E\\d{1,2})?)\\R");

    private final ClusterHttp http;
    private final Settings settings;
    private final Secrets secrets;

    public TrinoSource(ClusterHttp http, Settings settings, Secrets secrets) {
        Stream.of(URL, WORKER_URL)
                .forEach(name -> settings.list(name)
                        .forEach(url -> Settings.url(name, url.replaceAll("\\{(cluster|host)}", "name"))));
        this.http = http;
        this.settings = settings;
        this.secrets = secrets;
    }

    @Override
    public Source source() {
        return Source.TRINO;
    }

    @Override
    public String advice() {
        return "Open Trino's port on the master and on every worker to the function's network, or set " + URL;
    }

    private String user() {
        return settings.get(USER).orElse("bellows");
    }

    @Override
    public Readings read(Description cluster, Readings known, Look look) throws IOException {
        String coordinator = coordinator(cluster);
        List<String> names = Stream.concat(
                        Stream.of(REQUIRED, RUNNING, QUEUED),
                        NODE_COUNTS.stream().flatMap(TrinoSource::namesOf))
                .toList();
        Map<String, Double> gauges = gauges(cluster, coordinator, names, look.deadline());
        // Trino leaves out a name that it does not know, and a missing count is not a count of zero.
        if (!gauges.keySet().containsAll(List.of(REQUIRED, RUNNING, QUEUED))) {
            throw new IOException(coordinator + " does not give a coordinator's counts of queries");
        }
        Function<String, Integer> count =
                name -> requireNonNull(gauges.get(name)).intValue();
        List<TrinoLoad.Worker> workers =
                Concurrently.map(List.copyOf(cluster.machines().entrySet()), machine -> {
                    String address = address(cluster, URI.create(coordinator), machine.getKey(), machine.getValue());
                    return worker(cluster, machine.getValue(), address, look.deadline());
                });
        TrinoLoad load = new TrinoLoad(count.apply(REQUIRED), count.apply(RUNNING), count.apply(QUEUED), workers, null);
        int[] nodes = NODE_COUNTS.stream()
                .mapToInt(name -> namesOf(name)
                        .mapToInt(full -> gauges.getOrDefault(full, 0.0).intValue())
                        .sum())
                .toArray();
        // The coordinator counts itself. Where it gives no count, every silent worker may be at work.
        return known.plusTrino(nodes[0] == 0 ? load : load.asCounted(nodes[0] - 1, nodes[1] + nodes[2]));
    }

    private static Stream<String> namesOf(String count) {
        return NODE_MANAGERS.stream().map(manager -> manager + count);
    }

    private String coordinator(Description cluster) throws IOException {
        String usual = "http://{host}:" + (cluster.ref().cloud() == Cloud.EMR ? 8889 : 8060);
        String url = settings.get(URL)
                .orElse(usual)
                .replace("{cluster}", cluster.ref().name())
                .replaceFirst("/+$", "");
        Optional<String> master = cluster.resourceManagers().stream()
                .filter(address -> !address.equals(cluster.properties().get(Property.GATEWAY)))
                .map(address -> URI.create(address).getHost())
                .filter(Objects::nonNull)
                .findFirst();
        if (url.contains("{host}") && master.isEmpty()) {
            throw new IOException("the cloud gives no address for its coordinator");
        }
        return url.replace("{host}", master.orElse(""));
    }

    /** A certificate names the host, so with TLS the name is used in place of the IP address. */
    private String address(Description cluster, URI coordinator, String shortName, Description.Machine machine) {
        String url = settings.get(WORKER_URL)
                .orElse(coordinator.getScheme() + "://{host}"
                        + (coordinator.getPort() < 0 ? "" : ":" + coordinator.getPort()));
        List<String> hosts = machine.addresses().isEmpty() ? List.of(shortName) : machine.addresses();
        return url.replace("{cluster}", cluster.ref().name())
                .replace("{host}", hosts.get(url.startsWith("https") ? hosts.size() - 1 : 0))
                .replaceFirst("/+$", "");
    }

    private TrinoLoad.Worker worker(
            Description cluster, Description.Machine machine, String address, Deadline deadline) {
        try {
            JsonNode status = json(cluster, address + "/v1/status", deadline);
            JsonNode pool = status.at("/memoryInfo/pool");
            if (status.has("processCpuLoad") && pool.path("maxBytes").asDouble() > 0) {
                double cpu =
                        Math.max(0, Math.min(1, status.path("processCpuLoad").asDouble()));
                double memory = pool.path("reservedBytes").asDouble()
                        / pool.path("maxBytes").asDouble();
                Duration up = Text.parseDuration(status.path("uptime").asText()).orElse(Duration.ofDays(365));
                return new TrinoLoad.Worker(
                        machine.id(),
                        machine.pool(),
                        address,
                        state(cluster, address, deadline),
                        cpu,
                        memory,
                        up.toSeconds());
            }
        } catch (IOException | IllegalArgumentException silent) {
            // The coordinator's count tells what the silence means.
        }
        return new TrinoLoad.Worker(machine.id(), machine.pool(), address, TrinoLoad.State.UNKNOWN, 0, 0, 0);
    }

    private TrinoLoad.State state(Description cluster, String worker, Deadline deadline) throws IOException {
        String word = json(cluster, worker + "/v1/info/state", deadline).asText();
        return Arrays.stream(TrinoLoad.State.values())
                .filter(state -> state.name().equals(word))
                .findFirst()
                .orElse(TrinoLoad.State.UNKNOWN);
    }

    @Override
    public <T, R> List<R> forEach(List<T> workers, Function<T, R> work) {
        return Concurrently.map(workers, work);
    }
    /** DRAINING came in version 468. It is refused on a worker that has drained, so the state is read first. */
    @Override
    public void drain(Description cluster, String worker) throws IOException {
        Deadline deadline = Deadline.forCluster();
        if (state(cluster, worker, deadline) != TrinoLoad.State.ACTIVE
                || put(cluster, worker, "DRAINING", deadline)
                || state(cluster, worker, deadline) != TrinoLoad.State.ACTIVE) {
            return;
        }
        // In these two versions a shutdown does not wait for tasks.
        if (json(cluster, worker + "/v1/info", deadline)
                        .at("/nodeVersion/version")
                        .asText("474")
                        .matches("47[45](\\D.*)?")
                && gauges(cluster, worker, List.of(TASKS), deadline).getOrDefault(TASKS, 1.0) > 0) {
            throw new Declined("it cannot drain, and in its version a shutdown would kill its tasks");
        }
        if (!put(cluster, worker, "SHUTTING_DOWN", deadline)) {
            throw new Declined("it accepts neither DRAINING nor SHUTTING_DOWN");
        }
    }

    @Override
    public boolean recall(Description cluster, String worker) throws IOException {
        Deadline deadline = Deadline.forCluster();
        return switch (state(cluster, worker, deadline)) {
            case DRAINING, DRAINED -> put(cluster, worker, "ACTIVE", deadline);
            case ACTIVE, SHUTTING_DOWN, STOPPED -> true;
            case UNKNOWN -> false;
        };
    }

    /** No version lets a worker be put in this state, but each checks the permission first. */
    @Override
    public void checkAccess(Description cluster, String worker) throws IOException {
        put(cluster, worker, "INACTIVE", Deadline.forCluster());
    }

    /** False if the worker does not allow that change of state. */
    private boolean put(Description cluster, String worker, String state, Deadline deadline) throws IOException {
        HttpUriRequestBase request = ClusterHttp.request("PUT", URI.create(worker + "/v1/info/state"));
        request.setEntity(new StringEntity(Json.write(state), ContentType.create("application/json")));
        try {
            return call(cluster, request, deadline, body -> true);
        } catch (ClusterHttp.Refused refused) {
            if (refused.status != 400 && refused.status != 204) {
                throw refused;
            }
            return refused.status == 204;
        }
    }

    private Map<String, Double> gauges(Description cluster, String node, List<String> names, Deadline deadline)
            throws IOException {
        URI url = URI.create(names.stream().collect(joining("&name%5B%5D=", node + "/metrics?name%5B%5D=", "")));
        String text = call(cluster, ClusterHttp.request("GET", url), deadline, body -> IOUtils.toString(body, UTF_8));
        return GAUGE.matcher(text)
                .results()
                .collect(Collectors.toMap(gauge -> gauge.group(1), gauge -> Double.valueOf(gauge.group(2)), Math::max));
    }

    private JsonNode json(Description cluster, String url, Deadline deadline) throws IOException {
        return call(cluster, ClusterHttp.request("GET", URI.create(url)), deadline, Json.MAPPER::readTree);
    }

    private <T> T call(
            Description cluster, HttpUriRequestBase request, Deadline deadline, ClusterHttp.BodyReader<T> reader)
            throws IOException {
        request.setHeader("Accept", "*/*");
        request.setHeader("X-Trino-User", user());
        // Trino takes a password only over TLS, and it must not be sent in the clear.
        if (request.getScheme().equals("https") && settings.get(PASSWORD).isPresent()) {
            String login = user() + ":" + secrets.reveal(settings.get(PASSWORD).get());
            request.setHeader("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        try {
            return http.call(cluster, request, deadline, reader);
        } catch (ClusterHttp.Refused refused) {
            if (refused.status == 403) {
                throw new IOException(
                        "it denies the user " + Text.quote(user())
                                + ". On every node, set access-control.name=file with these rules, which need Trino 431: "
                                + RULES.formatted(Json.write(user())),
                        refused);
            }
            throw refused;
        }
    }
}
