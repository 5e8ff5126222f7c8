package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.cli.Shell.Run;
import io.bellows.core.Release;
import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names, warm floors, and one view over several deployments. */
class ManyDeploymentsTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private final Shell shell = new Shell(rig);

    @TempDir
    Path folder;

    private static final String CONFIG = """
            deployments:
              - {name: east, cloud: emr, region: us-east-1, state: "dynamodb://state", policies: "s3://bucket/policies", mode: live}
              - {name: google, cloud: dataproc, project: [sandbox], regions: [local], state: "gs://bucket/state", policies: "gs://bucket/policies"}
            """;

    private void configure(String text) throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve(".config/bellows")).resolve("all.yaml"), text);
        rig.settings.put("BELLOWS_CONFIG", folder.resolve(".config/bellows").toString());
    }

    @Test
    void oneStatusCoversEveryDeploymentAndProblemsFiltersIt() throws IOException {
        rig.cluster("j-A", 2, 20).name("etl");
        rig.cluster("j-B", 2, 20).name("adhoc").model().reporting(false);
        rig.host(ClusterModel.standard("analytics", Profile.DATAPROC, rig.birth(), 2), 0);
        rig.ticks(20);
        configure("\uFEFF" + CONFIG.replace("\n", "\r\n"));

        assertThat(shell.run("status --json")
                        .json()
                        .path("clusters")
                        .valueStream()
                        .map(one -> one.path("name").asText() + one.path("conditions")))
                .containsExactly("etl[]", "adhoc[\"blind\"]", "analytics[]");
        assertThat(shell.run("status --problems").out())
                .contains("adhoc", "blind", "min ago")
                .doesNotContain("etl");
        assertThat(shell.run("status --project sandbox").out())
                .contains("analytics")
                .doesNotContain("etl");
        assertThat(shell.run("status etl --json").json().path("release").asText())
                .isEqualTo(Release.VERSION);

        rig.sandbox.fail("dataproc.clusters.list", 403, "PERMISSION_DENIED");
        Run partly = shell.run("status");
        assertThat(List.of(
                        partly.exit(),
                        partly.out().contains("etl"),
                        partly.err().contains("google could not be read")))
                .containsExactly(1, true, true);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "region:|regoin:|deployments[0].regoin",
                "cloud: emr|cloud: azure|emr or dataproc",
                "name: google|name: east|two deployments",
                "deployments:|[|not valid YAML"
            })
    void aBadConfigurationNamesTheFileAndTheCause(String right, String wrong, String complaint) throws IOException {
        configure(CONFIG.replace(right, wrong));

        Run run = shell.run("status");
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("all.yaml", complaint);
    }

    @ParameterizedTest
    @CsvSource({"no-such-folder,no such folder", "'',set BELLOWS_STATE"})
    void stateThatIsNotTheFunctionsGivesNoAllClear(String state, String complaint) {
        rig.cluster("j-A", 2, 20).name("etl");
        rig.tick();
        assertThat(shell.run("status --problems").out()).contains("No cluster that was read has a problem");

        rig.settings.put(Settings.STATE, state);
        Run run = shell.run("status --problems");
        assertThat(run.out()).contains("etl", "never");
        assertThat(run.err()).contains(complaint);
        assertThat(shell.run("doctor etl").out()).doesNotContain("the store can be read");
    }

    @Test
    void aPauseAndItsEndAreInTheHistoryBeforeAnyTickHasSeenThem() {
        rig.cluster("j-A", 2, 20);
        shell.run("pause j-A --by dana --reason backfill");
        shell.run("resume j-A");

        assertThat(shell.run("history j-A").out())
                .containsSubsequence("paused the cluster: 'backfill' (by dana)", "ended the pause")
                .doesNotContain("hold (warmed)");
    }

    @Test
    void aCorruptHistoryDoesNotFailAResume() {
        rig.cluster("j-A", 2, 20);
        rig.handler()
                .deployment()
                .store()
                .orElseThrow()
                .write("history/j-A", "{", Optional.empty(), rig.clock.instant());

        assertThat(shell.run("pause j-A").exit()).isZero();
        assertThat(shell.run("resume j-A").out()).contains("is scaled again");
    }

    @Test
    void warmSaysThatABrokenPolicyOrdersNoNodes() {
        rig.cluster("j-A", 2, 20);
        rig.policy("max: many");

        Run run = shell.run("warm j-A --min 5 --wait");
        assertThat(run.exit()).isOne();
        assertThat(run.err()).contains("the floor orders no nodes", "max");
    }

    @Test
    void aNameThatTwoClustersHaveChangesNothing() {
        rig.cluster("j-A", 2, 0).name("etl");
        rig.cluster("j-B", 2, 0).name("etl");

        assertThat(shell.run("resize etl --pool ig-TASK --to 0 --yes").err()).contains("emr:j-A", "emr:j-B");
        assertThat(rig.resizes()).isEmpty();
        assertThat(shell.run("plan j-B --json").json().path("ref").asText()).isEqualTo("emr:j-B");
    }

    @Test
    void aPauseOfAllCoversAClusterThatStartsLaterAndSaysWhoAndWhy() {
        shell.run("pause --all --by dana --reason migration");
        rig.cluster("j-LATE", 2, 99);

        assertThat(rig.alarm("j-LATE").path("explanation").asText())
                .contains("paused all clusters: 'migration' (by dana)");
        assertThat(shell.run("resume j-LATE").out()).contains("resume --all");
        shell.run("resume --all");
        assertThat(rig.alarm("j-LATE").path("action").asText()).isEqualTo("scale-out");
        assertThat(shell.run("pause").exit()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"EMR,j-A", "DATAPROC,a"})
    void aWarmFloorHoldsWhileDemandStillGrowsAndThenExpires(Cloud cloud, String id) {
        try (Rig own = new Rig(cloud)) {
            own.policy("{max: 20, demand: balanced, shuffle: remote}");
            Hosted cluster = own.cluster(id, 0, 0);
            WorkerPool pool = cluster.model().pools().get(1);
            String payload = "{\"cluster\": \"" + cluster.ref()
                    + "\", \"dryRun\": %s, \"warm\": {\"min\": 8, \"for\": \"60m\", \"by\": \"airflow\"}}";

            assertThat(own.handler()
                            .handle(payload.formatted(true))
                            .at("/sizes/min")
                            .asInt())
                    .isEqualTo(8);
            own.ticks(1);
            assertThat(pool.requested()).isZero();

            own.handler().handle(payload.formatted(false));
            own.ticks(30);
            assertThat(pool.running()).isEqualTo(8);
            cluster.model().load(150, Duration.ofMinutes(20));
            own.ticks(15);
            assertThat(pool.requested()).isGreaterThan(8);
            own.ticks(100);
            assertThat(pool.requested()).isZero();
        }
    }

    @Test
    void warmWaitsForTheNodesAndStaysWithinTheMaximum() {
        WorkerPool pool = rig.cluster("j-A", 2, 20).model().pool("ig-TASK");

        assertThat(shell.run("warm j-A --min 60 --for 45m --json")
                        .json()
                        .path("min")
                        .asInt())
                .isEqualTo(20);
        assertThat(pool.requested()).isEqualTo(20);
        assertThat(shell.run("warm j-A --min 60 --json").json().path("ready").asBoolean())
                .isFalse();
        rig.after(6);
        assertThat(shell.run("warm j-A --min 60 --wait").exit()).isZero();

        rig.cluster("j-B", 2, 20).model().withTag(Description.MODE_TAG, "shadow");
        assertThat(shell.run("warm j-B --min 9 --wait").exit()).isOne();
    }

    @Test
    void planAtTriesAScheduleAndHistorySinceLeavesOutTheOld() {
        rig.policy(Rig.RULES + "schedules: [{cron: '0 22 * * *', zone: UTC, for: 2h, min: 15}]");
        rig.cluster("j-A", 2, 20);
        rig.tick();
        assertThat(shell.run("plan j-A --json --at 2026-03-05T22:30Z")
                        .json()
                        .at("/targets/ig-TASK")
                        .asInt())
                .isEqualTo(15);
        assertThat(shell.run("plan j-A --json --at 2026-03-05T22:30+03:00")
                        .json()
                        .path("action")
                        .asText())
                .isEqualTo("hold");
        assertThat(shell.run("plan j-A --at 22:30").err()).contains("with its zone");

        shell.run("pause j-A");
        rig.after(5).alarm("j-A");
        rig.after(30);
        assertThat(shell.run("history j-A --since 10m").out())
                .contains("paused")
                .doesNotContain("steady");
        assertThat(shell.run("history j-A --since 2026-03-02").out()).contains("paused", "steady");
    }

    @Test
    void resetMendsCorruptStateButLeavesANewerReleasesAlone() {
        rig.cluster("j-A", 2, 99);
        rig.cluster("j-B", 2, 99);
        Store store = rig.handler().deployment().store().orElseThrow();
        store.write("j-A", "{", Optional.empty(), rig.clock.instant());
        store.write("j-B", "{\"version\": 2}", Optional.empty(), rig.clock.instant());

        assertThat(shell.run("status j-A").err()).contains("Run 'bellows reset'");
        assertThat(shell.run("reset j-A").exit()).isZero();
        assertThat(rig.alarm("j-A").path("action").asText()).isEqualTo("scale-out");
        assertThat(shell.run("reset j-B").err()).contains("upgrade Bellows");
        assertThat(store.read("j-B").orElseThrow().document()).isEqualTo("{\"version\": 2}");
    }

    @Test
    void validateFailsIfAnyOfSeveralFilesDoes() throws IOException {
        Run run = shell.run(
                "validate --json examples/rules.yaml " + Files.writeString(folder.resolve("bad.yaml"), "max: many"));

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.json().path("files").findValuesAsText("valid")).containsExactly("true", "false");
    }

    @Test
    void aProjectThatCannotBeReadHidesNoOtherFromStatusOrPause() {
        try (Rig google = new Rig(Cloud.DATAPROC)) {
            google.settings.put("BELLOWS_GCP_PROJECT", "closed,sandbox");
            google.sandbox.fail("/v1/projects/closed/regions/local/clusters", 403, "PERMISSION_DENIED");
            google.cluster("etl", 2, 0);
            for (String command : List.of("status", "pause etl")) {
                Shell.Run run = new Shell(google).run(command);
                assertThat(run.out()).contains("dataproc:sandbox/local/etl");
                assertThat(run.err()).contains("project closed");
                assertThat(run.exit()).isOne();
            }
            assertThat(google.reason("etl")).isEqualTo("paused");
        }
    }
}
