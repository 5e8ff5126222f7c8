package io.bellows.core.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.core.cloud.Description;
import io.bellows.core.sources.Contact;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.Shortage;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Source;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What passes have learnt about a cluster that is dear to ask for again, or that the cloud says only once.
 *
 * @param machines those of the last listing that YARN has had ever since, by host name
 * @param onDemandPools the pools that were on-demand when they last had nodes
 * @param fetched the five-minute metrics as they were last read
 * @param contacts which of the cluster's own services have answered, by their codes
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@RecordBuilder
public record Learnt(
        Map<String, Description.Machine> machines,
        List<String> resourceManagers,
        List<String> onDemandPools,
        List<Shortage> shortages,
        @Nullable FetchedMetrics fetched,
        Map<String, Contact> contacts)
        implements LearntBuilder.With {
    public static final Learnt NOTHING = new Learnt(Map.of(), List.of(), List.of(), List.of(), null, Map.of());

    /** After this long a shortage may be over, and the full size is asked for again. */
    private static final Duration SHORTAGE_LASTS = Duration.ofMinutes(15);

    public Learnt {
        resourceManagers = Checks.list(resourceManagers);
        onDemandPools = Checks.list(onDemandPools);
        shortages = Checks.list(shortages);
        contacts = Checks.map(contacts);
    }

    /** Whether Bellows relies on any of the cluster's own services, and so needs to know its machines. */
    public boolean readsCluster(Policy policy) {
        return Arrays.stream(Source.values())
                .anyMatch(source ->
                        contacts.getOrDefault(source.code(), Contact.NONE).expected(policy.use(source)));
    }

    /** Gives an adapter the machines that it need not list again. */
    public Description withKnownMachines(Description found) {
        return resourceManagers.isEmpty() && machines.isEmpty()
                ? found
                : found.withResourceManagers(resourceManagers).withMachines(machines);
    }

    /** Dataproc says nothing of its secondary workers while there are none, and they then read as spot. */
    public List<Pool> withKnownMarkets(List<Pool> pools) {
        return pools.stream()
                .map(pool -> pool.market() == Market.SPOT && onDemandPools.contains(pool.id())
                        ? pool.withMarket(Market.ON_DEMAND)
                        : pool)
                .toList();
    }

    public List<Shortage> shortagesAt(Instant now) {
        return shortages.stream()
                .filter(shortage -> now.isBefore(shortage.time().plus(SHORTAGE_LASTS)))
                .toList();
    }

    /** A pool's newer shortage takes the place of its older one. */
    public Learnt plus(List<Shortage> reported) {
        Map<String, Shortage> byPool = new TreeMap<>();
        Stream.concat(shortages.stream(), reported.stream()).forEach(shortage -> byPool.put(shortage.pool(), shortage));
        return withShortages(List.copyOf(byPool.values()));
    }

    /**
     * After a look at the cluster. A machine that no source has in good health is forgotten, which has its pool
     * listed again. Machines are worth keeping only where listing them is rationed.
     */
    public Learnt after(Description cluster, Snapshot seen, boolean rationed, @Nullable FetchedMetrics newFetched) {
        Map<String, Description.Machine> still = new TreeMap<>(rationed ? cluster.machines() : Map.of());
        if (seen.nodes() != null || seen.trino() != null) {
            Set<String> healthy = Stream.concat(
                            seen.eachNode().filter(node -> !node.sick()).map(YarnNode::id),
                            Stream.ofNullable(seen.trino())
                                    .flatMap(trino -> trino.workers().stream())
                                    .filter(worker -> worker.state() != TrinoLoad.State.STOPPED)
                                    .map(TrinoLoad.Worker::id))
                    .collect(Collectors.toSet());
            still.values()
                    .removeIf(machine -> !healthy.contains(machine.id())
                            || (seen.trino() != null && machine.addresses().isEmpty()));
        }
        return new Learnt(
                still,
                still.isEmpty() ? List.of() : cluster.resourceManagers(),
                seen.pools().stream()
                        .filter(pool -> pool.role() == Role.TASK && pool.market() == Market.ON_DEMAND)
                        .map(Pool::id)
                        .toList(),
                shortagesAt(seen.time()),
                newFetched,
                contacts);
    }
}
