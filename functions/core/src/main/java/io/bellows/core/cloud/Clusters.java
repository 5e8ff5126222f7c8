package io.bellows.core.cloud;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.engine.Decision;
import io.bellows.policy.Coded;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cloud's clusters. Reads throw {@link Fault}; a resize reports its fate in the receipt. */
public interface Clusters {
    /** The live clusters that may have opted in. */
    List<ClusterRef> list();

    /** A part of the list, with the marker at which it goes on if there is more. */
    record Page(List<ClusterRef> clusters, @Nullable String next) {}

    /** As much of the list as one tick may ask for, from this marker or from its start. */
    default Page listFrom(@Nullable String marker) {
        return new Page(list(), null);
    }

    /** The live clusters that have this name, or this id of the cloud's. */
    default List<ClusterRef> named(String name) {
        return list().stream()
                .filter(ref -> describe(ref)
                        .filter(cluster ->
                                cluster.name().equals(name) || cluster.id().equals(name))
                        .isPresent())
                .toList();
    }
    /** The newest cluster that has this name, or whose name makes it a run of this job. It may have ended, if the cloud lists those. */
    default Optional<ClusterRef> latestRun(String job) {
        return list().stream()
                .flatMap(ref -> describe(ref).stream())
                .filter(cluster -> cluster.job().equals(job))
                .max(Comparator.comparing(cluster -> requireNonNullElse(cluster.created(), Instant.EPOCH)))
                .map(Description::ref);
    }

    /** A cluster's identity and tags, in one call. Absent if it is gone. */
    Optional<Description> describe(ClusterRef ref);

    /**
     * The pools as they are now. A pass calls this after reading its state, so the sizes are never older than the
     * state.
     */
    Description inspect(Description cluster, Interest interest);

    /** An inspected cluster with its machines, where listing those takes a call of its own. */
    default Description withMachines(Description inspected) {
        return inspected;
    }

    /** A native autoscaler that {@link #inspect} does not show, because asking for it costs a call. */
    Optional<String> rival(Description cluster);

    /** The cluster's native autoscaler. The cloud is asked only if the description shows none. */
    default Optional<String> anyRival(Description cluster) {
        return Optional.ofNullable(cluster.cluster().nativeAutoscaler()).or(() -> rival(cluster));
    }

    Receipt resize(Description cluster, Order order);

    /** Whether reads are so rationed that a description is worth storing, for a tick to judge by. */
    default boolean rationed() {
        return false;
    }

    /**
     * What an inspection should include.
     *
     * @param operation the operation to follow, with the targets that it was given
     */
    record Interest(boolean machines, @Nullable String operation, Map<String, Integer> targets) {
        /** An inspection of the sizes alone. */
        public static final Interest POOLS_ONLY = new Interest(false, null, Map.of());
    }

    /**
     * One call to the cloud.
     *
     * @param id the intent's id, which makes the call idempotent where the cloud allows
     * @param drainTimeout goes with growth too: if someone has just grown the pool further, the same target is a shrink
     * @param orderTimeout how long the cloud should try to deliver new nodes, if Bellows is to say
     */
    record Order(
            String id,
            boolean cancelsDrain,
            Map<String, Integer> targets,
            Duration drainTimeout,
            Map<String, Decision.NodeChoice> nodes,
            @Nullable Duration orderTimeout) {}

    /** What came of a call. */
    record Receipt(
            Status status,
            @Nullable String operation,
            @Nullable Fault fault) {
        /** After an unknown outcome the call may or may not have taken effect. */
        public enum Status implements Coded {
            ACCEPTED,
            BUSY,
            REJECTED,
            UNKNOWN
        }

        public static Receipt accepted(@Nullable String operation) {
            return new Receipt(Status.ACCEPTED, operation, null);
        }

        public static Receipt busy(Fault fault) {
            return new Receipt(Status.BUSY, null, fault);
        }

        public static Receipt failed(Fault fault) {
            Status status = switch (fault.kind()) {
                case THROTTLED -> Status.BUSY;
                case UNAVAILABLE -> Status.UNKNOWN;
                case PERMISSION, REJECTED, POLICY, STATE, INTERNAL -> Status.REJECTED;
            };
            return new Receipt(status, null, fault);
        }
    }
}
