package io.bellows.runtimes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.FunctionHost;
import io.bellows.testing.InvokerHost;
import io.bellows.testing.LambdaHost;
import io.bellows.testing.Rig;
import io.bellows.testing.ScriptedServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example DAGs in real Airflow. Their warm tasks reach the real functions, and the calls that only Airflow makes are faked here. */
@Tag("external")
class AirflowTest {
    private static final String BELLOWS_NIGHT = "2026-03-01";
    private static final String OTHER_NIGHT = "2026-03-02";

    @TempDir
    static Path home;

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private Rig rig;
    private FunctionHost function;
    private HttpServer cloud;
    private Hosted cluster;
    private boolean losesItsTags;

    @AfterEach
    void stop() throws Exception {
        cloud.stop(0);
        function.close();
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"EMR,nightly_emr", "DATAPROC,nightly_dataproc"})
    void theNightsAlternateAndAWarmThatCannotWorkFailsTheRun(Cloud which, String dag) throws Exception {
        rig = new Rig(which, Instant.now());
        function = which == Cloud.EMR
                ? new LambdaHost(rig.settings, LambdaHost.JAR, "io.bellows.aws.ScalingHandler")
                : new InvokerHost(rig.settings, "1.4.1", InvokerHost.JAR, "io.bellows.gcp.ManualFunction");
        cloud = ScriptedServer.start(this::serve);
        airflow("db", "migrate");

        assertThat(airflow("dags", "test", dag, BELLOWS_NIGHT)).startsWith("0");
        assertThat(calls).containsExactly("create for Bellows", "work", "warm", "work", "delete");
        assertThat(cluster.model().pools().get(1).requested()).isEqualTo(60);

        assertThat(airflow("dags", "test", dag, OTHER_NIGHT)).startsWith("0");
        assertThat(calls).containsExactly("create for the cloud's scaler", "work", "work", "delete");

        losesItsTags = true;
        assertThat(airflow("dags", "test", dag, "2026-03-03")).startsWith("1").contains("no bellows-policy tag");
        assertThat(calls).containsExactly("create for Bellows", "work", "warm", "delete");
    }

    /** The exit code, and then the output. */
    private String airflow(String... arguments) throws Exception {
        calls.clear();
        String url = "http://127.0.0.1:" + cloud.getAddress().getPort();
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(System.getenv("AIRFLOW_PREFIX") + "/bin/airflow"), Stream.of(arguments))
                                .toList())
                .redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.clear();
        environment.putAll(Map.of(
                "HOME",
                home.toString(),
                "AIRFLOW_HOME",
                home.toString(),
                "AIRFLOW__CORE__LOAD_EXAMPLES",
                "false",
                "AIRFLOW__CORE__DAGS_FOLDER",
                Path.of("examples/airflow").toAbsolutePath().toString(),
                "PYTHONDONTWRITEBYTECODE",
                "1",
                "HTTPS_PROXY",
                url));
        environment.putAll(Map.of(
                "AWS_ENDPOINT_URL",
                url,
                "AWS_DEFAULT_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                "test",
                "AWS_SECRET_ACCESS_KEY",
                "test",
                "AWS_EC2_METADATA_DISABLED",
                "true"));
        environment.putAll(Map.of(
                "BELLOWS_GCP_ENDPOINT",
                url,
                "BELLOWS_MANUAL_URL",
                url + "/manual",
                "GOOGLE_CLOUD_PROJECT",
                "sandbox",
                "GOOGLE_CLOUD_REGION",
                "local",
                "GOOGLE_APPLICATION_CREDENTIALS",
                serviceAccount(url).toString(),
                "NO_GCE_CHECK",
                "true"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return process.waitFor() + "\n" + output;
    }

    private static Path serviceAccount(String url) throws Exception {
        String key = Base64.getMimeEncoder()
                .encodeToString(KeyPairGenerator.getInstance("RSA")
                        .generateKeyPair()
                        .getPrivate()
                        .getEncoded());
        return Files.writeString(
                home.resolve("account.json"),
                Json.write(Json.object()
                        .put("type", "service_account")
                        .put("client_email", "airflow@example.com")
                        .put("token_uri", url + "/token")
                        .put("private_key", "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n")));
    }

    private void serve(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String call =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath() + " "
                        + exchange.getRequestHeaders().getFirst("X-Amz-Target");
        int status = 200;
        String answer = "{\"done\": true, \"StepIds\": [\"s-1\"], \"Step\": {\"Status\": {\"State\": \"COMPLETED\"}}}";
        try (exchange) {
            if (call.contains("/token")) {
                String claims =
                        Base64.getUrlEncoder().withoutPadding().encodeToString("{\"exp\": 9999999999}".getBytes(UTF_8));
                answer = "{\"access_token\": \"test\", \"expires_in\": 3600, \"id_token\": \"e30." + claims + ".e30\"}";
            } else if (call.matches(".*RunJobFlow|POST \\S*/clusters .*")) {
                answer = "{\"done\": true, \"JobFlowId\": \"" + create(Json.parse(body)) + "\"}";
            } else if (call.contains("/invocations")) {
                calls.add("warm");
                answer = function.invoke(body);
                if (Json.parse(answer).has("errorType")) {
                    exchange.getResponseHeaders().add("X-Amz-Function-Error", "Unhandled");
                }
            } else if (call.contains("/manual")) {
                calls.add("warm");
                HttpResponse<String> response =
                        ((InvokerHost) function).send("POST", body, "Content-Type", "application/json");
                status = response.statusCode();
                answer = response.body();
            } else if (call.matches(".*(AddJobFlowSteps|jobs:submit).*")) {
                calls.add("work");
            } else if (call.matches(".*TerminateJobFlows|DELETE .*")) {
                calls.add("delete");
            }
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private String create(JsonNode request) {
        boolean emr = request.has("Name");
        String id = emr
                ? "j-" + request.path("Name").asText().replaceAll("\\D", "")
                : request.path("clusterName").asText();
        Map<String, String> tags = new HashMap<>();
        request.path("Tags")
                .forEach(tag ->
                        tags.put(tag.path("Key").asText(), tag.path("Value").asText()));
        request.path("labels").forEachEntry((key, value) -> tags.put(key, value.asText()));
        boolean rival =
                request.has("ManagedScalingPolicy") || request.path("config").has("autoscalingConfig");
        calls.add("create for " + (rival ? "the cloud's scaler" : "")
                + (tags.containsKey(Description.POLICY_TAG) ? "Bellows" : ""));
        ClusterModel model = ClusterModel.standard(id, emr ? Profile.EMR : Profile.DATAPROC, rig.birth(), 1);
        if (!losesItsTags) {
            tags.forEach(model::withTag);
        }
        rig.sandbox.putObject("bucket/policies/etl.yaml", "{max: 100, demand: balanced}");
        cluster = rig.sandbox.add(model).reachable(false);
        return id;
    }
}
