package io.bellows.runtimes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.WorkerPool;
import io.bellows.testing.InvokerHost;
import io.bellows.testing.Jvm;
import io.bellows.testing.LambdaHost;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shaded jars, as processes under the clouds' own runtimes. */
class RuntimesTest {
    @Test
    void anAlarmBecomesAResizeUnderLambdasRuntime() throws Exception {
        try (Rig rig = new Rig(Cloud.EMR, Instant.now());
                LambdaHost lambda = new LambdaHost(rig.settings, LambdaHost.JAR, "io.bellows.aws.ScalingHandler")) {
            // This loads the HTTP client too, of which the jar holds only a part.
            // The rule needs only YARN's reading, because the age of CloudWatch's last point depends on the time of
            // day.
            rig.policy(
                    "{max: 20, readSpark: true, rules: [{when: {metric: ContainerPending, above: 0, for: 1m}, add: 2}]}");
            WorkerPool pool = rig.cluster("j-SANDBOXGROUPS", 2, 99).model().pool("ig-TASK");
            assertThat(lambda.invoke(Files.readString(Path.of("events/aws/alarm-direct.json"))))
                    .contains("\"outcome\":\"accepted\"");
            assertThat(pool.requested()).isEqualTo(4);
            assertThat(lambda.jvm().output().lines())
                    .singleElement()
                    .satisfies(line -> assertThat(
                                    Json.parse(line).path("explanation").asText())
                            .endsWith("2 → 4"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.0.2", "1.4.1"})
    void cloudEventsInBothModesBecomeResizesUnderGooglesInvoker(String version) throws Exception {
        try (Rig rig = new Rig(Cloud.DATAPROC, Instant.now());
                InvokerHost invoker =
                        new InvokerHost(rig.settings, version, InvokerHost.JAR, "io.bellows.gcp.PubSubFunction")) {
            List<WorkerPool> pools = Stream.of("binary", "analytics")
                    .map(name -> rig.cluster(name, 2, 99).model().pool("secondary"))
                    .toList();
            assertThat(invoker.invoke(rig.alarmFor("binary"))).isEqualTo("200");
            assertThat(invoker.send(
                                    "POST",
                                    Files.readString(Path.of("events/gcp/cloudevent.json")),
                                    "Content-Type",
                                    "application/cloudevents+json")
                            .statusCode())
                    .isEqualTo(200);
            assertThat(pools).extracting(WorkerPool::requested).containsExactly(4, 4);
            assertThat(invoker.invoke("not JSON")).isEqualTo("200");
            rig.sandbox.fail("dataproc.clusters.get", 429, "RESOURCE_EXHAUSTED");
            assertThat(invoker.invoke(rig.alarmFor("binary"))).isEqualTo("500");
        }
    }

    @Test
    void theManualFunctionAnswersWithProperStatusCodes() throws Exception {
        try (Rig rig = new Rig(Cloud.DATAPROC, Instant.now());
                InvokerHost invoker =
                        new InvokerHost(rig.settings, "1.4.1", InvokerHost.JAR, "io.bellows.gcp.ManualFunction")) {
            rig.cluster("analytics", 2, 0);
            String body = Files.readString(Path.of("events/gcp/manual.json"));
            String[] json = {"Content-Type", "application/json"};
            assertThat(invoker.send("POST", body, json).body()).contains("\"action\":\"scale-out\"", "\"dryRun\":true");
            assertThat(invoker.send("GET", "", json).statusCode()).isEqualTo(405);
            assertThat(invoker.send("POST", "{}", json).statusCode()).isEqualTo(400);
            assertThat(invoker.send("POST", body.replace("analytics", "absent"), json)
                            .statusCode())
                    .isEqualTo(404);
            rig.sandbox.fail("dataproc.clusters.get", 403, "PERMISSION_DENIED");
            assertThat(invoker.send("POST", body, json).statusCode()).isEqualTo(502);
            assertThat(rig.calls(".*(update|create)")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({LambdaHost.JAR + ",com/google/cloud/,22", InvokerHost.JAR + ",software/amazon/,19"})
    void neitherJarHoldsTheOtherCloudsSdkOrOutgrowsItsBudget(Path jar, String foreign, int megabytes)
            throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName)).noneMatch(name -> name.startsWith(foreign));
        }
        assertThat(Files.size(jar)).isLessThanOrEqualTo(megabytes * 1_000_000L);
    }

    @Test
    void theCommandLineJarRunsTheDemoFromAnywhere(@TempDir Path folder) throws Exception {
        Path jar = Files.copy(Path.of("cli/target/bellows.jar"), folder.resolve("a copy.jar"));
        try (Jvm demo = new Jvm(Map.of(), Jvm.FUNCTION_FLAGS, "-jar", jar.toString(), "demo")) {
            assertThat(demo.process().waitFor()).isZero();
            assertThat(demo.output())
                    .containsSubsequence(
                            "alarm",
                            "scale-out",
                            "duplicate",
                            "cooling down",
                            "scale-in",
                            "Tasks killed: 0",
                            "Dataproc",
                            "scale-out",
                            "hosts the application master",
                            "scale-in",
                            "Tasks killed: 0");
        }
    }

    @Test
    void oversizedDeepAndExplodingPoliciesAreRefusedInASmallHeap(@TempDir Path folder) throws Exception {
        String aliases = IntStream.range(1, 24)
                .mapToObj(level -> "l%d: &l%d [*l%d, *l%3$d]\n".formatted(level, level, level - 1))
                .collect(joining("", "l0: &l0 [x]\n", ""));
        for (var policy : Map.ofEntries(
                        Map.entry("#".repeat(2 << 20), "larger than 1 MB"),
                        Map.entry("[".repeat(100_000), "64"),
                        Map.entry("a: " + "[".repeat(100_000), "64"),
                        Map.entry(aliases, "aliases"))
                .entrySet()) {
            try (Jvm validate = new Jvm(
                    Map.of(),
                    Jvm.FUNCTION_FLAGS,
                    "-jar",
                    "cli/target/bellows.jar",
                    "validate",
                    Files.writeString(folder.resolve("p"), policy.getKey()).toString())) {
                assertThat(validate.process().waitFor()).isEqualTo(2);
                assertThat(validate.output()).contains(policy.getValue()).hasLineCount(2);
            }
        }
    }
}
