package io.bellows.gcp;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.dataproc.v1.Cluster;
import com.google.cloud.dataproc.v1.ClusterConfig;
import com.google.cloud.dataproc.v1.ClusterStatus;
import com.google.cloud.dataproc.v1.DiskConfig;
import com.google.cloud.dataproc.v1.InstanceGroupConfig;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster.Operation;
import io.bellows.engine.Cluster.State;
import io.bellows.engine.ClusterBuilder;
import io.bellows.engine.Pool;
import io.bellows.engine.PoolBuilder;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates a Dataproc cluster, with all its special kinds, into the engine's terms. */
final class DataprocDescriptions {
    static final String PRIMARY = "primary";
    static final String SECONDARY = "secondary";

    private static final Pattern IMAGE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})(?:\\.(\\d{1,4}))?.*");

    private final Cluster cluster;
    private final ClusterConfig config;
    private final Map<String, Long> raw = new HashMap<>();

    /** Without the prefix that names their file, such as "yarn:". */
    private final Map<String, String> properties = new HashMap<>();

    private DataprocDescriptions(Cluster cluster) {
        this.cluster = cluster;
        this.config = cluster.getConfig();
        config.getSoftwareConfig()
                .getPropertiesMap()
                .forEach((key, value) -> properties.put(key.substring(key.indexOf(':') + 1), value));
        if (cluster.getStatus().getSubstate() != ClusterStatus.Substate.STALE_STATUS) {
            raw.putAll(cluster.getMetrics().getYarnMetricsMap());
            raw.putAll(cluster.getMetrics().getHdfsMetricsMap());
        }
    }

    /** While our operation runs, its targets stand for the requested sizes, whichever count the API shows meanwhile. */
    static Description describe(
            ClusterRef ref,
            Cluster cluster,
            @Nullable Operation operation,
            Map<String, Integer> targets,
            List<String> notes) {
        return new DataprocDescriptions(cluster)
                .describe(ref, operation, operation != null && !operation.done() ? targets : Map.of(), notes);
    }

    private Description describe(
            ClusterRef ref, @Nullable Operation operation, Map<String, Integer> targets, List<String> notes) {
        String domain = "." + lastPart(config.getGceClusterConfig().getZoneUri()) + ".c." + ref.project() + ".internal";
        Map<String, Description.Machine> machines = new TreeMap<>();
        Map<String, Description.Hardware> hardware = new TreeMap<>();
        Map.of(PRIMARY, config.getWorkerConfig(), SECONDARY, config.getSecondaryWorkerConfig())
                .forEach((id, group) -> {
                    group.getInstanceNamesList()
                            .forEach(name ->
                                    machines.put(name, new Description.Machine(name, id, 1, List.of(name + domain))));
                    hardware.put(id, hardware(group.getDiskConfig()));
                });

        // The gateway comes first, since it needs no route into the cluster's network.
        Optional<String> gateway =
                Optional.ofNullable(config.getEndpointConfig().getHttpPortsMap().get("YARN ResourceManager"));
        properties.compute(Property.GATEWAY, (key, stated) -> gateway.orElse(null));
        List<String> masters = Stream.concat(
                        gateway.stream(),
                        config.getMasterConfig().getInstanceNamesList().stream()
                                .flatMap(name -> Property.resourceManagers(properties, name + domain).stream()))
                .toList();
        Stream<String> components =
                config.getSoftwareConfig().getOptionalComponentsList().stream().map(Enum::name);
        io.bellows.engine.Cluster condition = repair(ref)
                .map(how -> condition(operation).inState(State.UNAVAILABLE, how, true))
                .orElseGet(() -> condition(operation));
        return Description.of(ref, ref.name(), cluster.getLabelsMap(), condition, pools(targets))
                .withFigures(DataprocFigures.ofCluster(raw))
                .withProperties(properties)
                .withResourceManagers(masters)
                .withMachines(machines)
                .withHardware(hardware)
                .withNotes(notes)
                .withCreated(created())
                .running(Stream.concat(Stream.of("hadoop"), components).toList());
    }

    /** The first of its states began then. */
    private @Nullable Instant created() {
        return Stream.concat(cluster.getStatusHistoryList().stream(), Stream.of(cluster.getStatus()))
                .filter(ClusterStatus::hasStateStartTime)
                .map(status -> Instant.ofEpochSecond(status.getStateStartTime().getSeconds()))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** What a person must do, if the cluster is in a state that it will not leave by itself. */
    private Optional<String> repair(ClusterRef ref) {
        ClusterStatus.State state = cluster.getStatus().getState();
        if (state == ClusterStatus.State.ERROR_DUE_TO_UPDATE) {
            return Optional.of("the cluster is " + state + "; repair it with: curl -X POST"
                    + " -H \"Authorization: Bearer $(gcloud auth print-access-token)\" -H 'Content-Type: application/json'"
                    + " -d '{\"cluster\": {\"clusterRepairAction\": \"REPAIR_ERROR_DUE_TO_UPDATE_CLUSTER\"}}'"
                    + " https://dataproc.googleapis.com/v1/projects/" + ref.project() + "/regions/" + ref.region()
                    + "/clusters/" + ref.name() + ":repair");
        }
        return state == ClusterStatus.State.ERROR
                ? Optional.of(
                        "the cluster is " + state + ", which no call can repair; find the cause with: gcloud dataproc"
                                + " clusters diagnose " + ref.name() + " --project " + ref.project() + " --region "
                                + ref.region()
                                + ", and then create it again")
                : Optional.empty();
    }

    private static Description.Hardware hardware(DiskConfig disk) {
        String volume = "1 × " + disk.getBootDiskSizeGb() + " GB " + disk.getBootDiskType();
        return new Description.Hardware(null, disk.getBootDiskSizeGb() == 0 ? List.of() : List.of(volume), Map.of());
    }

    private io.bellows.engine.Cluster condition(@Nullable Operation operation) {
        ClusterStatus status = cluster.getStatus();
        Optional<String> unavailable = unavailable();
        boolean updating = status.getState() != ClusterStatus.State.RUNNING || (operation != null && !operation.done());
        State state = updating ? State.UPDATING : State.RUNNING;
        String policy = config.getAutoscalingConfig().getPolicyUri();
        return ClusterBuilder.builder()
                .cloud(Cloud.DATAPROC)
                .id(cluster.getClusterUuid())
                .state(unavailable.isPresent() ? State.UNAVAILABLE : state)
                .canCancelDrain(status.getState() != ClusterStatus.State.REPAIRING && canCancelDrain())
                .detail(unavailable.orElse(updating ? "an update is running" : null))
                .doubt(
                        status.getSubstate() == ClusterStatus.Substate.UNSPECIFIED
                                ? null
                                : "Dataproc marks the cluster " + status.getSubstate()
                                        + ", so its figures may be stale")
                .nativeAutoscaler(policy.isEmpty() ? null : "The autoscaling policy " + lastPart(policy))
                .operation(operation)
                .build()
                .withDrainWaitsFor(Drains.onDataproc(properties, flexible()));
    }

    private boolean flexible() {
        return "primary-worker".equals(properties.get("efm.spark.shuffle"));
    }

    private List<Pool> pools(Map<String, Integer> targets) {
        boolean flexible = flexible();
        List<Pool> pools = new ArrayList<>();
        if (config.getClusterType() != ClusterConfig.ClusterType.ZERO_SCALE) {
            long replication = Property.positive(properties, Property.REPLICATION)
                    .map(Integer::longValue)
                    .orElse(raw.getOrDefault("dfs-blocks-default-replication-factor", 0L));
            List<Pool.Trait> traits = flexible ? List.of(Pool.Trait.FIXED) : List.of();
            pools.add(pool(PRIMARY, config.getWorkerConfig(), targets, (int) Math.max(2, replication), traits));
        }
        List<Pool.Trait> traits = flexible ? List.of(Pool.Trait.IMMEDIATE_REMOVAL) : List.of();
        pools.add(pool(SECONDARY, config.getSecondaryWorkerConfig(), targets, null, traits));
        return pools;
    }

    private Optional<String> unavailable() {
        if (cluster.hasVirtualClusterConfig()) {
            return Optional.of("the cluster runs on GKE, whose own autoscaler sizes it");
        }
        boolean noWorkers = config.getClusterType() != ClusterConfig.ClusterType.ZERO_SCALE
                && "true".equals(properties.get("dataproc.allow.zero.workers"))
                && config.getWorkerConfig().getNumInstances() == 0;
        if (config.getClusterType() == ClusterConfig.ClusterType.SINGLE_NODE || noWorkers) {
            return Optional.of("a single-node cluster cannot be resized");
        }
        ClusterStatus.State state = cluster.getStatus().getState();
        return Set.of(ClusterStatus.State.RUNNING, ClusterStatus.State.UPDATING, ClusterStatus.State.REPAIRING)
                        .contains(state)
                ? Optional.empty()
                : Optional.of("the cluster is " + state + ", and only a RUNNING one can be resized");
    }

    /** From images 2.0.57 and 2.1.5. */
    private boolean canCancelDrain() {
        Matcher image = IMAGE.matcher(config.getSoftwareConfig().getImageVersion());
        if (!image.matches()) {
            return false;
        }
        int line = Integer.parseInt(image.group(1)) * 1000 + Integer.parseInt(image.group(2));
        int patch = Integer.parseInt(requireNonNullElse(image.group(3), "0"));
        return line > 2001 || (line == 2001 && patch >= 5) || (line == 2000 && patch >= 57);
    }

    private Pool pool(
            String id,
            InstanceGroupConfig group,
            Map<String, Integer> targets,
            @Nullable Integer floor,
            List<Pool.Trait> traits) {
        boolean primary = id.equals(PRIMARY);
        List<String> types = types(group).isEmpty() ? types(config.getWorkerConfig()) : types(group);
        // Where the workers are alike, the totals give the true size. The property can be far off on flexible VMs.
        // Where they are not, it describes the primary workers, and the engine estimates the others from their type.
        List<String> primaryTypes = types(config.getWorkerConfig());
        List<String> secondaryTypes = types(config.getSecondaryWorkerConfig());
        boolean alike = primaryTypes.isEmpty()
                || secondaryTypes.isEmpty()
                || Set.copyOf(primaryTypes).equals(Set.copyOf(secondaryTypes));
        boolean measurable = alike
                && raw.getOrDefault("yarn-nodes-active", 0L) > 0
                && raw.getOrDefault("yarn-nodes-decommissioning", 0L) == 0;
        BiFunction<String, String, Optional<Integer>> size = (total, property) -> Optional.ofNullable(raw.get(total))
                .filter(unused -> measurable)
                .map(sum -> (int) (sum / raw.getOrDefault("yarn-nodes-active", 1L)))
                .filter(each -> each > 0)
                .or(() ->
                        Property.positive(properties, property).filter(unused -> alike || types.equals(primaryTypes)));
        return PoolBuilder.builder()
                .id(id)
                .role(primary ? Role.CORE : Role.TASK)
                .market(
                        primary || group.getPreemptibility() == InstanceGroupConfig.Preemptibility.NON_PREEMPTIBLE
                                ? Market.ON_DEMAND
                                : Market.SPOT)
                .requested(targets.getOrDefault(id, group.getNumInstances()))
                .running(running(group, primary))
                .nodeMemoryMb(
                        size.apply("yarn-memory-mb-total", Property.NODE_MEMORY).orElse(null))
                .nodeVcores(
                        size.apply("yarn-vcores-total", Property.NODE_VCORES).orElse(null))
                .floor(floor)
                .instanceTypes(types)
                .traits(traits)
                .floorIsStated(floor != null)
                .build();
    }

    /** The listed machines; or, where none is listed, what YARN has beyond the primary workers. */
    private int running(InstanceGroupConfig group, boolean primary) {
        Long active = raw.get("yarn-nodes-active");
        if (group.getInstanceNamesCount() > 0) {
            return group.getInstanceNamesCount();
        }
        if (primary || active == null) {
            return group.getNumInstances();
        }
        long secondary = Math.min(
                group.getNumInstances(), active - config.getWorkerConfig().getNumInstances());
        return (int) (Math.max(0, secondary) + raw.getOrDefault("yarn-nodes-decommissioning", 0L));
    }

    private static List<String> types(InstanceGroupConfig group) {
        return Stream.concat(
                        Stream.of(lastPart(group.getMachineTypeUri())),
                        group.getInstanceFlexibilityPolicy().getInstanceSelectionListList().stream()
                                .flatMap(choice -> choice.getMachineTypesList().stream()))
                .filter(type -> !type.isEmpty())
                .distinct()
                .toList();
    }

    private static String lastPart(String uri) {
        return uri.substring(uri.lastIndexOf('/') + 1);
    }
}
