package io.bellows.infra;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.engine.Trouble;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Coded;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModulesMatchTheCodeTest {
    private static String source(String folder, String filePattern) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            for (Path file :
                    files.filter(path -> path.toString().matches(filePattern)).toList()) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }

    private static String module(String cloud) throws IOException {
        return source("infra/" + cloud + "/autoscaler", ".*\\.tf");
    }

    private static Set<String> found(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    private static Set<String> actions(Rig rig) {
        return rig.calls("(?!yarn).*").stream()
                .map(WatchedSandbox.Received::action)
                .collect(Collectors.toCollection(HashSet::new));
    }

    @ParameterizedTest
    @CsvSource({"aws,1", "gcp,2"})
    void handlersExistAndEverySettingIsBothSetAndRead(String cloud, int handlers) throws Exception {
        Set<String> named = found(module(cloud), "\"(io\\.bellows\\.[\\w.]+)\"");
        assertThat(named).hasSize(handlers);
        for (String name : named) {
            assertThat(Class.forName(name).getConstructor()).isNotNull();
        }
        Set<String> read =
                found(source("functions", "functions/(core|" + cloud + ")/src/main/.*\\.java"), "= \"(BELLOWS_\\w+)\"");
        read.remove("BELLOWS_GCP_ENDPOINT");
        assertThat(found(module(cloud), "(BELLOWS_\\w+) += ")).isEqualTo(read);
    }

    @Test
    void theLambdaMayMakeExactlyTheCallsThatItMakesAndItsAlarmsWatchWhatItEmits() throws IOException {
        try (Rig rig = new Rig(Cloud.EMR)) {
            rig.settings.put("BELLOWS_QUEUE_URL", rig.sandbox.url() + "/queue");
            rig.policy(Rig.RULES + "readYarn: true");
            rig.cluster("j-GROUPS", 2, 99);
            rig.host(
                    new ClusterModel("j-FLEETS", Profile.EMR, rig.birth())
                            .withPool("if-T/spot", Role.TASK, Market.SPOT, 2, 1),
                    99);
            rig.cluster("j-BROKEN", 2, 99).model().withTag(Description.POLICY_TAG, "absent");
            rig.tick();
            rig.sandbox.receiveMessages().forEach(rig.handler()::handle);
            Set<String> needed = actions(rig);
            // S3 checks this one without a call, and Lambda itself reads the queue.
            needed.addAll(Set.of("s3:ListBucket", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"));
            assertThat(found(module("aws"), "\"((?:elasticmapreduce|cloudwatch|dynamodb|s3|sqs):\\w+)\""))
                    .isEqualTo(needed);
            assertThat(rig.log.stream().flatMap(record -> record.path("_aws").findValuesAsText("Name").stream()))
                    .containsAll(found(module("aws"), "(?:metric = |MetricName=\\\\)\"(\\w+)"));
        }
    }

    @Test
    void theCloudFunctionMayMakeExactlyTheCallsThatItMakesAndItsMetricsCutFieldsThatItLogs() throws IOException {
        try (Rig rig = new Rig(Cloud.DATAPROC)) {
            rig.settings.remove(Settings.YARN);
            rig.policy(Rig.RULES + "readYarn: true");
            rig.cluster("grows", 2, 99).gateway();
            rig.cluster("drains", 9, 999)
                    .gateway()
                    .model()
                    .updates()
                    .start("by-hand", Map.of("secondary", 6), Duration.ofHours(1));
            rig.ticks(2);
            rig.sandbox.fail("dataproc.clusters.list", 403, "PERMISSION_DENIED");
            rig.tick();
            Set<String> needed = actions(rig);
            assertThat(needed.removeAll(Set.of("storage.objects.get", "storage.objects.create")))
                    .isTrue();
            assertThat(module("gcp")).contains("roles/storage.objectUser");
            assertThat(found(module("gcp"), "\"((?:dataproc|monitoring)\\.\\w+\\.\\w+)\""))
                    .isEqualTo(needed);
            assertThat(rig.log.stream()
                            .flatMap(record -> record.propertyStream().map(Map.Entry::getKey)))
                    .containsAll(found(module("gcp"), "(\\w+) += \\{ title"));
        }
    }

    @ParameterizedTest
    @CsvSource({"aws", "gcp"})
    void everyConditionCanBeRoutedAndStarvedPagesUnasked(String cloud) throws IOException {
        assertThat(found(module(cloud), "setsubtract\\(var.paging_conditions, \\[(.*?)]")
                        .iterator()
                        .next()
                        .replace("\"", "")
                        .split(", "))
                .containsExactlyInAnyOrderElementsOf(
                        Arrays.stream(Trouble.values()).map(Coded::code).toList());
        assertThat(found(module(cloud), "default += (\\[\"blind.*)"))
                .singleElement()
                .asString()
                .contains("starved")
                .doesNotContain("degraded");
    }
}
