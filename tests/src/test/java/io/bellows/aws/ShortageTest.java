package io.bellows.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortageTest {
    private static final String POLICY =
            "{min: 10, max: 30, maxOnDemand: 10, orderTimeout: 10m, rules: [{when: {metric: IsIdle, above: 0}, remove: 30}], pools: [{market: spot}, {market: on-demand}]}";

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
        assertThat(List.of(spot.running(), onDemand.requested())).containsExactly(10, 0);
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
}
