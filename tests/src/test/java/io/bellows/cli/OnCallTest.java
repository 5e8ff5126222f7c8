package io.bellows.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.aws.ScalingHandler;
import io.bellows.core.ClusterRef;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Report;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the person who is paged sees, and what they can do about it. */
class OnCallTest {
    private static final String CAPPED =
            "{max: 60, maxOnDemand: 3, demand: balanced, pools: [{market: spot}, {market: on-demand}]";

    @AutoClose
    Rig rig = new Rig(Cloud.EMR);

    private Shell.Run run(String line) {
        return new Shell(rig).run(line);
    }

    private List<JsonNode> pages() {
        return rig.log.stream().filter(record -> record.has("lasting")).toList();
    }

    private ClusterModel withoutSpot(String policy) {
        rig.policy(policy);
        ClusterModel model = ClusterModel.standard("j-A", Profile.EMR, rig.birth(), 0)
                .withPool("ig-BACKUP", Role.TASK, Market.ON_DEMAND, 0, 1);
        model.pool("ig-TASK").supply(0);
        return rig.host(model, 400).model();
    }

    @Test
    void workThatWaitsBehindACapPagesOnceWithTheCommandThatLiftsIt() {
        ClusterModel model = withoutSpot(CAPPED + ", overrideUpTo: 100}");
        rig.ticks(14);
        assertThat(pages()).isEmpty();
        rig.ticks(70);
        assertThat(pages())
                .extracting(page -> page.path("condition").asText())
                .contains("starved")
                .doesNotContain("stuck");
        List<JsonNode> starved = pages().stream()
                .filter(page -> page.path("condition").asText().equals("starved"))
                .toList();
        assertThat(starved)
                .as("it does not end while the Spot order is tried again")
                .hasSizeGreaterThan(45);
        assertThat(starved.get(0).path("message").asText()).contains("maxOnDemand, the on-demand cap, is 3");
        String command = starved.get(0).path("command").asText();
        assertThat(command).isEqualTo("bellows warm emr:j-A --region us-east-1 --max-on-demand 60 --for 3h");

        assertThat(run(command.replace("bellows ", "") + " --by kim --reason shortage")
                        .exit())
                .isZero();
        rig.ticks(60);
        assertThat(model.pool("ig-BACKUP").running()).isGreaterThan(20);
        assertThat(List.of(
                        run("status emr:j-A").out(),
                        run("history emr:j-A --since 2h").out()))
                .allMatch(out -> out.contains("maxOnDemand to 60 until") && out.contains("'shortage' (by kim)"));
        assertThat(rig.alarm("j-A").path("conditions").toString()).doesNotContain("starved");
    }

    @Test
    void aLimitIsRaisedOnlyAsFarAsThePolicyNowAllowsAndOnlyForItsTime() {
        rig.policy("{max: 5, demand: balanced}");
        rig.cluster("j-A", 5, 900);
        Shell.Run refused = run("warm emr:j-A --max 30");
        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains("overrideUpTo");
        assertThat(rig.calls("dynamodb:PutItem")).isEmpty();

        rig.policy("{max: 5, demand: balanced, overrideUpTo: 20}");
        assertThat(run("warm emr:j-A --max 30 --for 2h --json")
                        .json()
                        .path("max")
                        .asInt())
                .isEqualTo(20);
        assertThat(rig.after(1).alarm("j-A").at("/sizes/max").asInt()).isEqualTo(20);
        rig.policy("{max: 5, demand: balanced, overrideUpTo: 8}");
        assertThat(rig.after(9).alarm("j-A").at("/sizes/max").asInt()).isEqualTo(8);
        assertThat(rig.after(110).alarm("j-A").at("/sizes/max").asInt()).isEqualTo(5);
    }

