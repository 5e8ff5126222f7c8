package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.alerts.Audience;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import io.bellows.testing.ScriptedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Conditions, from a real handler to the channels and the paging metric. */
class AnnouncementsTest {
    private static final String SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:hook";

    private static Rig rig(Cloud cloud) {
        Rig rig = new Rig(cloud);
        String hook = rig.sandbox.url() + "/webhook/s3cret";
        rig.sandbox.putObject(SECRET, hook);
        rig.settings.put(Audience.WEBHOOK, cloud == Cloud.EMR ? SECRET : hook);
        rig.settings.put("BELLOWS_TOPIC_ARN", "arn:aws:sns:us-east-1:123456789012:chat");
        rig.settings.put("BELLOWS_ACCOUNT", "123456789012");
        return rig;
    }

    private static List<String> heard(Rig rig) {
        return rig.calls("webhook").stream()
                .filter(call -> call.status() == 200)
                .map(call -> call.body().path("condition").asText() + " "
                        + call.body().path("state").asText())
                .toList();
    }

    private static long paging(Rig rig) {
        return rig.log.stream()
                .filter(record -> record.path("lasting").asInt() == 1)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"EMR,j-A,'Account 123456789012, region us-east-1'", "DATAPROC,a,'Project sandbox, region local'"})
    void aBlindClusterIsAnnouncedOnceAndSoIsItsRecovery(Cloud cloud, String id, String where) {
        try (Rig rig = rig(cloud)) {
            Hosted cluster = rig.cluster(id, 2, 20);
            rig.ticks(3);
            cluster.model().reporting(false);
            while (!rig.after(1).alarm(id).path("conditions").toString().contains("blind")) {
                assertThat(rig.log).hasSizeLessThan(50);
            }
            assertThat(heard(rig)).isEmpty();
            assertThat(paging(rig)).isZero();

            rig.ticks(25);
            assertThat(heard(rig)).containsExactly("blind began");
            assertThat(rig.calls("webhook").get(0).body().path("text").asText())
                    .contains(cluster.ref().toString(), where, "2 running", "bellows doctor");
            assertThat(paging(rig)).isGreaterThan(10);

            cluster.model().reporting(true);
            rig.ticks(15);
            long paged = paging(rig);
            rig.ticks(5);
            assertThat(heard(rig)).containsExactly("blind began", "blind ended");
            assertThat(paging(rig)).isEqualTo(paged);
            assertThat(rig.calls("sns:Publish")).hasSize(cloud == Cloud.EMR ? 2 : 0);
            assertThat(rig.log.toString()).doesNotContain("s3cret");
        }
    }

    @Test
    void theTopicGetsAmazonQsFormatInWhichANameIsOnlyText() {
        try (Rig rig = rig(Cloud.EMR)) {
            rig.cluster("j-A", 2, 20).name("<!channel> `etl` @here").model().reporting(false);
            rig.ticks(30);

            JsonNode message =
                    Json.parse(rig.calls("sns:Publish").get(0).query().get("Message"));
            assertThat(message.path("source").asText()).isEqualTo("custom");
            assertThat(message.at("/content/title").asText())
                    .contains("etl", "emr:j-A", "blind")
                    .doesNotContain("<", "@", "`etl`");
            assertThat(rig.log)
                    .anyMatch(record -> record.path("_aws").toString().contains("\"lasting\"")
                            && record.path("condition").asText().equals("blind"));
        }
    }

    @Test
    void aBrokenWebhookStopsNeitherScalingNorTheTopicAndHearsLater() {
        try (Rig rig = rig(Cloud.EMR)) {
            ClusterModel model = rig.cluster("j-A", 2, 20).model();
            model.reporting(false);
            rig.sandbox.fail("webhook", 500, "down");
            rig.ticks(30);
            rig.policy(Rig.RULES + "min: 7");
            rig.ticks(2);
            assertThat(model.pool("ig-TASK").requested()).isEqualTo(7);

            rig.sandbox.mend();
            rig.ticks(4);
            assertThat(heard(rig)).containsExactly("blind began");
            assertThat(rig.calls("sns:Publish")).hasSize(1);
        }
    }

    @Test
    void figuresThatOnlyLagBehindNewNodesAreNoBlindness() {
        try (Rig rig = rig(Cloud.EMR)) {
            rig.policy("{max: 90, demand: speed}");
            ClusterModel model = rig.cluster("j-A", 0, 0).model();
            for (int tasks : List.of(60, 200, 400)) {
                model.load(tasks, Duration.ofHours(2));
                rig.ticks(12);
            }

            assertThat(model.pool("ig-TASK").running()).isGreaterThan(30);
            assertThat(rig.log)
                    .noneMatch(record -> record.path("conditions").toString().contains("blind"));
        }
    }

    @Test
    void onDataprocADeniedReadIsAnnouncedAndEndsWhenTheNameGoesToAnotherCluster() {
        try (Rig google = new Rig(Cloud.DATAPROC)) {
            google.settings.put(Audience.WEBHOOK, google.sandbox.url() + "/webhook");
            google.cluster("a", 0, 0);
            google.sandbox.fail("dataproc.clusters.get", 403, "PERMISSION_DENIED");
            google.ticks(12);
            google.sandbox.mend();
            google.cluster("a", 0, 0);
            google.ticks(1);
            assertThat(google.calls("webhook"))
                    .extracting(call -> call.body().path("condition").asText() + " "
                            + call.body().path("state").asText())
                    .containsExactly("failing began", "failing ended");
        }
    }

    @Test
    void aWebhookThatNeverConfirmsGetsTwoCopiesAtMost() throws IOException {
        AtomicInteger copies = new AtomicInteger();
        HttpServer silent = ScriptedServer.start(exchange -> {
            exchange.getRequestBody().readAllBytes();
            copies.incrementAndGet();
            exchange.close();
        });
        try (Rig rig = rig(Cloud.DATAPROC)) {
            rig.settings.put(
                    Audience.WEBHOOK, "http://127.0.0.1:" + silent.getAddress().getPort());
            rig.cluster("a", 2, 20).model().reporting(false);
            rig.ticks(45);
            assertThat(copies).hasValue(2);
        } finally {
            silent.stop(0);
        }
    }
}
