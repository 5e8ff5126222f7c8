package io.bellows.core.sources.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.testing.Rig;
import io.bellows.testing.UnreliableNetwork;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SparkRepliesTest {
    private static ClusterModel betweenStages(Rig rig) {
        rig.policy("{max: 20, demand: balanced, readSpark: true}");
        ClusterModel model = ClusterModel.standard("j-A", Profile.EMR, rig.birth(), 10);
        SparkApp.Stage wide = new SparkApp.Stage(List.of(), 24, List.of(60.0), true);
        SparkApp.Stage slow = new SparkApp.Stage(List.of(0), 1, List.of(3000.0), true);
        model.submit(new SparkApp("etl", List.of(new SparkApp.Query(0, -1, 0, List.of(wide, slow)))));
        return rig.host(model, 0).model();
    }

    @Test
    void theHandlerRemovesOnlyTheNodesThatAJobDoesNotNeed() {
        try (Rig rig = new Rig(Cloud.EMR)) {
            ClusterModel model = betweenStages(rig);
            assertThat(rig.alarm("j-A").at("/targets/ig-TASK").asInt()).isEqualTo(5);
            rig.ticks(50);
            assertThat(model.finished()).isTrue();
            assertThat(model.workRedone()).isZero();
            assertThat(model.pool("ig-TASK").running()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CUT", "EMPTY", "LOST", "UNAVAILABLE"})
    void anApplicationThatCannotBeReadKeepsEveryNodeThatMayHaveItsData(UnreliableNetwork.Mishap mishap) {
        try (Rig rig = new Rig(Cloud.EMR)) {
            betweenStages(rig);
            rig.network().spoil("/stages/0", mishap);
            JsonNode decision = rig.alarm("j-A");
            assertThat(decision.path("action").asText()).isEqualTo("hold");
            assertThat(decision.path("notes").toString()).contains("Spark could not tell all");
        }
    }

    @Test
    void whereOutputLiesIsNotAskedWhileTheClusterGrows() {
        try (Rig rig = new Rig(Cloud.EMR)) {
            betweenStages(rig).load(900, Duration.ofHours(1));
            rig.network().spoil("allexecutors", UnreliableNetwork.Mishap.LOST, 1, () -> rig.policy("asked"));
            assertThat(rig.alarm("j-A").path("action").asText()).isEqualTo("scale-out");
            assertThat(rig.reason("j-A")).isNotEqualTo("policy-invalid");
        }
    }
}