    @Test
    void aSourceThatStopsAnsweringIsAProblem() {
        rig.withRoute().policy("{max: 20, demand: balanced}");
        Hosted cluster = rig.cluster("j-A", 2, 26);
        rig.ticks(2);
        cluster.reachable(false);
        rig.ticks(2);
        assertThat(run("status --problems").out()).contains("degraded");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "emr:None|45m|None",
                "emr:j-A|soon|duration",
                "emr:j-ENDED|45m|has ended",
                "emr:j-UNTAGGED|45m|bellows-policy",
                "emr:j-A|45m|denied"
            })
    void aWarmThatCanNeverTakeEffectIsAFunctionError(String cluster, String length, String why) {
        rig.cluster("j-A", 2, 0);
        rig.cluster("j-ENDED", 2, 0).state("TERMINATED");
        rig.sandbox.add(ClusterModel.standard("j-UNTAGGED", Profile.EMR, rig.birth(), 2));
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 400, "AccessDeniedException");
        byte[] payload = ("{'cluster': '" + cluster + "', 'dryRun': false, 'warm': {'min': 9, 'for': '" + length
                        + "'}}")
                .replace('\'', '"')
                .getBytes(UTF_8);
        assertThatThrownBy(() -> ((ScalingHandler) rig.handler())
                        .handleRequest(new ByteArrayInputStream(payload), new ByteArrayOutputStream(), null))
                .hasMessageContaining(why);
    }

    @ParameterizedTest
    @CsvSource({",0", "shadow,0", "live,1"})
    void anOptInDeploymentResizesOnlyTheClustersThatAsk(String tag, int resizes) {
        rig.settings.put(Settings.MODE, "opt-in");
        ClusterModel model = rig.cluster("j-A", 2, 99).model();
        Optional.ofNullable(tag).ifPresent(value -> model.withTag(Description.MODE_TAG, value));
        rig.tick();
        assertThat(rig.resizes()).hasSize(resizes);
        assertThat(run("status emr:j-A --json").json().path("mode").asText())
                .isEqualTo(resizes == 1 ? "live" : "shadow");
    }

    @ParameterizedTest
    @CsvSource({"shadow,false", "live,true"})
    void onlyAClusterThatBellowsScalesPages(String mode, boolean pages) {
        rig = new Rig(Cloud.DATAPROC);
        rig.settings.put(Settings.MODE, mode);
        rig.cluster("a", 2, 0).state("ERROR");
        rig.ticks(8);
        assertThat(!pages().isEmpty()).isEqualTo(pages);
    }

    @Test
    void aPauseShowsTheWayBackToManagedScaling() {
        rig.policy("{min: 1, max: 60, maxOnDemand: 5, demand: balanced}");
        rig.cluster("j-A", 2, 0);
        assertThat(run("pause emr:j-A").out())
                .contains(
                        "nothing scales it",
                        "aws emr put-managed-scaling-policy --cluster-id j-A --region us-east-1 --managed-scaling-policy 'ComputeLimits={UnitType=Instances,MinimumCapacityUnits=3,MaximumCapacityUnits=62,MaximumOnDemandCapacityUnits=7,MaximumCoreCapacityUnits=2}'");
    }

    @Test
    void aPausedDataprocClusterIsNotTrappedByItsDrain() {
        rig = new Rig(Cloud.DATAPROC);
        ClusterModel model = rig.cluster("a", 9, 999).model();
        model.updates().start("by-hand", Map.of("secondary", 2), Duration.ofHours(24));
        JsonNode paused = run("pause a --json").json();
        assertThat(paused.path("drain").asText()).contains("from 9 to 2 goes on", "--pool secondary --to 9");
        Policy handedBack = PolicyReader.read(
                        "p", paused.path("handBack").asText().split("'", -1)[1])
                .orElseThrow();
        assertThat(handedBack.limits().max()).isEqualTo(20);

        assertThat(run("resize a --pool secondary --to 12 --yes").exit()).isZero();
        assertThat(model.pool("secondary").requested()).isEqualTo(12);
        assertThat(model.tasksKilled()).isZero();
    }

    @Test
    void anOperatorsResizeReplacesTheOrderInFlight() {
        rig.cluster("j-A", 2, 99);
        rig.alarm("j-A");
        JsonNode order = run("status emr:j-A --json").json().path("resizeInFlight");
        assertThat(order.fieldNames()).toIterable().containsExactly("action", "targets", "since");
        assertThat(order.path("action").asText()).isEqualTo("scale-out");
        assertThat(order.path("since").asText()).isEqualTo(rig.clock.instant().toString());
        run("resize emr:j-A --pool ig-TASK --to 3 --yes --by kim");
        assertThat(run("status emr:j-A --json").json().path("resizeInFlight").isNull())
                .isTrue();
        rig.ticks(2);
        assertThat(run("history emr:j-A --json").out()).contains("(by kim)").doesNotContainIgnoringCase("someone else");
    }

    @Test
    void aPauseOfAllStopsAPassThatHasAlreadyReadIt() {
        rig.cluster("j-A", 2, 99);
        AtomicBoolean pulled = new AtomicBoolean();
        Deployment real = rig.handler().deployment();
        MetricSource slow = (wishes, now) -> {
            if (!pulled.getAndSet(true)) {
                run("pause --all");
            }
            return real.metrics().read(wishes, now);
        };
        Report report = new Reconciler(real.withMetrics(slow)).pass(Request.look(ClusterRef.parse("emr:j-A"), "alarm"));
        assertThat(report.decision().acts()).isTrue();
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void theBrakeWorksBesideAFaultyFileAndOverACorruptRecordAndSaysWhatItReplaced(@TempDir Path folder)
            throws IOException {
        Path state = Files.createDirectories(folder.resolve("state/index")).getParent();
        Files.writeString(state.resolve("index/all.json"), "{\"version\": 1, \"cont");
        Files.writeString(
                folder.resolve("prod.yaml"),
                "deployments: [{name: prod, cloud: emr, region: us-east-1, state: " + state + "}]");
        Files.writeString(folder.resolve("staging.yaml"), "");
        Shell.Run first = run("pause --all --for 2d --json --config " + folder);
        assertThat(List.of(
                        first.exit(),
                        first.json().path("paused").asBoolean(),
                        first.json().path("deployments").toString()))
                .containsExactly(1, false, "[\"prod\"]");
        assertThat(first.err()).contains("staging.yaml");
        assertThat(run("pause --all --for 10m --config " + folder).err())
                .contains("replaces a longer pause", "2026-03-04T09:00:00Z");
    }

    @Test
    void aPauseOfAllIsRefusedForOneProjectOfSeveral() {
        rig = new Rig(Cloud.DATAPROC);
        rig.settings.put("BELLOWS_GCP_PROJECT", "sandbox,other");
        assertThat(run("pause --all --project other").exit()).isEqualTo(2);
        assertThat(rig.calls("storage.objects.create")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Cloud.class)
    void onePassOnAClockThatIsADayAheadHoldsNothingAfterwards(Cloud cloud) {
        rig = new Rig(cloud);
        rig.withRoute().policy("{max: 20, demand: balanced}");
        ClusterModel model = rig.cluster("j-a", 9, 0).model();
        Deployment ahead = rig.handler()
                .deployment()
                .withClock(Clock.offset(rig.clock, Duration.ofDays(1)))
                .withMode(Mode.SHADOW);
        new Reconciler(ahead).pass(Request.look(ModelCloud.refOf(model), "alarm"));
        rig.ticks(15);
        assertThat(rig.log.toString()).contains("in the future, so the times that it stored are discarded");
        assertThat(model.pools().get(1).requested()).isZero();
    }

    @Test
    void theHistoryOfAnIncidentShowsTheWorkThatWaited() {
        rig.cluster("j-A", 2, 99);
        rig.ticks(30);
        JsonNode entries = run("history emr:j-A --since 2026-03-02T09:00Z --until 2026-03-02T09:10Z --json")
                .json()
                .path("entries");
        assertThat(entries)
                .isNotEmpty()
                .allMatch(entry -> entry.at("/decision/time").asText().compareTo("2026-03-02T09:10:01Z") < 0);
        assertThat(entries.at("/0/decision/sizes/waiting").asInt()).isEqualTo(99 - 4 * 8);
        assertThat(run("history emr:j-A --until 20m").out()).containsPattern("Waiting[\\s\\S]* 67 ");
        assertThat(run("history emr:j-A --since 5m --until 20m").exit()).isEqualTo(2);
    }

    @Test
    void aFleetsSizesAreUnits() {
        rig.host(
                new ClusterModel("j-A", Profile.EMR, rig.birth()).withPool("if-T/spot", Role.TASK, Market.SPOT, 6, 2),
                0);
        assertThat(run("status emr:j-A").out()).contains("6 units (3 instances)");
    }

    @Test
    void statusShowsTheNextRiseThatWasLearntAndStored() {
        rig.policy("{max: 60, demand: balanced, forecast: true, shuffle: remote}");
        ClusterModel model = rig.withRoute().cluster("j-A", 0, 0).model();
        for (int day = 0; day < 2; day++) {
            rig.ticks(2);
            model.load(8 * 32, Duration.ofMinutes(2));
            rig.ticks(28);
            rig.after(1440 - 30);
        }
        assertThat(run("status emr:j-A").out())
                .containsPattern("Next rise +the forecast expects work for 30 nodes by 2026-03-04T09:0");
    }
}
