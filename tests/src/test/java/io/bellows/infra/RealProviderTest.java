package io.bellows.infra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.json.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The modules through the real AWS provider, against stand-ins on loopback. */
@Tag("external")
class RealProviderTest {
    @TempDir
    Path scratch;

    private record Run(int exit, String output) {}

    /** The first use installs Terraform, which must happen before its traffic is confined to loopback. */
    @BeforeAll
    static void install() throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("infra/terraform", "version")
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor())
                .isZero();
    }

    private Run terraform(String root, String endpoint, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(
                        Stream.of("infra/terraform", "-chdir=tests/src/test/resources/terraform/" + root),
                        Stream.of(arguments))
                .toList());
        String state = "-no-color -state=" + scratch.resolve("resources.tfstate");
        builder.environment()
                .putAll(Map.ofEntries(
                        Map.entry("AWS_ENDPOINT_URL", endpoint),
                        Map.entry("TF_DATA_DIR", scratch.toString()),
                        Map.entry("TF_CLI_ARGS_apply", state + " -auto-approve"),
                        Map.entry("TF_CLI_ARGS_plan", state)));
        // For some S3 calls, the provider puts the account's id in front of the host.
        // As a proxy, the stand-in gets those too.
        builder.environment()
                .keySet()
                .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        builder.environment().putAll(Map.of("HTTP_PROXY", endpoint, "HTTPS_PROXY", endpoint));
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), output);
    }

    private void succeeds(String root, String endpoint, String... arguments) throws IOException, InterruptedException {
        Run run = terraform(root, endpoint, arguments);
        assertThat(run.exit()).as(run.output()).isZero();
    }

    @Test
    void aCoreFleetsVolumesReachRunJobFlowAsWritten() throws Exception {
        Map<String, JsonNode> requests = new ConcurrentHashMap<>();
        HttpServer emr = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        emr.createContext("/", exchange -> {
            requests.put(
                    exchange.getRequestHeaders().getFirst("X-Amz-Target"),
                    Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            exchange.sendResponseHeaders(400, -1);
            exchange.close();
        });
        emr.start();
        try {
            String endpoint = "http://127.0.0.1:" + emr.getAddress().getPort();
            succeeds("fleet", endpoint, "init");
            Run apply = terraform("fleet", endpoint, "apply");
            assertThat(requests).as(apply.output()).containsKey("ElasticMapReduce.RunJobFlow");
        } finally {
            emr.stop(0);
        }
        JsonNode type = requests.get("ElasticMapReduce.RunJobFlow")
                .at("/Instances/InstanceFleets")
                .valueStream()
                .filter(fleet -> fleet.path("InstanceFleetType").asText().equals("CORE"))
                .findFirst()
                .orElseThrow()
                .at("/InstanceTypeConfigs/0");
        assertThat(type.at("/EbsConfiguration/EbsBlockDeviceConfigs"))
                .isEqualTo(
                        Json.parse(
                                "[{\"VolumesPerInstance\": 4, \"VolumeSpecification\": {\"SizeInGB\": 256, \"VolumeType\": \"gp3\", \"Iops\": 4000}}]"));
        assertThat(type.fieldNames())
                .toIterable()
                .contains("BidPrice")
                .doesNotContain("BidPriceAsPercentageOfOnDemandPrice");
    }

    @Test
    void theAutoscalerAppliesAgainstMotoAndPlansCleanAfterwards() throws Exception {
        String moto = requireNonNull(System.getenv("MOTO_URL"));
        succeeds("moto", moto, "init");
        // With what they depend on, these are all but the alarms and the dashboard, whose protocol moto does not speak.
        List<String> targets = Stream.of(
                        "aws_lambda_function_event_invoke_config.this",
                        "aws_cloudwatch_event_target.this",
                        "aws_lambda_permission.rule",
                        "aws_lambda_permission.alarm_action",
                        "aws_s3_bucket_public_access_block.policies")
                .map(name -> "-target=module.bellows." + name)
                .toList();
        succeeds(
                "moto",
                moto,
                Stream.concat(
                                Stream.of("apply", "-target=module.bellows.aws_lambda_event_source_mapping.visits"),
                                targets.stream())
                        .toArray(String[]::new));
        // moto reads the queue's mapping back with a version in place of the alias, so that one cannot plan clean.
        succeeds(
                "moto",
                moto,
                Stream.concat(Stream.of("plan", "-detailed-exitcode"), targets.stream())
                        .toArray(String[]::new));
    }
}
