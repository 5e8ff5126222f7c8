package io.bellows.aws;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import io.bellows.core.ticks.Roster;
import io.bellows.engine.Cloud;
import io.bellows.engine.Resizes;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManyClustersTest {
    private static final String VISIT_IN_A_LARGE_ACCOUNT =
            "{\"bellowsVisit\": {\"clusters\": [\"emr:j-A\"], \"fleet\": 2000}}";

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private List<String> causes() {
        return rig.log.stream()
                .filter(record -> record.path("errors").asInt() > 0)
                .map(record -> record.path("cause").asText())
                .toList();
    }

    @Test
    void underThrottlingNoClusterStarvesAndNoFailureReadsAsIdle() {
        rig.settings.put(Aws.QUEUE, rig.sandbox.url() + "/queue");
        List<ClusterModel> models = IntStream.range(0, 60)
                .mapToObj(n -> rig.cluster("j-" + n, 2, 999).model())
                .toList();
        Random random = new Random(1);
        rig.tick();
        rig.sandbox.throttle(action -> action.startsWith("elasticmapreduce:") && random.nextDouble() < 0.3);
        Predicate<ClusterModel> waiting = model -> model.pool("ig-TASK").requested() == 2;
        for (int second = 1; second < 30 * 60 && models.stream().anyMatch(waiting); second++) {
            if (second % 60 == 0) {
                rig.tick();
            }
            rig.sandbox.receiveMessages().forEach(rig.handler()::handle);
            rig.clock.advance(Duration.ofSeconds(1));
        }
        assertThat(causes()).isNotEmpty().containsOnly("throttled");
        assertThat(rig.log).noneMatch(record -> record.path("action").asText().equals("scale-in"));
        assertThat(models).noneMatch(waiting);
    }

    @Test
    void groupsAndFleetsAreEachReadTheirWayAndABrokenPolicyStopsNoOther() {
        rig.sandbox.putObject("bucket/policies/broken.yaml", "max: many");
        rig.cluster("j-BROKEN", 2, 99).model().withTag(Description.POLICY_TAG, "broken");
        rig.cluster("j-GROUPS", 2, 99);
        rig.host(
                new ClusterModel("j-FLEETS", Profile.EMR, rig.birth())
                        .withPool("if-T/on-demand", Role.TASK, Market.ON_DEMAND, 2, 1),
                99);
        rig.sandbox.add(ClusterModel.standard("j-UNTAGGED", Profile.EMR, rig.birth(), 9));
        JsonNode decisions = rig.tick().path("decisions");
        assertThat(decisions.findValuesAsText("reason"))
                .containsExactly("policy-invalid", "rule-fired", "rule-fired", "not-opted-in");
        assertThat(decisions.path(0).path("explanation").asText()).contains("broken.yaml:1", "max");
    }

    @Test
    void aQueryThatCloudWatchRefusesBlindsOnlyItsOwnCluster() {
        rig.sandbox.putObject(
                "bucket/policies/odd.yaml",
                "{max: 9, rules: [{when: {metric: Queued, dimensions: {Queue: ''}, above: 0}, add: 1}]}");
        rig.cluster("j-ODD", 2, 16).model().withTag(Description.POLICY_TAG, "odd");
        rig.cluster("j-SOUND", 2, 16);
        rig.ticks(4);
        assertThat(rig.log)
                .filteredOn(record -> record.has("cluster"))
                .extracting(record -> record.path("cluster").asText() + " "
                        + record.path("reason").asText() + " " + record.path("errors"))
                .hasSize(8)
                .containsOnly("j-ODD stale-data 1", "j-SOUND steady 0");
    }

    @Test
    void betweenReadsABrokenPolicyAndARefusedResizeAreStillDecisionsWithAnError() {
        rig.sandbox.putObject("bucket/policies/broken.yaml", "max: many");
        rig.cluster("j-BROKEN", 2, 99).model().withTag(Description.POLICY_TAG, "broken");
        rig.cluster("j-REFUSED", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 400, "ValidationException");
        String visit = "{\"bellowsVisit\": {\"clusters\": [\"emr:j-BROKEN\", \"emr:j-REFUSED\"], \"fleet\": 500}}";
        rig.handler().handle(visit);

        JsonNode decisions = rig.handler().handle(visit).path("decisions");
        assertThat(rig.calls(".*:DescribeCluster")).hasSize(2);
        assertThat(decisions.findValuesAsText("reason")).containsExactly("policy-invalid", "resize-failed");
        assertThat(decisions.at("/1/explanation").asText()).contains("2 → 4", "refused", "may act again at");
        assertThat(causes()).containsExactly("policy", "rejected", "policy", "rejected");
    }

    /** The alarm that pages clears after five minutes without a count, and a large fleet is read no more often than that. */
    @Test
    void aClusterWhoseResizesAreRefusedIsCountedAsFailingBetweenReadsToo() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 400, "ValidationException");
        String visit = "{\"bellowsVisit\": {\"clusters\": [\"emr:j-A\"], \"fleet\": 500}}";
        for (int minute = 0; minute < 30; minute++) {
            rig.after(1).handler().handle(visit);
        }

        assertThat(rig.resizes()).hasSizeBetween(6, 8);
        assertThat(rig.log)
                .filteredOn(record -> record.path("lasting").asInt() == 1)
                .extracting(record -> record.path("condition").asText())
                .containsOnly("failing")
                .hasSize(20);
    }

    @Test
    void deniedMetricReadsEmitAnErrorMetricWithTheCauseAndEachTickAHeartbeat() {
        rig.cluster("j-A", 2, 0);
        rig.sandbox.fail("cloudwatch:GetMetricData", 403, "AccessDenied");
        rig.ticks(3);
        assertThat(causes()).containsExactly("permission", "permission", "permission");
        assertThat(rig.log.get(0).path("error").asText()).contains("cloudwatch:GetMetricData");
        assertThat(rig.log.get(0).path("_aws").findValuesAsText("Name"))
                .contains("errors", "wanted", "running", "stuck", "atMaximum");
        assertThat(rig.log)
                .filteredOn(
                        record -> record.path("_aws").findValuesAsText("Name").contains("heartbeat"))
                .hasSize(3);
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void aQuietClusterCostsNoEmrCallOnMostTicksButIsReadAfreshBeforeAResize() {
        ClusterModel model = rig.cluster("j-A", 2, 16).model();
        rig.ticks(20);
        assertThat(rig.calls(".*:DescribeCluster")).hasSizeLessThanOrEqualTo(5);
        model.withTag(Description.MODE_TAG, "paused").load(99, Duration.ofHours(1));
        rig.ticks(10);
        assertThat(rig.resizes()).isEmpty();
    }

    @Test
    void inASmallAccountTheTickAfterAResizeReadsTheCluster() {
        rig.cluster("j-A", 2, 99);
        assertThat(rig.alarm("j-A").path("outcome").asText()).isEqualTo("accepted");
        rig.after(1).tick();
        assertThat(rig.calls(".*:ListInstanceGroups")).hasSize(2);
    }

    @Test
    void inALargeAccountAResizeIsFollowedWithoutReadsAndOnlyAReadEndsIt() {
        rig.cluster("j-A", 2, 99);
        rig.alarm("j-A");
        int reads = rig.calls(".*:ListInstanceGroups").size();
        Resizes before =
                rig.handler().deployment().records().state("j-A").memory().resizes();
        rig.clock.advance(Duration.ofSeconds(1));
        assertThat(rig.handler()
                        .handle(VISIT_IN_A_LARGE_ACCOUNT)
                        .at("/decisions/0/reason")
                        .asText())
                .isEqualTo("resize-in-progress");
        assertThat(rig.calls(".*:ListInstanceGroups")).hasSize(reads);
        assertThat(rig.handler().deployment().records().state("j-A").memory().resizes())
                .isEqualTo(before);
        rig.after(5).handler().handle(VISIT_IN_A_LARGE_ACCOUNT);
        assertThat(rig.calls(".*:ListInstanceGroups")).hasSize(reads + 1);
    }

    @Test
    void aFirstPassListsThePoolsOnceAndMachinesThatWereThrottledAreListedWhenAShrinkNeedsThem() {
        rig.withRoute().policy("{max: 9, demand: balanced}");
        ClusterModel model = rig.cluster("j-A", 4, 0).model();
        rig.sandbox.throttle(action -> action.endsWith("ListInstances"));
        assertThat(rig.reason("j-A")).isEqualTo("nodes-in-use");
        assertThat(rig.calls(".*:ListInstanceGroups")).hasSize(1);
        rig.sandbox.throttle(action -> false);
        rig.after(5).handler().handle(VISIT_IN_A_LARGE_ACCOUNT);
        assertThat(model.pool("ig-TASK").requested()).isZero();
    }

    @Test
    void anAccountThatIsTooLargeToListAtOnceIsListedOverSeveralTicks() {
        IntStream.range(0, 1100)
                .forEach(n -> rig.host(ClusterModel.standard("j-" + n, Profile.EMR, rig.clock.instant(), 0), 0));
        Roster roster = new Roster(rig.handler().deployment());
        assertThat(IntStream.range(0, 4).map(tick -> roster.clusters().size())).containsExactly(500, 1000, 1100, 1100);
        assertThat(rig.calls(".*:ListClusters")).hasSize(22);

        rig.after(5);
        assertThat(roster.clusters()).hasSize(1100);
        rig.sandbox.fail("elasticmapreduce:ListClusters", 400, "InvalidRequestException");
        assertThat(roster.clusters()).hasSize(1100);
    }

    @Test
    void aTickDoesNotTrustSizesThatWereReadWhileACallWasInDoubt() {
        ClusterModel model = rig.cluster("j-A", 2, 99).model();
        rig.sandbox.fail("elasticmapreduce:ModifyInstanceGroups", 500, "InternalServerError");
        rig.tick();
        assertThat(rig.reason("j-A")).isEqualTo("resize-unconfirmed");
        model.pool("ig-TASK").resize(4, Duration.ofHours(1));
        assertThat(rig.tick().at("/decisions/0/reason").asText()).isEqualTo("resize-in-progress");
    }

    @Test
    void growthCarriesTheTimeoutTooInCaseSomeoneHasGrownThePoolFurther() {
        rig.cluster("j-A", 2, 99);
        rig.tick();
        assertThat(rig.resizes().get(0).body().findPath("DecommissionTimeout").asInt())
                .isEqualTo(7200);
    }

    @Test
    void aClusterThatHasJustBeenResizedGetsAnotherTurnIfItsReadIsThrottled() {
        rig.settings.put(Aws.QUEUE, rig.sandbox.url() + "/queue");
        rig.cluster("j-A", 2, 99);
        rig.alarm("j-A");
        rig.after(1).tick();
        rig.sandbox.throttle(action -> action.startsWith("elasticmapreduce:"));
        rig.sandbox.receiveMessages().forEach(rig.handler()::handle);
        assertThat(rig.after(1).sandbox.receiveMessages())
                .singleElement()
                .asString()
                .contains("j-A");
    }

    @Test
    void aBatchAsksItsResourceManagersTogetherSoThatSlowOnesDoNotAddUp() throws IOException {
        AtomicReference<CountDownLatch> callers = new AtomicReference<>(new CountDownLatch(0));
        List<HttpExchange> held = new ArrayList<>();
        HttpServer yarn = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        yarn.createContext("/", exchange -> {
            held.add(exchange);
            callers.get().countDown();
            while (callers.get().getCount() == 0 && !held.isEmpty()) {
                try (HttpExchange waiting = held.remove(0)) {
                    waiting.sendResponseHeaders(503, -1);
                }
            }
        });
        yarn.start();
        try {
            rig.settings.put(
                    Settings.YARN, "http://127.0.0.1:" + yarn.getAddress().getPort());
            rig.policy(Rig.RULES + "readYarn: true");
            Stream.of("j-A", "j-B", "j-C").forEach(id -> rig.cluster(id, 2, 16));
            rig.tick();
            // From here, no one is answered until all three have called.
            callers.set(new CountDownLatch(3));
            assertThat(rig.tick().findValues("notes"))
                    .hasSize(3)
                    .allMatch(notes -> notes.toString().contains("answered 503"));
        } finally {
            yarn.stop(0);
        }
    }

    @Test
    void learnsOfANewClusterFromAnEventOrFromTheNextSweep() {
        rig.tick();
        rig.cluster("j-ANNOUNCED", 2, 16);
        rig.cluster("j-SILENT", 2, 16);
        rig.alarm("j-ANNOUNCED");
        assertThat(rig.after(1).tick().path("clusters").asInt()).isEqualTo(1);
        assertThat(rig.after(4).tick().path("clusters").asInt()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{\"version\": 1, \"content\": {\"memo", "{\"version\": 1, \"content\": {}}", "{\"version\": 2}"
            })
    void corruptOrNewerStateHoldsRaisesTheAlarmAndIsNotOverwritten(String document) {
        rig.cluster("j-A", 2, 99);
        Store store = rig.handler().deployment().store().orElseThrow();
        store.write("j-A", document, Optional.empty(), rig.clock.instant());
        assertThat(rig.tick().at("/decisions/0/reason").asText()).isEqualTo("state-unreadable");
        assertThat(causes()).containsExactly("state");
        assertThat(store.read("j-A").orElseThrow().document()).isEqualTo(document);
        assertThat(rig.resizes()).isEmpty();
    }
}
