package io.bellows.core.sources.yarn;

import static io.bellows.core.sources.Asking.NOW;
import static io.bellows.core.sources.Asking.node;
import static io.bellows.core.sources.Asking.nodes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.bellows.core.BadInput;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.json.Json;
import io.bellows.core.sources.Asking;
import io.bellows.core.sources.Readings;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metrics;
import io.bellows.testing.ScriptedYarn;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YarnSourceTest {
    @AutoClose
    final Asking asking = new Asking();

    final ScriptedYarn yarn = asking.yarn;

    private void answer(String page, String json) {
        yarn.overrides.put("cluster/" + page, Json.parse(json.replace('\'', '"')));
    }

    @Test
    void givesEachNodesSizeAndTheStartOfTheOldestApplicationThatLeavesData() throws IOException {
        yarn.start("SPARK", NOW.minusSeconds(60)).runOn(3, 3);
        yarn.start("yarn-service", NOW.minusSeconds(900)).runOn(4).inYarn.put("applicationTags", "a, Bellows-Keep");

        Readings read = asking.ofYarn();
        assertThat(node(read, 3))
                .extracting("containers", "memoryMb", "vcores", "oldestApplication")
                .containsExactly(2, ScriptedYarn.NODE_MB, 8, NOW.minusSeconds(60));
        assertThat(nodes(read, node -> "application_1_0002".equals(node.steadyFor())))
                .containsExactly(1, 3, 4);
        assertThat(read.applications())
                .extracting("masterNode", "containers", "steady")
                .containsExactly(tuple("1", 3, null), tuple("1", 2, "it is tagged bellows-keep"));
    }

    @Test
    void aNodeThatHasStartedAgainIsNotSickAndAStrangerIsNamed() throws IOException {
        answer("nodes", """
    {'nodes': {'node': [{'nodeHostName': 'worker-1', 'state': 'LOST'}, {'nodeHostName': 'WORKER-1.example', 'state': 'RUNNING'},
      {'nodeHostName': 'worker-2', 'state': 'RUNNING'}, {'nodeHostName': 'worker-2', 'state': 'LOST'},
      {'nodeHostName': 'worker-3', 'state': 'UNHEALTHY'}, {'nodeHostName': 'worker-4', 'state': 'DECOMMISSIONED'},
      {'nodeHostName': 'stranger', 'state': 'RUNNING'}, {'nodeHostName': 'gone', 'state': 'LOST'}]}}""");
        Readings read = asking.ofYarn();
        assertThat(nodes(read, node -> true)).containsExactly(1, 2, 3);
        assertThat(nodes(read, YarnNode::sick)).containsExactly(3);
        assertThat(read.notes()).singleElement().asString().contains("1 nodes", "'stranger'");
    }

    @ParameterizedTest
    @CsvSource({
        "RUNNING,http://evil:20888/proxy/application_1_0001/,http://127.0.0.1:20888/proxy/application_1_0001",
        "ACCEPTED,,"
    })
    void onlyThePortOfATrackingAddressIsBelieved(String state, String tracking, URI proxy) throws IOException {
        yarn.start("SPARK", NOW).inYarn.put("state", state).put("trackingUrl", tracking);
        assertThat(asking.ofYarn().proxies().get("application_1_0001")).isEqualTo(proxy);
    }

    @Test
    void theUseAndBacklogOfLabelledNodesCount() throws IOException {
        yarn.start("SPARK", NOW).runOn(2, 2, 3);
        yarn.draining.add(3);
        answer("metrics", """
    {'clusterMetrics': {'allocatedMB': 0, 'totalMB': 0, 'pendingVirtualCores': 9, 'totalClusterResourcesAcrossPartition': {'memory': 1},
      'totalReservedResourcesAcrossPartition': {'memory': 1000}}}""");
        answer("scheduler", "{}");
        assertThatThrownBy(asking::ofYarn).hasMessageContaining("does not give their backlog");
        String leaf =
                "{'resources': {'resourceUsagesByPartition': [{'pending': {'memory': 3072, 'vCores': 1}}, {'pending': {'memory': 1536, 'vCores': 1}}]}}";
        answer("scheduler", "{'scheduler': {'schedulerInfo': {'queues': {'queue': [" + leaf + ", " + leaf + "]}}}}");
        assertThat(asking.ofYarn().figures())
                .contains(
                        entry(Metrics.MEMORY_ALLOCATED, 12_288.0),
                        entry(Metrics.MEMORY_TOTAL, 125_952.0),
                        entry(Metrics.MEMORY_AVAILABLE, 112_664.0),
                        entry(Metrics.VCORES_ALLOCATED, 4.0),
                        entry(Metrics.VCORES_TOTAL, 41.0),
                        entry(Metrics.CONTAINERS_ALLOCATED, 4.0),
                        entry(Metrics.MEMORY_PENDING, 9216.0),
                        entry(Metrics.CONTAINERS_PENDING, 3.0),
                        entry(Metrics.VCORES_PENDING, 9.0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   apps    | {'apps': null}                                                                     | belong to none
   metrics | {'clusterMetrics': {'allocatedMB': 0, 'containersAllocated': 0}}                   | counts 0 containers in all, and 2
   nodes   | {'nodes': {'node': [%s]}}                                                          | counts 2 containers in all, and 0
   """)
    void answersThatContradictOneAnotherGiveNoLists(String page, String json, String how) throws IOException {
        yarn.start("SPARK", NOW).runOn(3);
        assertThat(asking.ofYarn().doubt()).isNull();
        answer(
                page,
                json.formatted(IntStream.rangeClosed(1, 6)
                        .mapToObj("{'nodeHostName': 'worker-%d', 'state': 'RUNNING'}"::formatted)
                        .collect(joining(","))));
        Readings read = asking.ofYarn();
        assertThat(read.doubt()).contains(how);
        assertThat(read.nodes()).isNull();
        assertThat(read.figures().isEmpty()).isEqualTo(page.equals("metrics"));
    }

    @Test
    void eachAddressIsTriedAndEachFailureIsNamed() throws IOException {
        ClusterHttp http = new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE);
        Description cluster = Asking.cluster(List.of());
        yarn.overrides.put("/j-A/", Map.of());
        assertThat(new YarnSource(http, List.of(yarn.url() + "/{cluster}", yarn.url()))
                        .read(cluster, Readings.NONE, asking.look(false))
                        .nodes())
                .hasSize(6);
        assertThatThrownBy(() -> new YarnSource(http, List.of(yarn.url() + "/{cluster}"))
                        .read(cluster, Readings.NONE, asking.look(false)))
                .hasMessageContaining("/j-A: its answer is not a ResourceManager's");
        assertThatThrownBy(() -> new YarnSource(http, List.of()).read(cluster, Readings.NONE, asking.look(false)))
                .hasMessageContaining("no address");
        assertThatThrownBy(() -> new YarnSource(http, List.of("master"))).isInstanceOf(BadInput.class);
    }
}
