package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.Shell.Run;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssessTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR, Instant.parse("2026-03-04T09:00:00Z"));

    private final Shell shell = new Shell(rig);

    @TempDir
    Path folder;

    private Hosted withPast(String id, Profile profile) {
        return rig.host(ClusterModel.standard(id, profile, rig.birth(), 2), 0)
                .past(rig.birth().minus(Duration.ofDays(1)), rig.birth(), true);
    }

    /** Twenty nodes, of which this many are in use for one hour in four. */
    private String export(int hours, int used, IntPredicate kept) {
        ObjectNode reply = Json.object();
        Map<String, IntUnaryOperator> series = Map.of(
                "MRActiveNodes",
                point -> 20,
                "MemoryTotalMB",
                point -> 20 * 24_576,
                "MemoryAllocatedMB",
                point -> used == 20 || point % 48 < 12 ? used * 24_576 : 0);
        series.forEach((name, value) -> {
            ObjectNode result =
                    reply.withArrayProperty("MetricDataResults").addObject().put("Label", name);
            IntStream.range(0, hours * 12).filter(kept).forEach(point -> {
                result.withArrayProperty("Timestamps")
                        .add(Instant.parse("2026-03-02T00:00:00Z")
                                .plusSeconds(300L * point)
                                .toString());
                result.withArrayProperty("Values").add(value.applyAsInt(point));
            });
        });
        return reply.toPrettyString();
    }

    @Test
    void ranksBothCloudsWithTheirPricesAndOnlyReads() throws IOException {
        withPast("j-A", Profile.EMR).name("<b>etl");
        withPast("analytics", Profile.DATAPROC);
        rig.settings.remove(Settings.STATE);
        rig.settings.remove(Settings.POLICIES);

        Run run = shell.run("assess --all --days 1 --json --report " + folder.resolve("page.html"));

        List<JsonNode> clusters = run.json().path("clusters").valueStream().toList();
        assertThat(clusters).hasSize(2).allSatisfy(one -> {
            assertThat(one.at("/bellows/nodeHours").asDouble())
                    .isBetween(
                            one.at("/bellows/nodeHoursLow").asDouble(),
                            one.at("/bellows/nodeHoursHigh").asDouble());
            assertThat(one.at("/actual/cost").asDouble()
                            / one.at("/actual/nodeHours").asDouble())
                    .isBetween(0.24, 0.5);
        });
        assertThat(clusters.get(0).path("savingAMonth").asDouble())
                .isGreaterThan(clusters.get(1).path("savingAMonth").asDouble());
        assertThat(Files.readString(folder.resolve("page.html")))
                .contains("You paid about $", "Price List API", "Cloud Billing", "demand: balanced", "&lt;b&gt;etl")
                .doesNotContain("<b>etl");
        assertThat(rig.calls(".*[:.](Modify|update|Put|create).*")).isEmpty();
    }

    @Test
    void clustersThatASchedulerStartedAreOneAndAMissingPriceIsNotMadeUp() {
        for (int day = 1; day <= 2; day++) {
            Instant start = rig.clock.instant().minus(Duration.ofDays(day));
            rig.host(ClusterModel.standard("j-N" + day, Profile.EMR, rig.birth(), 0), 0)
                    .name("nightly-2026-03-0" + day)
                    .past(start, start.plusSeconds(4 * 3600), true)
                    .state("TERMINATED");
        }
        rig.sandbox.fail("pricing:GetProducts", 400, "AccessDeniedException");

        JsonNode one = shell.run("assess nightly --json").json();
        assertThat(one.path("notes").toString()).contains("2 clusters are runs of this job");
        assertThat(one.path("actual").has("cost")).isFalse();
        assertThat(one.path("prices").toString()).contains("pricing:GetProducts", "--price");

        rig.sandbox.fail("cloudwatch:GetMetricData", 403, "AccessDenied");
        Run denied = shell.run("assess nightly");
        assertThat(List.of(denied.exit(), denied.out(), denied.err().contains("cloudwatch:GetMetricData")))
                .containsExactly(1, "", true);
    }

    @Test
    void aHistoryThatCloudWatchGivesOnlyInPartIsNotAssessed() {
        withPast("j-A", Profile.EMR);
        // In CBOR, the byte before a short text holds its length.
        rig.network().rewrite("GetMetricData", body -> body.replace("hComplete", "kPartialData"));

        Run run = shell.run("assess j-A --days 1");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("only a part of", "--days");
    }

    @Test
    void aShadowDeploymentAddsWhetherTheClusterIsReady() {
        rig.settings.put(Settings.MODE, "shadow");
        withPast("j-A", Profile.EMR);
        rig.ticks(7);

        assertThat(shell.run("assess j-A --days 1").out().strip())
                .contains(
                        "with any other runs of its job, for 6m",
                        "not ready, because Bellows has not yet watched it for a whole day");
    }

    @Test
    void aClusterThatWasWatchedForADayIsReadyThoughItsOwnScalerIsStillAttached() {
        rig.settings.put(Settings.MODE, "shadow");
        rig.policy("{max: 40, demand: balanced, readYarn: true, readSpark: false}");
        withPast("j-A", Profile.EMR).nativePolicy("{\"ComputeLimits\": {}}");
        IntStream.rangeClosed(0, 24 * 60 / 7 + 1).forEach(pass -> rig.after(7).alarm("j-A"));

        assertThat(shell.run("assess j-A --days 2").out().strip())
                .endsWith("Detach the cloud's own autoscaler when you go live. To go live, it is ready.");
    }

    @Test
    void anExportGivesWhatWasPaidWithoutItsGapsAndCallsNoCloud() {
        JsonNode whole = shell.typing(
                        "\uFEFF" + export(24, 8, point -> true).replace("\n", "\r\n"),
                        "assess --history - --price 0.5 --json")
                .json();
        JsonNode gappy = shell.typing(
                        export(24, 8, point -> point < 96 || point >= 144), "assess --history - --price 0.5 --json")
                .json();

        assertThat(whole.at("/actual/cost").asDouble()).isCloseTo(20 * 24 * 0.5, withinPercentage(0.1));
        assertThat(whole.at("/bellows/nodeHours").asDouble()).isBetween(8 * 6.0, 0.5 * 20 * 24);
        assertThat(gappy.at("/actual/nodeHours").asDouble()).isCloseTo(20 * 20, withinPercentage(0.1));
        assertThat(gappy.path("notes").toString()).contains("gaps of 4 hours");
        assertThat(rig.calls(".*")).isEmpty();
    }

    @Test
    void aHistoryInWhichNothingWaitedIsNotSaidToHaveWaited() {
        ObjectNode history = (ObjectNode) Json.parse(export(24, 8, point -> true));
        ObjectNode pending = history.at("/MetricDataResults/0").deepCopy();
        pending.put("Label", "ContainerPending").putPOJO("Values", new int[24 * 12]);
        history.withArrayProperty("MetricDataResults").add(pending);

        assertThat(shell.typing(Json.write(history), "assess --history - --price 0.5")
                        .out())
                .contains("against no wait now");
    }

    @Test
    void aPolicyThatCannotKeepUpIsNotPraisedForItsSaving() throws IOException {
        Path policy = Files.writeString(folder.resolve("small.yaml"), "{max: 1, demand: balanced}");

        assertThat(shell.typing(export(24, 16, point -> true), "assess --history - --price 0.5 --policy " + policy)
                        .out())
                .startsWith("Work would wait much longer");
    }

    @Test
    void daysAreSaidToHaveNoEffectOnAFileEvenWhenTheyAreTheUsualNumber() {
        String history = export(6, 4, point -> true);

        assertThat(shell.typing(history, "assess --history - --price 0.5 --days 14")
                        .err())
                .contains("--days does not shorten");
        assertThat(shell.typing(history, "assess --history - --price 0.5").err())
                .doesNotContain("--days");
    }

    @Test
    void aClusterThatIsNamedTwiceIsCountedOnce() {
        withPast("j-A", Profile.EMR).name("etl");

        assertThat(shell.run("assess etl j-A --days 1 --json").json().path("clusters"))
                .hasSize(1);
    }

    @Test
    void aReportNeverOverwritesAnInput() throws IOException {
        Path policy = Files.writeString(folder.resolve("p.yaml"), "max: 5");

        for (String command : List.of("simulate", "assess --all")) {
            assertThat(shell.run(command + " --policy " + policy + " --report " + folder.resolve("./p.yaml"))
                            .err())
                    .contains("would overwrite");
        }
        assertThat(policy).hasContent("max: 5");
    }

    @Test
    void badNewsComesFirst() {
        assertThat(shell.typing(export(24, 20, point -> true), "assess --history - --price 0.5")
                        .out())
                .matches("(?s)Bellows would (save little|cost more) here.*");
    }

    @Test
    void whatCannotGiveAFigureGetsAMessage() {
        Map.of(
                        export(2, 8, point -> true),
                        "too short",
                        export(48, 8, point -> point % 12 == 0),
                        "more than 15 minutes apart",
                        export(24, 8, point -> true).replace("MemoryTotalMB", "Other"),
                        "MemoryTotalMB",
                        "{\"MetricDataResults\": [",
                        "not valid JSON")
                .forEach((history, complaint) -> {
                    Run run = shell.typing(history, "assess --history -");
                    assertThat(run.exit()).isEqualTo(2);
                    assertThat(run.err()).contains(complaint);
                });
    }

    @Test
    void aMonthIsATwelfthOfAYearOfSuchDays() {
        JsonNode one = shell.typing(export(48, 8, point -> true), "assess --history - --price 0.25 --json")
                .json();
        assertThat(one.path("summary").asText()).contains("about $3,650 a month");
    }

    private JsonNode assessed(String history) {
        return shell.typing(history, "assess --history - --price 0.5 --json").json();
    }

    private static double share(JsonNode one) {
        return one.at("/bellows/nodeHours").asDouble()
                / one.at("/actual/nodeHours").asDouble();
    }

    private String steady(int used, IntPredicate kept) {
        ObjectNode history = (ObjectNode) Json.parse(export(12, 20, kept));
        history.path("MetricDataResults").forEach(series -> {
            if (series.path("Label").asText().equals("MemoryAllocatedMB")) {
                ((ObjectNode) series)
                        .putPOJO(
                                "Values",
                                Collections.nCopies(series.path("Values").size(), used * 24_576));
            }
        });
        return Json.write(history);
    }

    @Test
    void aSteadyLoadThatThePolicyWouldNeverShrinkSavesNothingWithOrWithoutGaps() {
        assertThat(share(assessed(steady(7, point -> true)))).isBetween(0.99, 1.02);
        assertThat(share(assessed(steady(7, point -> point % 24 < 12)))).isBetween(0.99, 1.02);
    }

    @ParameterizedTest
    @ValueSource(doubles = {2e9, -1})
    void onePointThatCannotBeTrueIsLeftOutAndNamed(double wild) {
        JsonNode history = Json.parse(export(12, 8, point -> true));
        history.path("MetricDataResults").forEach(series -> {
            if (series.path("Label").asText().equals("MemoryTotalMB")) {
                ((ArrayNode) series.path("Values")).set(70, wild);
            }
        });
        JsonNode one = assessed(Json.write(history));
        assertThat(one.at("/actual/nodeHours").asDouble()).isCloseTo(240, withinPercentage(0.1));
        assertThat(one.path("notes").toString()).contains("MemoryTotalMB", "05:50");
    }

    @Test
    void workThatNoHistoryShowsIsPromisedNothing() {
        withPast("j-A", Profile.EMR).applications("Hadoop", "Trino");
        for (Run run : List.of(
                shell.run("assess j-A --days 1"), shell.typing(steady(0, point -> true), "assess --history -"))) {
            assertThat(run.err()).contains("Trino", "no saving can be promised");
            assertThat(run.out()).isEmpty();
        }
        assertThat(shell.typing("Id,m1\nLabel,MemoryTotalMB", "assess --history -")
                        .err())
                .contains("CSV", "get-metric-data");
    }

    @Test
    void theWaitStandsBesideTheSavingAndOtherPoliciesHaveTheirRows() {
        withPast("j-A", Profile.EMR);
        String out = shell.run("assess j-A --days 1").out();
        assertThat(out)
                .containsPattern("would cost about [^\n]*? a month, and a query would wait")
                .contains("the deployed policy", "with readSpark: true", "costs 0.2600 USD");
    }

    @Test
    void aFleetsLimitsCountUnitsAsTheyDoLive() throws IOException {
        rig.host(
                        new ClusterModel("j-F", Profile.EMR, rig.birth())
                                .withPool("if-CORE/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                                .withPool("if-TASK/spot", Role.TASK, Market.SPOT, 2, 2),
                        0)
                .past(rig.birth().minus(Duration.ofHours(12)), rig.birth(), true);
        Path policy = Files.writeString(folder.resolve("fixed.yaml"), "{min: 100, max: 100}");
        JsonNode one =
                shell.run("assess j-F --days 1 --json --policy " + policy).json();
        assertThat(one.at("/bellows/nodeHours").asDouble() / one.path("days").asDouble() / 24)
                .isBetween(50.0, 53.0);
    }

    @Test
    void runsAreTakenToGoOnComingAsOftenAsTheyHaveAndOneThatNeverStartedIsLeftOut() {
        for (int day = 1; day <= 3; day++) {
            Instant start = rig.clock.instant().minus(Duration.ofDays(day));
            rig.host(ClusterModel.standard("j-N" + day, Profile.EMR, rig.birth(), 0), 0)
                    .name("nightly-2026-03-0" + day)
                    .past(start, start.plusSeconds(day == 3 ? 0 : 5 * 3600), true)
                    .state("TERMINATED");
        }
        JsonNode one = shell.run("assess nightly --json").json();
        assertThat(one.path("days").asDouble()).isEqualTo(2);
        assertThat(one.path("notes").toString()).contains("j-N3 is left out");
    }
}
