package io.bellows.aws;

import io.bellows.core.Fault;
import io.bellows.engine.Pool;
import java.util.List;
import software.amazon.awssdk.services.emr.model.InstanceState;
import software.amazon.awssdk.services.emr.model.ListInstancesRequest;

/**
 * Finds out which machine has which host name. EMR lists about 25 instances a second for a whole account, so only the
 * pools that have machines which are not known yet are listed, and a pass goes on without them if that fails.
 */
record EmrMachines(Aws aws) {
    void complete(EmrPools pools) {
        List<String> owners =
                pools.withUnknownMachines().stream().map(Pool::group).distinct().toList();
        try {
            if (pools.found.machines().isEmpty()) {
                list(pools, ListInstancesRequest.builder());
            } else {
                for (String id : owners) {
                    ListInstancesRequest.Builder request = ListInstancesRequest.builder();
                    boolean fleet = EmrClusters.usesFleets(pools.found);
                    list(pools, fleet ? request.instanceFleetId(id) : request.instanceGroupId(id));
                }
            }
        } catch (Fault fault) {
            pools.note("YARN's nodes cannot all be matched to machines now, because " + fault.getMessage());
        }
    }

    /** Each page is used as it comes, so that a listing which is throttled half way still teaches something. */
    private void list(EmrPools pools, ListInstancesRequest.Builder request) {
        request.clusterId(pools.found.id()).instanceStates(InstanceState.BOOTSTRAPPING, InstanceState.RUNNING);
        aws.onEmr("ListInstances", emr -> {
            emr.listInstancesPaginator(request.build()).instances().forEach(pools::addMachine);
            return pools;
        });
    }
}
