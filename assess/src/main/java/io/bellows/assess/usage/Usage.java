package io.bellows.assess.usage;

import io.bellows.core.cloud.Description;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The history of a cluster, or of the clusters that a scheduler started under one name.
 *
 * @param notes what a reader of the figures must know about how they were read
 */
public record Usage(String name, Cloud cloud, List<Life> lives, List<String> notes) {
    /** What a machine's price depends on. The type is empty where it is not known. */
    public record Kind(String type, Market market) {}

    /** One machine, from its order to its end. */
    public record Machine(Kind kind, Role role, Instant from, Instant to) {}

    /**
     * One cluster.
     *
     * @param shape its pools and its drain, if the cloud still has them
     * @param machines empty unless the cloud has the record of them all
     */
    public record Life(
            String id, boolean ended, LoadHistory readings, Optional<Description> shape, List<Machine> machines) {
        public Instant created() {
            return shape.map(Description::created).orElse(Instant.EPOCH);
        }

        public Stream<Pool> pools(Role role) {
            return shape.stream().flatMap(cluster -> cluster.pools().stream()).filter(pool -> pool.role() == role);
        }

        /** The kind of the largest pool of this role, or else of any worker. */
        public Kind kind(Role role) {
            return pools(role)
                    .max(Comparator.comparingInt(Pool::running))
                    .or(() -> pools(Role.CORE).findFirst())
                    .map(pool ->
                            new Kind(pool.instanceTypes().stream().findFirst().orElse(""), pool.market()))
                    .orElse(new Kind("", role == Role.CORE ? Market.ON_DEMAND : Market.SPOT));
        }
    }

    /** Every kind of machine that needs a price. */
    public Set<Kind> kinds() {
        return lives.stream()
                .filter(life -> !life.readings().isEmpty())
                .flatMap(life -> Stream.concat(
                        Stream.of(life.kind(Role.CORE), life.kind(Role.TASK)),
                        life.machines().stream().map(Machine::kind)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
