package io.bellows.core.sources.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bellows.core.BadInput;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.Asking;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.policy.Metrics;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Samples;
import io.bellows.testing.ScriptedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrinoSourceTest {
    private static final String GAUGES =
            "trino_execution_name_ClusterSizeMonitor_RequiredWorkers 3.0\ntrino_execution_name_QueryManager_RunningQueries 2.0\ntrino_execution_name_QueryManager_QueuedQueries 1.0\n";

    @AutoClose
    final ScriptedServer server = new ScriptedServer().on("GET /metrics", GAUGES);

    private final Description cluster = Asking.cluster(List.of(server.url()))
            .withMachines(Map.of("w", new Description.Machine("i-1", "task", 1, List.of("first", "last"))));
    private final String worker = server.url() + "/first";
    private final TrinoSource source = source(Map.of(
            TrinoSource.URL,
            server.url().replace("127.0.0.1", "{host}"),
            TrinoSource.WORKER_URL,
            server.url() + "/{host}"));

    private static TrinoSource source(Map<String, String> settings) {
        return new TrinoSource(
                new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE),
                new Settings(settings),
                Secrets.AS_GIVEN);
    }

    private Readings read(TrinoSource from) throws IOException {
        return from.read(
                cluster,
                Readings.NONE,
                new WorkSource.Look(
                        PolicyReader.read("p", "max: 9").orElseThrow(), false, Asking.NOW, Deadline.forCluster()));
    }

    private void inState(String state) {
        server.on("GET /first/v1/info/state", '"' + state + '"');
    }

    @Test
    void readsTheQueriesAndEachWorkersUse() throws IOException {
        server.on(
                "GET /first/v1/status",
                "{\"uptime\": \"2.00m\", \"processCpuLoad\": 0.25, \"memoryInfo\": {\"pool\": {\"maxBytes\": 200, \"reservedBytes\": 180}}}");
        inState("ACTIVE");
        Readings read = read(source);
        assertThat(read.trino())
                .extracting("requiredWorkers", "runningQueries", "queuedQueries")
                .containsExactly(3, 2, 1);
        assertThat(read.trino().workers())
                .singleElement()
                .extracting("address", "state", "cpu", "memory", "uptimeSeconds")
                .containsExactly(worker, TrinoLoad.State.ACTIVE, 0.25, 0.9, 120L);
        assertThat(Metrics.TRINO.stream().map(read.figures()::get)).containsExactly(2.0, 1.0, 3.0, 1.0, 25.0, 90.0);
        assertThat(server.headers.getFirst("X-Trino-User")).isEqualTo("bellows");
    }

    @ParameterizedTest
    @CsvSource({"1,0,0,STOPPED,0", "2,0,0,UNKNOWN,1", "1,1,0,SHUTTING_DOWN,0", "1,0,1,SHUTTING_DOWN,0", "0,0,0,UNKNOWN,"
    })
    void theCoordinatorsCountSaysWhetherASilentWorkerHasStopped(
            int active, int draining, int shuttingDown, TrinoLoad.State state, Integer unread) throws IOException {
        for (String manager :
                List.of("trino_metadata_name_DiscoveryNodeManager_", "trino_node_name_CoordinatorNodeManager_")) {
            server.on(
                    "GET /metrics",
                    GAUGES + manager + "ActiveNodeCount " + active + ".0\n" + manager + "DrainingNodeCount " + draining
                            + ".0\n" + manager + "ShuttingDownNodeCount " + shuttingDown + ".0\n");
            TrinoLoad load = read(source).trino();
            assertThat(load.workers().get(0).state()).isEqualTo(state);
            assertThat(load.unreadWorkers()).isEqualTo(unread);
        }
    }

    @Test
    void readsTheMetricsOfARealCoordinator() throws IOException {
        server.on("GET /metrics", Files.readString(Samples.CAPTURED.resolve("trino-metrics.txt")));
        assertThat(read(source).trino().requiredWorkers()).isOne();
    }

    @Test
    void aWorkerThatGivesNoFiguresIsUnknownAndAMissingCountIsNoAnswer() throws IOException {
        server.on("GET /first/v1/status", "{\"processCpuLoad\": 0}");
        inState("ACTIVE");
        assertThat(read(source).trino().workers().get(0).state()).isEqualTo(TrinoLoad.State.UNKNOWN);
        server.on("GET /metrics", GAUGES.replace("Queued", "Other"));
        assertThatThrownBy(() -> read(source)).hasMessageContaining("counts of queries");
    }

    @ParameterizedTest
    @CsvSource({
        "ACTIVE,200,483,1,DRAINING",
        "DRAINED,200,483,1,",
        "ACTIVE,204,432,1,DRAINING",
        "ACTIVE,400,432,1,DRAINING SHUTTING_DOWN",
        "ACTIVE,400,475,0,DRAINING SHUTTING_DOWN"
    })
    void aWorkerDrainsOrElseShutsDown(String state, int answer, String version, int tasks, String sent)
            throws IOException {
        worker(state, answer, version, tasks);
        source.drain(cluster, worker);
        assertThat(String.join(" ", server.bodies).replace("\"", "")).isEqualTo(sent == null ? "" : sent);
    }

    private void worker(String state, int answer, String version, int tasks) {
        inState(state);
        server.on("PUT /first/v1/info/state \"DRAINING\"", answer)
                .on("PUT /first/v1/info/state \"SHUTTING_DOWN\"", 200)
                .on("GET /first/v1/info", "{\"nodeVersion\": {\"version\": \"" + version + "\"}}")
                .on(
                        "GET /first/metrics",
                        "trino_execution_executor_dedicated_name_ThreadPerDriverTaskExecutor_Tasks " + tasks + ".0\n");
    }

    @Test
    void aShutdownThatWouldKillTasksOrIsRefusedIsDeclined() {
        worker("ACTIVE", 400, "475", 1);
        assertThatThrownBy(() -> source.drain(cluster, worker))
                .isInstanceOf(Drainer.Declined.class)
                .hasMessageContaining("would kill");
        worker("ACTIVE", 400, "432", 1);
        server.on("PUT /first/v1/info/state \"SHUTTING_DOWN\"", 400);
        assertThatThrownBy(() -> source.drain(cluster, worker)).hasMessageContaining("neither");
    }

    @ParameterizedTest
    @CsvSource({
        "DRAINED,200,true,1",
        "DRAINING,400,false,1",
        "ACTIVE,200,true,0",
        "SHUTTING_DOWN,200,true,0",
        "NOVEL,200,false,0"
    })
    void aRecallSaysWhetherAnythingIsLeftToTakeBack(String state, int answer, boolean done, int calls)
            throws IOException {
        inState(state);
        server.on("PUT /first/v1/info/state \"ACTIVE\"", answer);
        assertThat(source.recall(cluster, worker)).isEqualTo(done);
        assertThat(server.bodies).hasSize(calls);
    }

    @Test
    void aDenialGivesTheRuleToAdd() {
        server.on("PUT /first/v1/info/state \"INACTIVE\"", 403);
        assertThatThrownBy(() -> source(Map.of(TrinoSource.USER, "scaler")).checkAccess(cluster, worker))
                .hasMessageContaining("system_information")
                .hasMessageContaining("\"user\": \"scaler\"");
        assertThatThrownBy(() -> source(Map.of(TrinoSource.URL, "master"))).isInstanceOf(BadInput.class);
    }
}
