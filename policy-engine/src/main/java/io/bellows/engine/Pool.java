package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import io.bellows.policy.Coded;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Anything with a size: an instance group, one market of a fleet, or Dataproc's primary or secondary workers. In a
 * fleet, sizes are weighted units, and the node's memory and vcores are those of one unit.
 *
 * @param floor the size below which the cloud or HDFS would not let it go
 * @param weight the units of the pool's largest instance
 * @param vcpus the virtual CPUs of one unit, where they differ from what YARN offers
 * @param floorIsStated whether the floor follows from the cluster's configuration. Otherwise it is an estimate, and the
 *     highest that was seen stands
 */
@RecordBuilder
public record Pool(
        @JsonProperty(required = true) String id,
        @JsonProperty(required = true) Role role,
        Market market,
        @JsonProperty(required = true) int requested,
        @JsonProperty(required = true) int running,
        @Nullable Integer nodeMemoryMb,
        @Nullable Integer nodeVcores,
        @Nullable String name,
        @Nullable Integer floor,
        @Nullable Integer weight,
        @Nullable Integer vcpus,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> instanceTypes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Trait> traits,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean floorIsStated)
        implements PoolBuilder.With {
    /** What the cloud says of a pool, or allows for it. */
    public enum Trait implements Coded {
        /** The cloud is still working on a resize. */
        RESIZING,
        /** The cloud has given up launching nodes. */
        SUSPENDED,
        /** A shrink can name the nodes to remove and to keep. */
        CHOOSES_NODES,
        /** A shrink takes no timeout; YARN's own applies. */
        UNTIMED_DRAIN,
        /** A shrink must have a timeout of zero. */
        IMMEDIATE_REMOVAL,
        /** A node that is removed goes without waiting for its tasks, whatever timeout is sent. */
        NO_DRAIN,
        /** The pool must not be resized. */
        FIXED
    }

    private static final int LARGEST = 1_000_000;

    public Pool {
        Checks.present(id, "id");
        Checks.present(role, "role");
        Checks.that(
                requested >= 0 && running >= 0 && requested <= LARGEST && running <= LARGEST,
                "requested and running must be from 0 to " + LARGEST);
        Checks.that(
                positive(nodeMemoryMb) && positive(nodeVcores) && positive(weight) && positive(vcpus),
                "node sizes and weights must be above zero");
        market = requireNonNullElse(market, Market.ON_DEMAND);
        instanceTypes = Checks.list(instanceTypes);
        traits = Checks.list(traits);
    }

    private static boolean positive(@Nullable Integer value) {
        return value == null || value > 0;
    }

    public static Pool of(String id, Role role, Market market, int requested, int running) {
        return PoolBuilder.builder()
                .id(id)
                .role(role)
                .market(market)
                .requested(requested)
                .running(running)
                .build();
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public boolean booting() {
        return requested - running >= (has(Trait.RESIZING) || running == 0 ? 1 : largestInstance());
    }

    /** A fleet fills its target with whole instances, so it may rest above it. */
    public boolean draining() {
        return running - requested
                > (has(Trait.RESIZING) || largestInstance() == 1 || requested == 0 ? 0 : largestInstance());
    }

    /** The units that have booted and are not draining. */
    public int inService() {
        return Math.min(requested, running);
    }

    /** Why a shrink of this pool does not get the timeout that was asked for, if it does not. */
    public Optional<String> drainCaveat() {
        if (has(Trait.NO_DRAIN)) {
            return Optional.of("With TERMINATE_AT_INSTANCE_HOUR, EMR does not wait for a node's tasks");
        }
        if (has(Trait.IMMEDIATE_REMOVAL)) {
            return Optional.of(
                    "Enhanced Flexibility Mode keeps shuffle data on primary workers and demands a timeout of zero");
        }
        return has(Trait.UNTIMED_DRAIN)
                ? Optional.of(
                        "Instance fleets take no timeout; the cluster's own YARN graceful decommission timeout applies")
                : Optional.empty();
    }

    /** Whether a node that is removed loses its running work at once. */
    public boolean hasNoDrain() {
        return has(Trait.IMMEDIATE_REMOVAL) || has(Trait.NO_DRAIN);
    }

    /** The units that its heaviest instance counts for. */
    public int largestInstance() {
        return requireNonNullElse(weight, 1);
    }

    /** The id of its instance group, or of the fleet of which it is one market. */
    public String group() {
        return inFleet() ? id.substring(0, id.indexOf('/')) : id;
    }

    /** Whether it is one market of an instance fleet, whose sizes are weighted units. */
    public boolean inFleet() {
        return id.contains("/");
    }

    /** A size of this pool for people, such as "6 units (3 instances)". */
    public String inWords(int size) {
        int instances = (size + largestInstance() - 1) / largestInstance();
        return !inFleet() || size == 0
                ? String.valueOf(size)
                : size
                        + (size == 1 ? " unit (" : " units (")
                        + (instanceTypes.size() > 1 && largestInstance() > 1 ? "at least " : "")
                        + instances
                        + (instances == 1 ? " instance)" : " instances)");
    }
}
