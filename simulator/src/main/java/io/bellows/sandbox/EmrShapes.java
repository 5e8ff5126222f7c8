package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.cloud.Drains;
import io.bellows.core.json.Json;
import io.bellows.engine.Cluster;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model's cluster, pools and workers, as EMR's API describes them. */
final class EmrShapes {
    private EmrShapes() {}

    static ObjectNode summary(Hosted cluster) {
        ObjectNode summary =
                withState(Json.object().put("Id", cluster.model.id()).put("Name", cluster.name), cluster.state);
        return lived(
                summary,
                cluster.created.equals(Instant.EPOCH) ? cluster.model.start() : cluster.created,
                cluster.ended() ? cluster.pastUntil : null);
    }

    private static ObjectNode lived(ObjectNode thing, Instant from, @Nullable Instant to) {
        if (!from.equals(Instant.EPOCH)) {
            thing.withObject("/Status/Timeline")
                    .put("CreationDateTime", from.getEpochSecond())
                    .put("EndDateTime", to == null ? null : to.getEpochSecond());
        }
        return thing;
    }

    /** Every instance that the cluster has had. Those of its past belong to its last pool. */
    static Stream<ObjectNode> allInstances(Hosted cluster) {
        WorkerPool last = cluster.model.pools().get(cluster.model.pools().size() - 1);
        return Stream.concat(
                cluster.model.pools().stream()
                        .flatMap(pool -> pool.joined().stream()
                                .map(worker -> lived(
                                        instance(cluster, pool, worker),
                                        pool.role() == Role.CORE ? cluster.created : cluster.pastUntil,
                                        cluster.ended() ? cluster.pastUntil : null))),
                cluster.past().machines().stream().map(machine -> lived(instance(last), machine.from(), machine.to())));
    }

    static ObjectNode describe(Hosted cluster) {
        ObjectNode description = summary(cluster)
                .put("ReleaseLabel", cluster.release)
                .put("InstanceCollectionType", cluster.usesFleets() ? "INSTANCE_FLEET" : "INSTANCE_GROUP");
        description.put("ScaleDownBehavior", cluster.scaleDown);
        ArrayNode applications = description.putArray("Applications");
        cluster.applications.forEach(name -> applications.addObject().put("Name", name));
        ArrayNode tags = description.putArray("Tags");
        cluster.model
                .tags()
                .forEach((key, value) -> tags.addObject().put("Key", key).put("Value", value));
        Map<String, String> properties = new TreeMap<>(cluster.properties);
        if (cluster.model.profile().drainWaitsFor() != Cluster.DrainWaitsFor.CONTAINERS) {
            properties.put(Drains.WAIT_FOR_APPLICATIONS, "true");
        }
        description
                .putArray("Configurations")
                .addObject()
                .put("Classification", "yarn-site")
                .set("Properties", Json.MAPPER.valueToTree(properties));
        return description;
    }

    static Stream<ObjectNode> groups(Hosted cluster) {
        ObjectNode master = (ObjectNode) Json.parse("""
                {"Id": "ig-MASTER", "InstanceGroupType": "MASTER", "Market": "ON_DEMAND", "InstanceType": "m5.xlarge",
                 "RequestedInstanceCount": 1, "RunningInstanceCount": 1, "Status": {"State": "RUNNING"}}""");
        return Stream.concat(Stream.of(master), cluster.model.pools().stream().map(pool -> group(cluster, pool)));
    }

    static Stream<ObjectNode> fleets(Hosted cluster) {
        return cluster.fleets().entrySet().stream().map(fleet -> fleet(cluster, fleet.getKey(), fleet.getValue()));
    }

    private static ObjectNode group(Hosted cluster, WorkerPool pool) {
        ObjectNode group = Json.object()
                .put("Id", pool.id())
                .put("Name", pool.id().replace("ig-", "").toLowerCase(Locale.ROOT))
                .put("InstanceGroupType", pool.role().name())
                .put("Market", pool.market().name())
                .put("RequestedInstanceCount", pool.requested())
                .put("RunningInstanceCount", pool.running());
        Optional.ofNullable(cluster.resizeSettings.get(pool.id())).ifPresent(kept -> group.set("ShrinkPolicy", kept));
        if (pool.market() == Market.SPOT) {
            group.put("BidPrice", "0.25");
        }
        if (pool.role() == Role.TASK && cluster.nativePolicy != null && cluster.nativePolicy.has("Rules")) {
            group.set("AutoScalingPolicy", withState(cluster.nativePolicy.deepCopy(), "ATTACHED"));
        }
        return withState(hardware(group, pool), state(cluster, List.of(pool)));
    }

    private static ObjectNode fleet(Hosted cluster, String id, List<WorkerPool> markets) {
        ObjectNode fleet = Json.object()
                .put("Id", id)
                .put("InstanceFleetType", markets.get(0).role().name());
        if (cluster.resizeSettings.containsKey(id)) {
            JsonNode kept = cluster.resizeSettings.get(id).deepCopy();
            // EMR describes a strategy in another spelling than it takes.
            for (JsonNode market : kept.findParents("AllocationStrategy")) {
                String taken = market.path("AllocationStrategy").asText();
                ((ObjectNode) market)
                        .put(
                                "AllocationStrategy",
                                taken.toUpperCase(Locale.ROOT).replace('-', '_'));
            }
            fleet.set("ResizeSpecifications", kept);
        }
        markets.forEach(pool -> fleet.put(
                        "Target" + capacity(pool.market()),
                        cluster.model.fleetOf(pool).target(pool))
                .put("Provisioned" + capacity(pool.market()), pool.running()));
        hardware(
                fleet.putArray("InstanceTypeSpecifications")
                        .addObject()
                        .put("WeightedCapacity", markets.get(0).weight())
                        .put("BidPriceAsPercentageOfOnDemandPrice", 100),
                markets.get(0));
        return withState(fleet, state(cluster, markets));
    }

    static ObjectNode instance(Hosted cluster, WorkerPool pool, Worker worker) {
        return instance(pool)
                .put("PrivateIpAddress", cluster.onLoopback ? Hosted.loopbackAddress(worker) : null)
                .put("Ec2InstanceId", worker.id())
                .put("PrivateDnsName", worker.host() + ".ec2.internal");
    }

    private static ObjectNode instance(WorkerPool pool) {
        return Json.object()
                .put("Market", pool.market().name())
                .put("InstanceType", instanceType(pool))
                .put(pool.inFleet() ? "InstanceFleetId" : "InstanceGroupId", pool.group());
    }

    static String capacity(Market market) {
        return market == Market.SPOT ? "SpotCapacity" : "OnDemandCapacity";
    }

    private static ObjectNode withState(ObjectNode thing, String state) {
        return thing.set("Status", Json.object().put("State", state));
    }

    private static String state(Hosted cluster, List<WorkerPool> pools) {
        return pools.stream().anyMatch(pool -> cluster.suspended.contains(pool.id()))
                ? "SUSPENDED"
                : pools.stream().anyMatch(WorkerPool::resizing) ? "RESIZING" : "RUNNING";
    }

    private static ObjectNode hardware(ObjectNode owner, WorkerPool pool) {
        owner.putArray("EbsBlockDevices")
                .addObject()
                .putObject("VolumeSpecification")
                .put("VolumeType", "gp3")
                .put("SizeInGB", 64);
        return owner.put("InstanceType", instanceType(pool));
    }

    private static String instanceType(WorkerPool pool) {
        return "m5." + 2 * pool.weight() + "xlarge";
    }
}
