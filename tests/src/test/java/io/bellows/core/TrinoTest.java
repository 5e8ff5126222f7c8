package io.bellows.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.operator.Doctor;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.engine.Cloud;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.FakeTrino;
import io.bellows.testing.Rig;
import io.bellows.testing.TlsFront;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real handler against the sandbox and a fake Trino. {@code tests/bench trino} runs the real one. */
class TrinoTest {
    private static final String POLICY = "max: 20\ndemand: balanced\nreadTrino: true\n";

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    @AutoClose
    FakeTrino trino;

    private ClusterModel model;

    private WorkerPool start(String poolId, int workers) throws IOException {
        model = new ClusterModel("j-A", Profile.EMR, rig.birth()).withPool(poolId, Role.TASK, Market.SPOT, workers, 1);
        // Such a cluster has no YARN.
        model.reporting(false);
        rig.host(model, 0);
        rig.policy(POLICY);
        trino = new FakeTrino(rig, model);
        return model.pool(poolId);
    }

    private List<String> draining() {
        return trino.workers.in(TrinoLoad.State.DRAINING, TrinoLoad.State.DRAINED);
    }

    private void tickUntilWorkersDrain() {
        for (int minute = 0; minute < 15 && draining().isEmpty(); minute++) {
            rig.ticks(1);
        }
        assertThat(draining()).isNotEmpty();
    }

    @Test
    void growsFromZeroForAWaitingQueryButNotForAQueueThatALimitCauses() throws IOException {
        WorkerPool pool = start("ig-TASK", 0);
        trino.queued = 9;
        rig.ticks(2);
        assertThat(pool.requested()).isZero();

        trino.workers.waitingFor = 3;
        rig.ticks(1);
        assertThat(pool.requested()).isEqualTo(3);
    }

    @Test
    void theLargerOfTrinosAndYarnsSizeWinsAndRulesReadTrinosFigures() throws IOException {
        WorkerPool pool = start("ig-TASK", 4);
        trino.workers.busy = 4;
        rig.ticks(1);
        assertThat(pool.requested()).isEqualTo(6);

        model.reporting(true);
        model.load(120, Duration.ofHours(2));
        rig.ticks(25);
        assertThat(pool.requested()).isGreaterThanOrEqualTo(15);

        rig.policy(
                "{max: 40, readTrino: true, rules: [{when: {metric: TrinoQueuedQueries, above: 5, for: 2m}, size: 33}]}");
        trino.queued = 9;
        rig.ticks(12);
        assertThat(pool.requested()).isEqualTo(33);
    }

    @Test
    void removesExactlyTheWorkersThatHaveDrained() throws IOException {
        WorkerPool pool = start("ig-TASK", 6);
        trino.workers.busy = 1;
        tickUntilWorkersDrain();
        List<String> chosen = draining();
        rig.ticks(3);
        assertThat(rig.resizes()).isEmpty();

        rig.ticks(2);
        assertThat(pool.joined()).extracting(Worker::id).hasSize(2).doesNotContainAnyElementsOf(chosen);
        assertThat(rig.resizes()
                        .get(0)
                        .body()
                        .findValue("InstancesToTerminate")
                        .valueStream()
                        .map(JsonNode::asText))
                .containsExactlyInAnyOrderElementsOf(chosen);
    }

    @ParameterizedTest
    @ValueSource(strings = {"load", "pause", "shadow", "policy", "broken policy", "deadline"})
    void takesTheDrainBack(String cause) throws IOException {
        WorkerPool pool = start("ig-TASK", 6);
        rig.policy(POLICY + "gracefulDecommissionTimeout: 10m");
        trino.workers.busy = 1;
        trino.workers.drainTime = Duration.ofHours(5);
        tickUntilWorkersDrain();

        switch (cause) {
            case "load" -> trino.workers.waitingFor = 6;
            case "pause" -> model.withTag(Description.MODE_TAG, "paused");
            case "shadow" -> model.withTag(Description.MODE_TAG, "shadow");
            case "policy" -> rig.policy("{max: 20, readTrino: false}");
            case "broken policy" -> rig.policy("max: [");
            default -> rig.ticks(9);
        }
        rig.ticks(2);

        assertThat(draining()).isEmpty();
        assertThat(pool.running()).isEqualTo(6);
    }

