package io.bellows.core.sources.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.Rig;
import io.bellows.testing.TlsFront;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResourceManagerTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private HttpServer other;

    @AfterEach
    void stop() {
        Optional.ofNullable(other).ifPresent(server -> server.stop(0));
    }

    /** Points the settings at a server that answers every request alike. */
    private JsonNode decideBehind(int status, String location) throws IOException {
        other = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        other.createContext("/", exchange -> {
            if (location != null) {
                exchange.getResponseHeaders().add("Location", location + exchange.getRequestURI());
            }
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        other.start();
        rig.settings.put(Settings.YARN, "http://127.0.0.1:" + other.getAddress().getPort());
        rig.policy(Rig.RULES + "readYarn: true");
        rig.cluster("j-A", 4, 0);
        return rig.alarm("j-A");
    }

    @Test
    void followsAStandbyToTheActiveOne() throws IOException {
        assertThat(decideBehind(307, rig.sandbox.url() + "/yarn/j-A").at("/nodes/ig-TASK/remove"))
                .hasSize(4);
    }

    @Test
    void doesNotFollowAStandbyToAHostThatNoOneVouchesFor() throws IOException {
        assertThat(decideBehind(307, rig.sandbox.url().replace("127.0.0.1", "localhost") + "/yarn/j-A")
                        .path("notes")
                        .toString())
                .contains("not one of the cluster's masters");
        assertThat(rig.calls("yarn")).isEmpty();
    }

    @Test
    void fallsBackToTheCloudsMetricsAndSaysSoWhenKerberosIsDemanded() throws IOException {
        JsonNode decision = decideBehind(401, null);
        assertThat(decision.path("action").asText()).isEqualTo("scale-in");
        assertThat(decision.path("notes").toString()).contains("cloud's metrics are used", "Kerberos");
    }

    @Test
    void growsOnABacklogThatCloudWatchHasNotSeen() {
        rig.policy("{max: 20, demand: balanced, readYarn: true}");
        rig.cluster("j-A", 1, 0).model().load(99, Duration.ofHours(1));
        assertThat(rig.alarm("j-A").path("action").asText()).isEqualTo("scale-out");
    }

    @Test
    void sendsEmrTheNodesToRemoveAndToProtectWithTheDrainTimeout() {
        rig.policy(Rig.RULES + "readYarn: true\nshuffle: remote");
        ClusterModel model = rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("ig-TASK", Role.TASK, Market.SPOT, 8, 1),
                        1)
                .model();
        rig.alarm("j-A");
        JsonNode lists = rig.resizes().get(0).body().at("/InstanceGroups/0/ShrinkPolicy/InstanceResizePolicy");
        assertThat(lists.path("InstancesToProtect"))
                .extracting(JsonNode::asText)
                .hasSize(4)
                .doesNotContainAnyElementsOf(lists.path("InstancesToTerminate")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList())
                .contains(model.applications().get(0).masterNode());
        assertThat(lists.path("InstancesToTerminate")).hasSize(4);
        assertThat(lists.path("InstanceTerminationTimeout").asInt()).isEqualTo(7200);
    }

    @Test
    void overTlsItTrustsTheCaBundleAndNothingElse(@TempDir Path folder) throws Exception {
        try (TlsFront front = new TlsFront(folder, rig.sandbox.url())) {
            rig.settings.put(Settings.YARN, front.url() + "/yarn/j-A");
            rig.policy(Rig.RULES + "readYarn: true");
            rig.cluster("j-A", 4, 30);
            assertThat(rig.alarm("j-A").path("notes").toString()).contains("YARN could not be read");
            rig.settings.put(ClusterHttp.CA_BUNDLE, front.certificate());
            assertThat(rig.coldStart().handle(rig.alarmFor("j-A")).toString()).doesNotContain("YARN could not be read");
        }
    }
}
