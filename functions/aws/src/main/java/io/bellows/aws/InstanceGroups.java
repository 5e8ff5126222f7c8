package io.bellows.aws;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.policy.Role;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.services.emr.model.AutoScalingPolicyDescription;
import software.amazon.awssdk.services.emr.model.InstanceGroup;
import software.amazon.awssdk.services.emr.model.InstanceGroupModifyConfig;
import software.amazon.awssdk.services.emr.model.ShrinkPolicy;

/** Reads and resizes instance groups. */
record InstanceGroups(Aws aws) {
    List<InstanceGroup> list(String clusterId) {
        return Aws.some(
                "elasticmapreduce:ListInstanceGroups",
                () -> aws.emr
                        .getValue()
                        .listInstanceGroupsPaginator(request -> request.clusterId(clusterId))
                        .instanceGroups());
    }

    void read(EmrPools pools) {
        for (InstanceGroup group : list(pools.found.id())) {
            int requested = requireNonNullElse(group.requestedInstanceCount(), 0);
            List<EmrPools.Shape> shape = List.of(new EmrPools.Shape(
                    String.valueOf(group.instanceType()),
                    1,
                    group.bidPrice(),
                    group.ebsBlockDevices(),
                    group.configurations()));
            Role role = EmrPools.role(String.valueOf(group.instanceGroupTypeAsString()));
            Pool sizes = Pool.of(
                    group.id(),
                    role,
                    EmrPools.market(group.market()),
                    requested,
                    requireNonNullElse(group.runningInstanceCount(), 0));
            String state = group.status() == null ? null : group.status().stateAsString();
            pools.add(
                    sizes.withName(group.name()),
                    state,
                    pools.replication(requested, shape),
                    shape,
                    Pool.Trait.CHOOSES_NODES);
            if (hasNodeLists(group)) {
                pools.hasNodeLists(group.id());
            }
            if (scalesItself(group)) {
                pools.scaledBy("The automatic scaling policy of " + group.id());
            }
        }
    }

    private static boolean hasNodeLists(InstanceGroup group) {
        return Optional.ofNullable(group.shrinkPolicy())
                .map(ShrinkPolicy::instanceResizePolicy)
                .filter(lists -> !lists.instancesToTerminate().isEmpty()
                        || !lists.instancesToProtect().isEmpty())
                .isPresent();
    }

    static boolean scalesItself(InstanceGroup group) {
        AutoScalingPolicyDescription policy = group.autoScalingPolicy();
        return policy != null
                && (policy.status() == null
                        ? !policy.rules().isEmpty()
                        : !String.valueOf(policy.status().stateAsString()).matches("DETACHED|FAILED"));
    }

    /**
     * Sends neither {@code EC2InstanceIdsToTerminate}, which skips the drain, nor {@code Configurations}, which
     * restarts applications.
     */
    void resize(Description cluster, Clusters.Order order) {
        List<InstanceGroupModifyConfig> changes = order.targets().entrySet().stream()
                .map(target -> InstanceGroupModifyConfig.builder()
                        .instanceGroupId(target.getKey())
                        .instanceCount(target.getValue())
                        .shrinkPolicy(shrinkPolicy(cluster, order, target.getKey()))
                        .build())
                .toList();
        // Without the cluster's id, IAM statements that are scoped to a cluster or a tag can miss.
        aws.onEmr(
                "ModifyInstanceGroups",
                emr -> emr.modifyInstanceGroups(request -> request.clusterId(cluster.id())
                        .instanceGroups(changes)
                        .overrideConfiguration(aws.onlyRetriedIfThrottled())));
    }

    /** The lists are sent only to name nodes, or to clear those that an earlier shrink left on the group. */
    private static ShrinkPolicy shrinkPolicy(Description cluster, Clusters.Order order, String groupId) {
        int seconds = (int) order.drainTimeout().toSeconds();
        Decision.NodeChoice nodes = order.nodes().getOrDefault(groupId, Decision.NodeChoice.NONE);
        ShrinkPolicy.Builder shrink = ShrinkPolicy.builder().decommissionTimeout(seconds);
        boolean hasLists = List.of(cluster.properties()
                        .getOrDefault(Property.GROUPS_WITH_NODE_LISTS, "")
                        .split(","))
                .contains(groupId);
        if (hasLists || !nodes.equals(Decision.NodeChoice.NONE)) {
            // Listed nodes obey their own timeout.
            shrink.instanceResizePolicy(lists -> lists.instancesToTerminate(nodes.remove())
                    .instancesToProtect(nodes.protect())
                    .instanceTerminationTimeout(seconds));
        }
        return shrink.build();
    }
}
