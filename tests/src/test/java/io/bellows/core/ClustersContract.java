package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.engine.Pool;
import io.bellows.policy.Role;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

interface ClustersContract {
    Clusters clusters();

    /** Tagged with the policy "test", with two core nodes and three task nodes. */
    ClusterRef fullCluster();

    private Description inspect(ClusterRef ref) {
        return clusters().inspect(clusters().describe(ref).orElseThrow(), Clusters.Interest.POOLS_ONLY);
    }

    @Test
    default void listsAndDescribesAClusterAndKnowsOfNoOther() {
        ClusterRef ref = fullCluster();
        assertThat(clusters().list()).contains(ref);
        assertThat(inspect(ref).policyName()).contains("test");
        assertThat(inspect(ref).pools())
                .filteredOn(pool -> pool.role() != Role.MASTER && pool.requested() > 0)
                .extracting(pool -> pool.role() + " " + pool.running())
                .containsExactlyInAnyOrder("CORE 2", "TASK 3");
        assertThat(clusters().describe(new ClusterRef(ref.cloud(), ref.project(), ref.region(), "j-none")))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7})
    default void aTargetIsAbsoluteAndSendingItTwiceChangesNothingMore(int target) {
        Description cluster = inspect(fullCluster());
        String pool = cluster.pools().stream()
                .filter(candidate -> candidate.requested() == 3)
                .findFirst()
                .orElseThrow()
                .id();
        Clusters.Order order =
                new Clusters.Order("same-id", false, Map.of(pool, target), Duration.ofHours(1), Map.of(), null);
        IntStream.range(0, 2)
                .forEach(again -> assertThat(clusters().resize(cluster, order).status())
                        .isEqualTo(Clusters.Receipt.Status.ACCEPTED));
        assertThat(inspect(cluster.ref()).pools())
                .extracting(Pool::requested)
                .isEqualTo(cluster.pools().stream()
                        .map(each -> each.id().equals(pool) ? target : each.requested())
                        .toList());
    }
}
