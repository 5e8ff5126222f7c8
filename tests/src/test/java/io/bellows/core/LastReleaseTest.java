package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.json.Json;
import io.bellows.core.operator.Operator;
import io.bellows.core.reports.Replay;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.FakeTrino;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What commit 22112fc stored, taken in the middle of a resize and of a Trino drain. The files are never regenerated. */
class LastReleaseTest {
    private static final Path FOLDER = Path.of("tests/src/test/resources/formats/22112fc");

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private void restore(String key, String file) throws IOException {
        rig.handler()
                .deployment()
                .store()
                .orElseThrow()
                .write(key, Files.readString(FOLDER.resolve(file)), Optional.empty(), rig.clock.instant());
    }

    private void restore(String moment) throws IOException {
        rig.policy(Files.readString(FOLDER.resolve(moment).resolve("policy.yaml")));
        restore("j-A", moment + "/state.json");
        restore("history/j-A", moment + "/history.json");
    }

    @Test
    void aResizeIsFollowedToItsEndUnderItsWarmFloor() throws IOException {
        WorkerPool tasks = rig.cluster("j-A", 2, 0).model().pool("ig-TASK");
        tasks.resize(8, Duration.ofHours(1));
        restore("growing");
        rig.after(2).ticks(60);
        assertThat(rig.log)
                .noneMatch(record -> record.has("error") || record.toString().contains("Someone else"));
        assertThat(tasks.running()).isEqualTo(3);
        assertThat(new Operator(rig.handler().deployment())
                        .history(ClusterRef.parse("emr:j-A"))
                        .entries()
                        .get(0)
                        .decision()
                        .explanation())
                .contains("a warm floor of 3", "airflow");
    }

    @Test
    void aTrinoDrainEndsInTheRemovalOfTheSameWorkers() throws IOException {
        ClusterModel model =
                new ClusterModel("j-A", Profile.EMR, rig.birth()).withPool("ig-TASK", Role.TASK, Market.SPOT, 6, 1);
        model.reporting(false);
        rig.host(model, 0);
        try (FakeTrino trino = new FakeTrino(rig, model)) {
            trino.workers.busy = 1;
            rig.after(7);
            IntStream.rangeClosed(1, 4).forEach(number -> trino.workers.put("i-0000000" + number, "DRAINING"));
            restore("draining-trino");
            rig.ticks(8);
            assertThat(model.pool("ig-TASK").joined()).map(Worker::id).containsExactly("i-00000005", "i-00000006");
            assertThat(trino.puts).noneMatch(put -> put.endsWith("DRAINING"));
        }
    }

    @Test
    void aPauseOfAllClustersStillHolds() throws IOException {
        rig.cluster("j-A", 2, 99);
        restore("index/all", "all.json");
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("paused all clusters", "maintenance");
        assertThat(rig.after(63).reason("j-A")).isEqualTo("rule-fired");
    }

    @ParameterizedTest
    @ValueSource(strings = {"growing", "draining-trino"})
    void aLoggedDecisionReplaysToItself(String moment) throws IOException {
        String line = Files.readString(FOLDER.resolve(moment).resolve("log.jsonl"));
        Policy policy = PolicyReader.read(
                        "policy", Files.readString(FOLDER.resolve(moment).resolve("policy.yaml")))
                .orElseThrow();
        assertThat(new Replay(policy).next(line).orElseThrow().reason().code())
                .isEqualTo(Json.parse(line).path("reason").asText());
    }
}
