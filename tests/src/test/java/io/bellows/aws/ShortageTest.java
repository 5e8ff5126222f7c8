package io.bellows.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Shortages;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import io.bellows.engine.readings.Shortage;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortageTest {
    private static final String POLICY =
            "{shuffle: remote, min: 10, max: 30, maxOnDemand: 10, orderTimeout: 10m, rules: [{when: {metric: IsIdle, above: 0}, remove: 30}], pools: [{market: spot}, {market: on-demand}]}";

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private Hosted cluster(String spot, String onDemand, int size) {
        return rig.host(
                new ClusterModel("j-A", Profile.EMR, rig.birth())
                        .withPool(spot, Role.TASK, Market.SPOT, size, 1)
                        .withPool(onDemand, Role.TASK, Market.ON_DEMAND, 0, 1),
                20);
    }

    @ParameterizedTest
    @CsvSource({"ig-SPOT,ig-BACKUP", "if-T/spot,if-T/on-demand"})
    void survivesATwoHourSpotOutageWithinTheCapAndEndsBackOnSpot(String spotId, String onDemandId) {
        rig.policy(POLICY);
        ClusterModel model = cluster(spotId, onDemandId, 10).model();
        WorkerPool spot = model.pool(spotId);
        WorkerPool onDemand = model.pool(onDemandId);
        spot.supply(0);
        rig.tick();
        for (int minute = 1; minute <= (spotId.contains("/") ? 360 : 180); minute++) {
            rig.after(1).alarm("j-A");
            if (minute == 120) {
                spot.supply(99);
            }
            assertThat(onDemand.requested()).isLessThanOrEqualTo(10);
            if (spotId.contains("/") && minute > 30 && !model.finished()) {
                assertThat(List.of(spot.running(), onDemand.requested()))
                        .as("a busy fleet is neither drained nor doubled")
                        .containsExactly(0, 10);
            }
            // The deadline, and one boot time.
            assertThat(minute < 15 || spot.running() + onDemand.running() >= 10)
                    .as("capacity in minute %d", minute)
                    .isTrue();
        }
        assertThat(List.of(spot.running(), onDemand.requested()))
                .as(rig.alarm("j-A").toString())
                .containsExactly(10, 0);
    }

    @Test
    void aSuspendedGroupIsWithdrawnAtOnceAndTheNextTakesOverUpToTheCap() {
        rig.policy(POLICY.replace("min: 10", "min: 0"));
        Hosted cluster = cluster("ig-SPOT", "ig-BACKUP", 16).suspend("ig-SPOT");
        cluster.model().pool("ig-SPOT").supply(3);
        assertThat(rig.alarm("j-A").path("targets").toString()).isEqualTo("{\"ig-SPOT\":3,\"ig-BACKUP\":10}");
    }

    @Test
    void growthThatAQuotaBlocksTimesOutAlertsAndLetsTheClusterShrink() {
        ClusterModel model = rig.cluster("j-A", 4, 0).model();
        model.pool("ig-TASK").supply(4);
        model.load(48, Duration.ofMinutes(15));
        rig.after(7).ticks(40);
        assertThat(rig.log)
                .anyMatch(record -> record.path("stuck").asInt() == 1
                        && record.path("severity").asText().equals("WARNING"));
        assertThat(model.pool("ig-TASK").requested()).isZero();
    }

    private Hosted shortFleet(String spotId, String onDemandId) {
        rig.policy(
                "{max: 100, maxOnDemand: 20, orderTimeout: 10m, demand: balanced, pools: [{market: spot}, {market: on-demand}]}");
        rig.settings.put(Audience.WEBHOOK, rig.sandbox.url() + "/webhook");
        Hosted cluster = rig.withRoute()
                .host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool(spotId, Role.TASK, Market.SPOT, 0, 1)
                                .withPool(onDemandId, Role.TASK, Market.ON_DEMAND, 0, 1),
                        100);
        cluster.model().pool(spotId).supply(0);
        return cluster;
    }

    @ParameterizedTest
    @CsvSource({"ig-SPOT,ig-BACKUP", "if-T/spot,if-T/on-demand"})
    void aShortageThatIsHandledGivesNodesInOneTimeoutAndOneBootAndSendsOneMessage(String spotId, String onDemandId) {
        ClusterModel model = shortFleet(spotId, onDemandId).model();
        for (int minute = 1; minute <= 120; minute++) {
            rig.ticks(1);
            assertThat(model.fleetOf(model.pool(spotId)).queued()).isLessThanOrEqualTo(2);
            assertThat(model.pool(onDemandId).running() > 0)
                    .as("minute %d", minute)
                    .isEqualTo(minute > 15);
        }
        assertThat(rig.calls("webhook"))
                .extracting(call -> call.body().path("condition").asText())
                .containsExactly("fallback");
        assertThat(rig.log).noneMatch(record -> record.path("stuck").asInt() > 0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "EC2 provisioning - Insufficient Instance Capacity|due to Insufficient Spot capacity for m5.xlarge in us-east-1a.|if-T/spot",
                "EC2 provisioning - Insufficient Instance Capacity|due to Insufficient On-Demand capacity for m5.xlarge in us-east-1a.|if-T/on-demand",
                "On-Demand Provisioning timeout|in time.|if-T/on-demand",
                "EC2 Spot provisioning - Max Price Below Spot Price|at this price.|if-T/spot",
                "EC2 provisioning - Insufficient Instance Capacity|for now.|if-T/spot"
            })
    void aFleetsShortageIsThatOfOneMarket(String code, String clause, String pool) {
        String text = Json.write(Map.of(
                "eventCode",
                code,
                "message",
                "Instance Fleet if-T could not be resized " + clause
                        + " It has 0 of 6 On-Demand and 2 of 9 Spot units."));
        assertThat(Shortages.of(
                        new Shortages.Notice(Instant.EPOCH, text),
                        List.of(
                                Pool.of("if-T/spot", Role.TASK, Market.SPOT, 9, 2),
                                Pool.of("if-T/on-demand", Role.TASK, Market.ON_DEMAND, 6, 0))))
                .extracting(Shortage::pool)
                .containsExactly(pool);
    }
}
