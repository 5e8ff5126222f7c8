package io.bellows.aws;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.metrics.InstanceTypes;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.emr.model.Configuration;
import software.amazon.awssdk.services.emr.model.EbsBlockDevice;
import software.amazon.awssdk.services.emr.model.MarketType;

/** Gathers a cluster's pools, with what groups and fleets have in common. */
final class EmrPools {
    final Description found;
    private final List<Pool> pools = new ArrayList<>();
    private final Map<String, Description.Hardware> hardware = new TreeMap<>();

    private final Map<String, String> properties;
    private final boolean withEnded;
    private Cluster cluster;

    /** One instance type of a group or a fleet. */
    record Shape(
            String type,
            int weight,
            @Nullable String bid,
            List<EbsBlockDevice> volumes,
            List<Configuration> configurations) {}

    EmrPools(Description found, boolean withEnded) {
        this.withEnded = withEnded;
        this.found = found;
        this.cluster = found.cluster();
        this.properties = new HashMap<>(found.properties());
    }

    static Map<String, String> properties(Map<String, String> inherited, List<Configuration> configurations) {
        Map<String, String> properties = new HashMap<>(inherited);
        configurations.forEach(configuration -> properties.putAll(configuration.properties()));
        return properties;
    }

    static Market market(@Nullable MarketType market) {
        return market == MarketType.SPOT ? Market.SPOT : Market.ON_DEMAND;
    }

    static Role role(String type) {
        return switch (type) {
            case "CORE" -> Role.CORE;
            case "TASK" -> Role.TASK;
            default -> Role.MASTER;
        };
    }

    /**
     * Unless the configuration states the replication factor, it is the one that EMR gives a new cluster of this many
     * core nodes.
     */
    int replication(int coreNodes, List<Shape> shapes) {
        return statedReplication(shapes).orElse(coreNodes < 4 ? 1 : coreNodes < 10 ? 2 : 3);
    }

    /** On a running cluster, a setting can be changed only for a group or a fleet. */
    private Optional<Integer> statedReplication(List<Shape> shapes) {
        List<Configuration> own = shapes.stream()
                .flatMap(shape -> shape.configurations().stream())
                .toList();
        return Property.positive(properties(found.properties(), own), Property.REPLICATION);
    }

    void add(Pool sizes, @Nullable String state, int floor, List<Shape> shapes, Pool.Trait trait) {
        List<Pool.Trait> traits = new ArrayList<>(List.of(trait));
        if (properties.containsKey(Property.SCALE_DOWN)) {
            traits.add(Pool.Trait.NO_DRAIN);
        }
        switch (String.valueOf(state)) {
            case "TERMINATING", "TERMINATED", "SHUTTING_DOWN", "ENDED" -> {
                if (!withEnded) {
                    return;
                }
            }
            case "RESIZING" -> traits.add(Pool.Trait.RESIZING);
            case "SUSPENDED", "ARRESTED" -> traits.add(Pool.Trait.SUSPENDED);
            case "RECONFIGURING" -> updating(sizes.id() + " is being reconfigured");
            default -> {}
        }
        if (sizes.role() == Role.MASTER) {
            // The ResourceManager runs there, and a running cluster is reconfigured a group or a fleet at a time.
            shapes.forEach(shape -> properties.putAll(properties(Map.of(), shape.configurations())));
            cluster = Drains.onEmr(cluster, properties);
        }
        int weight = shapes.stream().mapToInt(Shape::weight).max().orElse(1);
        Function<String, Optional<Integer>> stated = key -> perUnit(
                shapes, shape -> Property.positive(properties(found.properties(), shape.configurations()), key));
        Optional<Integer> vcpus =
                perUnit(shapes, shape -> InstanceTypes.machine(shape.type()).map(machine -> (int) machine.vcores()));
        pools.add(sizes.with()
                .nodeMemoryMb(stated.apply(Property.NODE_MEMORY).orElse(null))
                .nodeVcores(stated.apply(Property.NODE_VCORES).orElse(null))
                .floor(sizes.role() == Role.CORE ? floor : null)
                .weight(weight > 1 ? weight : null)
                .vcpus(vcpus.orElse(null))
                .instanceTypes(shapes.stream().map(Shape::type).toList())
                .traits(traits)
                .floorIsStated(
                        sizes.role() == Role.CORE && statedReplication(shapes).isPresent())
                .build());

        hardware.put(sizes.id(), hardware(sizes.market(), shapes));
    }

    private void updating(String why) {
        if (cluster.state() == Cluster.State.RUNNING) {
            cluster = cluster.inState(Cluster.State.UPDATING, why, false);
        }
    }

    private static Description.Hardware hardware(Market market, List<Shape> shapes) {
        String bids = shapes.stream()
                .map(shape -> requireNonNullElse(shape.bid(), "100%"))
                .distinct()
                .collect(joining(", "));
        List<String> volumes = shapes.stream()
                .flatMap(shape -> volumes(shape.volumes()))
                .distinct()
                .toList();
        return new Description.Hardware(
                market == Market.SPOT ? bids : null,
                volumes,
                shapes.stream()
                        .filter(shape -> shape.weight() > 1)
                        .collect(Collectors.toMap(Shape::type, Shape::weight, Math::max, TreeMap::new)));
    }

    /** The least that one unit gives, if every shape's figure is known. */
    private static Optional<Integer> perUnit(List<Shape> shapes, Function<Shape, Optional<Integer>> figure) {
        return shapes.stream()
                .map(shape -> figure.apply(shape).orElse(0) / shape.weight())
                .min(Comparator.naturalOrder())
                .filter(least -> least > 0);
    }

    private static Stream<String> volumes(List<EbsBlockDevice> devices) {
        return devices.stream()
                .map(EbsBlockDevice::volumeSpecification)
                .filter(Objects::nonNull)
                .map(volume -> volume.sizeInGB() + " GB " + volume.volumeType()
                        + (volume.iops() == null ? "" : " " + volume.iops() + " IOPS")
                        + (volume.throughput() == null ? "" : " " + volume.throughput() + " MiB/s"))
                .collect(Collectors.groupingBy(volume -> volume, LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(kind -> kind.getValue() + " × " + kind.getKey());
    }

    void scaledBy(String autoscaler) {
        cluster = cluster.withNativeAutoscaler(autoscaler);
    }

    void hasNodeLists(String groupId) {
        properties.merge(Property.GROUPS_WITH_NODE_LISTS, groupId, (others, id) -> others + "," + id);
    }

    Description description() {
        return found.withCluster(cluster)
                .withPools(pools)
                .withProperties(properties)
                .withHardware(hardware);
    }
}
