package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.json.Json;
import io.bellows.core.observing.Measured;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Evaluation;
import io.bellows.core.passes.Evaluator;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.State;
import io.bellows.engine.Action;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.metrics.Query;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bellows against Hadoop's own ResourceManager, with three NodeManagers on loopback. */
@Tag("external")
@Timeout(240)
class RealYarnTest {
    /** The memory of each of the mini cluster's NodeManagers. */
    private static final int NODE_MB = YarnConfiguration.DEFAULT_YARN_MINICLUSTER_NM_PMEM_MB;

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static YarnConfiguration configuration(String label) throws IOException {
        YarnConfiguration configuration = new YarnConfiguration();
        Stream.of("resourcemanager", "nodemanager")
                .forEach(daemon -> Stream.of("hostname", "bind-host")
                        .forEach(key -> configuration.set("yarn." + daemon + "." + key, "127.0.0.1")));
        Map.ofEntries(
                        Map.entry("scheduler.capacity.root.queues", "default"),
                        Map.entry("scheduler.capacity.root.default.capacity", "100"),
                        Map.entry("scheduler.capacity.maximum-am-resource-percent", "1"),
                        Map.entry("node-labels.enabled", "true"),
                        Map.entry(
                                "node-labels.fs-store.root-dir",
                                Files.createTempDirectory(Path.of("tests/target"), "labels")
                                        .toUri()
                                        .toString()),
                        Map.entry("scheduler.capacity.root.accessible-node-labels.SPOT.capacity", "100"),
                        Map.entry("scheduler.capacity.root.default.accessible-node-labels.SPOT.capacity", "100"),
                        Map.entry("scheduler.capacity.root.default.default-node-label-expression", label),
                        Map.entry("nodemanager.disk-health-checker.enable", "false"),
                        Map.entry("nodemanager.vmem-check-enabled", "false"),
                        // Without these two, each NodeManager takes some 15 seconds to stop.
                        Map.entry("nodemanager.log.retain-seconds", "0"),
                        Map.entry("nodemanager.process-kill-wait.ms", "500"))
                .forEach((key, value) -> configuration.set("yarn." + key, value));
        return configuration;
    }

    /**
     * An application whose master takes a whole node, and sleeps. If it left room, YARN could reserve that node for the next
     * master. Reservations count against a labelled queue's capacity, and two of them keep the last node empty for good.
     */
    private static void submit(YarnClient client) throws Exception {
        ApplicationSubmissionContext application = client.createApplication().getApplicationSubmissionContext();
        application.setAMContainerSpec(
                ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of("sleep 120"), null, null, null));
        application.setResource(Resource.newInstance(NODE_MB, 1));
        client.submitApplication(application);
    }

    /** Decides again until YARN has caught up with what the test did. */
    private static Decision await(Deployment deployment, Description cluster, String policy, Predicate<Snapshot> ready)
            throws InterruptedException {
        Policy read = PolicyReader.read("p", policy).orElseThrow();
        Request request = Request.dryRun(cluster.ref(), read, Map.of());
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            Measured none = new Measured(new MetricSource.Wish(cluster, Query.allFor(read)), Map.of(), null, null);
            Evaluation seen = new Evaluator(deployment).evaluate(none, read, State.BLANK, request, Instant.now());
            if (seen.snapshot().nodes() != null && ready.test(seen.snapshot())) {
                return seen.decision();
            }
            assertThat(Instant.now()).as("YARN still shows %s", seen.snapshot()).isBefore(deadline);
            Thread.sleep(500);
        }
    }

    /** With a label on every node, YARN's plain figures are all zero. */
    @ParameterizedTest
    @ValueSource(strings = {"", "SPOT"})
    void protectsTheNodesThatHostMastersAndGrowsOnTheBacklog(String label) throws Exception {
        System.setProperty("test.build.data", "tests/target/yarn");
        try (MiniYARNCluster yarn = new MiniYARNCluster("bellows", 1, 3, 1, 1);
                YarnClient client = YarnClient.createYarnClient();
                Rig rig = new Rig(Cloud.EMR)) {
            yarn.init(configuration(label));
            yarn.start();
            client.init(yarn.getConfig());
            client.start();
            while (client.getNodeReports(NodeState.RUNNING).size() < 3) {
                Thread.sleep(100);
            }
            if (!label.isEmpty()) {
                RMNodeLabelsManager labels =
                        yarn.getResourceManager().getRMContext().getNodeLabelManager();
                labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance(label)));
                labels.replaceLabelsOnNode(client.getNodeReports(NodeState.RUNNING).stream()
                        .collect(Collectors.toMap(NodeReport::getNodeId, node -> Set.of(label))));
            }
            Map<String, Description.Machine> machines = client.getNodeReports(NodeState.RUNNING).stream()
                    .map(node -> node.getNodeId().toString())
                    .collect(Collectors.toMap(id -> id, id -> new Description.Machine(id, "task", 1, List.of())));
            Description cluster = new Description(
                    ClusterRef.parse("emr:j-A"),
                    "",
                    Map.of(),
                    Cluster.of(Cloud.EMR, "j-A", Cluster.State.RUNNING, null),
                    List.of(Json.bind(Json.parse("""
                            {"id": "task", "role": "task", "requested": 3, "running": 3, "traits": ["chooses-nodes"]}"""), Pool.class)),
                    Map.of(),
                    Map.of(),
                    List.of("http://" + yarn.getConfig().get(YarnConfiguration.RM_WEBAPP_ADDRESS)),
                    machines,
                    Map.of(),
                    List.of(),
                    List.of(),
                    null);
            rig.settings.remove(Settings.YARN);
            Deployment deployment = rig.handler().deployment();

            submit(client);
            submit(client);
            Decision shrink = await(
                    deployment,
                    cluster,
                    "{max: 9, readYarn: true, shuffle: remote, rules: [{when: {metric: ContainerPending, atMost: 0, for: 1m}, remove: 3}]}",
                    snapshot -> snapshot.nodes().stream()
                                    .filter(YarnNode::applicationMaster)
                                    .count()
                            == 2);
            assertThat(shrink.targets()).isEqualTo(Map.of("task", 2));
            assertThat(shrink.nodes().get("task").protect())
                    .containsExactlyInAnyOrderElementsOf(client.getNodeReports(NodeState.RUNNING).stream()
                            .filter(node -> node.getNumContainers() > 0)
                            .map(NodeReport::getNodeId)
                            .map(Object::toString)
                            .toList());

            submit(client);
            submit(client);
            Decision growth = await(
                    deployment,
                    cluster,
                    "{max: 9, readYarn: true, demand: balanced}",
                    snapshot -> snapshot.metrics()
                                            .get(Metrics.MEMORY_PENDING)
                                            .get(0)
                                            .value()
                                    > 0
                            && snapshot.metrics()
                                            .get(Metrics.MEMORY_ALLOCATED)
                                            .get(0)
                                            .value()
                                    == 3 * NODE_MB);
            assertThat(growth.action()).isEqualTo(Action.SCALE_OUT);
            assertThat(growth.explanation()).contains("backlog of 1");
        }
    }
}
