package io.bellows.core.internal.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.ClusterRef;
import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.core.internal.http.Deadline;
import io.bellows.core.internal.observing.ClusterFacts;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.internal.SparkApp;
import io.bellows.testing.Rig;
import io.bellows.testing.Samples;
import io.bellows.testing.UnreliableNetwork;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SparkRepliesTest {
    /** Serves the replies that real Spark gave in one scene. */
    private static Map<String, NeededData.Use> read(String scene) throws IOException {
        Path folder = Samples.folder("spark/rest");
        HttpServer spark = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        spark.createContext("/", exchange -> {
            try (exchange) {
                Path file = folder.resolve(scene + "."
                        + exchange.getRequestURI()
                                .getPath()
                                .replaceFirst(".*/app/", "")
                                .replace("stages/", "stage-") + ".json");
                exchange.sendResponseHeaders(Files.exists(file) ? 200 : 404, 0);
                exchange.getResponseBody().write(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
            }
        });
        spark.start();
        try {
            return NeededData.byHost(new SparkApi(
                    new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE),
                    ClusterFacts.unknown(ClusterRef.parse("emr:j-A")),
                    URI.create("http://127.0.0.1:" + spark.getAddress().getPort()),
                    "app",
                    Deadline.forCluster()));
        } finally {
            spark.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource({"2-released,node2 node3 node4", "4-reuse,node1 node3 node4", "5-sql,node1 node3 node4"})
    void findsTheHostsThatHoldNeededOutputInRealReplies(String scene, String hosts) throws IOException {
        Map<String, NeededData.Use> uses = read(scene);
        assertThat(uses.keySet().stream().filter(host -> uses.get(host).megabytes() > 0))
                .containsExactlyInAnyOrder(hosts.split(" "));
    }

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
            assertThat(rig.alarm("j-A").at("/targets/ig-TASK").asInt()).isEqualTo(4);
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