    @Test
    void shadowModeAndDryRunsSendNothing() throws IOException {
        start("ig-TASK", 6);
        rig.policy("{max: 2, demand: balanced, readTrino: true}");
        assertThat(rig.handler()
                        .handle("{\"cluster\": \"emr:j-A\"}")
                        .path("explanation")
                        .asText())
                .contains("must drain");
        model.withTag(Description.MODE_TAG, "shadow");
        rig.ticks(3);

        assertThat(trino.puts).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"432,1", "475,0"})
    void anOldWorkerIsShutDownUnlessThatWouldKillItsTasks(String version, int shutdowns) throws IOException {
        start("ig-TASK", 3);
        rig.policy("{max: 2, demand: balanced, readTrino: true}");
        trino.version = version;
        trino.workers.old = true;
        trino.workers.busy = 1;
        rig.alarm("j-A");

        assertThat(trino.puts).hasSize(shutdowns).allMatch(put -> put.endsWith("SHUTTING_DOWN"));
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void aDenialHoldsAndGivesTheRuleToAdd() throws IOException {
        start("ig-TASK", 6);
        trino.allowsDrains = false;
        rig.ticks(12);

        assertThat(rig.resizes()).isEmpty();
        assertThat(rig.alarm("j-A").path("error").asText())
                .contains("system_information", "\"user\": \"bellows\"", "procedures", "functions");
        assertThat(Doctor.examine(rig.handler().deployment(), ClusterRef.parse("emr:j-A")))
                .anyMatch(check -> check.name().equals("trino")
                        && check.status() == Doctor.Status.ERROR
                        && check.message().contains("system_information"));
    }

    @Test
    void aFleetShrinksOnlyWhileNoQueryRuns() throws IOException {
        WorkerPool pool = start("if-TASK/spot", 6);
        trino.workers.busy = 1;
        rig.ticks(12);
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("only while no Trino query runs or waits");

        trino.workers.busy = 0;
        rig.ticks(8);
        assertThat(pool.requested()).isZero();
        assertThat(trino.puts).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "<html>", "trino_execution_name_QueryManager_RunningQueries 0.0\n"})
    void anAnswerThatLacksACountRemovesNothing(String answer) throws IOException {
        start("ig-TASK", 6);
        trino.metrics = answer;
        rig.ticks(10);

        assertThat(rig.alarm("j-A").path("conditions").toString()).contains("blind");
        assertThat(trino.puts).isEmpty();
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void thePasswordComesFromTheSecretAndGoesOnlyOverTls(@TempDir Path folder) throws Exception {
        start("ig-TASK", 0);
        String secret = "arn:aws:secretsmanager:us-east-1:123456789012:secret:trino";
        rig.sandbox.putObject(secret, "sesame");
        rig.settings.put(TrinoSource.PASSWORD, secret);
        rig.alarm("j-A");
        assertThat(trino.authorization).isNull();

        try (TlsFront tls = new TlsFront(folder, trino.url())) {
            rig.settings.putAll(Map.of(TrinoSource.URL, tls.url(), ClusterHttp.CA_BUNDLE, tls.certificate()));
            rig.coldStart().handle(rig.alarmFor("j-A"));
        }
        assertThat(trino.authorization)
                .isEqualTo("Basic " + Base64.getEncoder().encodeToString("bellows:sesame".getBytes(UTF_8)));
    }

    private List<String> ids(WorkerPool pool, int count) {
        return pool.joined().stream().limit(count).map(Worker::id).toList();
    }

    @Test
    void workersThatAFirewallHidesAreNotTakenForDrainedAndCountAsBusy() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        trino.workers.hidden.addAll(ids(pool, 3));
        trino.workers.busy = 1;
        rig.ticks(30);
        assertThat(rig.resizes()).isEmpty();
        trino.workers.busy = 7;
        rig.ticks(1);
        assertThat(pool.requested()).isEqualTo(10);
    }

    @Test
    void workersThatWereLeftDrainedGoBackToWorkBeforeAnyOtherIsDrained() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        trino.workers.busy = 2.5;
        rig.policy(POLICY + "min: 8");
        rig.ticks(6);
        ids(pool, 4).forEach(id -> trino.workers.put(id, "DRAINING"));
        rig.policy(POLICY);
        rig.after(5).ticks(1);
        assertThat(draining()).isEmpty();
        rig.ticks(15);
        assertThat(trino.workers.in(TrinoLoad.State.ACTIVE)).hasSize(4).hasSize(pool.running());
    }

    @Test
    void deadWorkersAreReplacedNamedAndRemovedFirst() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        List<String> dead = ids(pool, 4);
        trino.workers.dead.addAll(dead);
        trino.workers.busy = 4;
        assertThat(rig.alarm("j-A").toString()).contains("sick-nodes", "4 more in place of");
        assertThat(pool.requested()).isEqualTo(10);
        rig.ticks(15);
        assertThat(pool.joined()).extracting(Worker::id).hasSize(6).doesNotContainAnyElementsOf(dead);
    }

    @Test
    void aWaitingQueryGetsAWorkerThoughEveryMachineIsDead() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        trino.workers.dead.addAll(ids(pool, 8));
        trino.workers.waitingFor = 1;
        rig.ticks(1);
        assertThat(pool.requested()).isEqualTo(9);
    }

    @Test
    void aSlowRemovalHoldsGrowthBackForOnlyTenMinutes() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        pool.follow(worker -> true, worker -> false);
        trino.workers.busy = 2.5;
        rig.ticks(12);
        assertThat(pool.requested()).isEqualTo(4);
        trino.workers.busy = 7.5;
        rig.ticks(12);
        assertThat(trino.workers.in(TrinoLoad.State.ACTIVE)).hasSizeGreaterThanOrEqualTo(8);
    }

    @Test
    void aRefusedRemovalIsAnnouncedOnceAndNotRepeatedAtOnce() throws IOException {
        start("ig-TASK", 8);
        rig.settings.put(Audience.WEBHOOK, rig.sandbox.url() + "/webhook");
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 400, "AccessDeniedException");
        trino.workers.busy = 2.5;
        rig.ticks(60);
        assertThat(rig.resizes()).hasSize(3);
        assertThat(rig.calls("webhook"))
                .singleElement()
                .extracting(call -> call.body().path("condition").asText())
                .isEqualTo("failing");
    }

    @Test
    void anOrdinaryRemovalIsNoTrouble() throws IOException {
        WorkerPool pool = start("ig-TASK", 8);
        trino.workers.busy = 2.5;
        rig.ticks(25);
        assertThat(pool.running()).isEqualTo(4);
        assertThat(rig.log).allMatch(record -> record.path("conditions").isEmpty());
    }
}
