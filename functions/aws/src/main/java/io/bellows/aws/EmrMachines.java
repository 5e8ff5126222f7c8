package io.bellows.aws;

import static java.util.Objects.requireNonNull;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Pool;
import io.bellows.policy.Role;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.emr.model.Instance;
import software.amazon.awssdk.services.emr.model.InstanceState;
import software.amazon.awssdk.services.emr.model.ListInstancesRequest;

/**
 * Finds out which machine has which host name. EMR lists about 25 instances a second for a whole account, so only the
 * pools that have machines which are not known yet are listed, and a pass goes on without them if that fails.
 */
record EmrMachines(Aws aws, Description cluster, Map<String, Description.Machine> machines, Set<String> masters) {
    /** The cluster, whose pools have been read, with its machines. */
    static Description complete(Aws aws, Description cluster) {
        EmrMachines found = new EmrMachines(aws, cluster, new TreeMap<>(cluster.machines()), new LinkedHashSet<>());
        List<String> notes = new ArrayList<>(cluster.notes());
        try {
            found.requests().forEach(found::list);
        } catch (Fault fault) {
            notes.add("YARN's nodes cannot all be matched to machines now, because " + fault.getMessage());
        }
        found.masters.addAll(cluster.resourceManagers());
        return cluster.withMachines(found.machines)
                .withResourceManagers(List.copyOf(found.masters))
                .withNotes(notes);
    }

    private Stream<ListInstancesRequest.Builder> requests() {
        if (machines.isEmpty()) {
            return Stream.of(ListInstancesRequest.builder());
        }
        Map<String, Integer> known = machines.values().stream()
                .collect(Collectors.toMap(Description.Machine::pool, Description.Machine::units, Integer::sum));
        return cluster.pools().stream()
                .filter(pool -> pool.role() != Role.MASTER && pool.running() > known.getOrDefault(pool.id(), 0))
                .map(Pool::group)
                .distinct()
                .map(id -> EmrClusters.usesFleets(cluster)
                        ? ListInstancesRequest.builder().instanceFleetId(id)
                        : ListInstancesRequest.builder().instanceGroupId(id));
    }

    /** Each page is used as it comes, so that a listing which is throttled half way still teaches something. */
    private void list(ListInstancesRequest.Builder request) {
        request.clusterId(cluster.id()).instanceStates(InstanceState.BOOTSTRAPPING, InstanceState.RUNNING);
        aws.onEmr("ListInstances", emr -> {
            emr.listInstancesPaginator(request.build()).instances().forEach(this::add);
            return this;
        });
    }

    private void add(Instance instance) {
        String poolId = instance.instanceFleetId() == null
                ? instance.instanceGroupId()
                : InstanceFleets.poolId(instance.instanceFleetId(), EmrPools.market(instance.market()));
        String host = instance.privateDnsName();
        Pool pool = cluster.pools().stream()
                .filter(one -> one.id().equals(poolId))
                .findFirst()
                .orElse(null);
        if (pool != null && host != null && pool.role() == Role.MASTER) {
            masters.addAll(Property.resourceManagers(cluster.properties(), host));
        } else if (pool != null && host != null) {
            int units =
                    requireNonNull(cluster.hardware().get(poolId)).weights().getOrDefault(instance.instanceType(), 1);
            List<String> addresses = Stream.concat(Stream.ofNullable(instance.privateIpAddress()), Stream.of(host))
                    .toList();
            // YARN may know a node under another domain than EC2's, so the short name is the key.
            String name = host.toLowerCase(Locale.ROOT).replaceFirst("^([a-z][^.]*)\\..*", "$1");
            machines.put(name, new Description.Machine(instance.ec2InstanceId(), poolId, units, addresses));
        }
    }
}
