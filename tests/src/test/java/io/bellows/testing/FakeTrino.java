package io.bellows.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.bellows.core.json.Json;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.model.ClusterModel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Trino's HTTP API on loopback, for the machines of one model. The coordinator is at the root, and a worker under its host name. */
public final class FakeTrino implements AutoCloseable {
    public final TrinoWorkers workers;
    public final List<String> puts = new CopyOnWriteArrayList<>();
    public volatile String version = "483";
    public volatile boolean allowsDrains = true;
    public volatile int queued;
    public volatile String authorization;

    /** Stands in for the coordinator's own answer. */
    public volatile String metrics;

    private final HttpServer server;

    public FakeTrino(Rig rig, ClusterModel model) throws IOException {
        workers = new TrinoWorkers(model, rig.clock);
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::serve);
        server.start();
        rig.settings.put(TrinoSource.URL, url());
        rig.settings.put(TrinoSource.WORKER_URL, url() + "/{host}");
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            authorization = exchange.getRequestHeaders().getFirst("Authorization");
            Matcher worker = Pattern.compile("/worker-(\\d+)[^/]*(/.*)")
                    .matcher(exchange.getRequestURI().getPath());
            if (!worker.matches()) {
                answer(
                        exchange,
                        200,
                        metrics != null
                                ? metrics
                                : """
                        trino_execution_name_ClusterSizeMonitor_RequiredWorkers %d.0
                        trino_execution_name_QueryManager_RunningQueries %d.0
                        trino_execution_name_QueryManager_QueuedQueries %d.0
                        trino_node_name_CoordinatorNodeManager_ActiveNodeCount %d.0
                        trino_node_name_CoordinatorNodeManager_DrainingNodeCount %d.0
                        """.formatted(
                                        workers.waitingFor,
                                        workers.load().runningQueries(),
                                        queued,
                                        1 + workers.in(TrinoLoad.State.ACTIVE).size(),
                                        workers.in(TrinoLoad.State.DRAINING, TrinoLoad.State.SHUTTING_DOWN)
                                                .size()));
            } else if (!workers.answers("i-%08x".formatted(Integer.parseInt(worker.group(1))))) {
                answer(exchange, 502, "{}");
            } else if (exchange.getRequestMethod().equals("PUT")) {
                put(exchange, "i-%08x".formatted(Integer.parseInt(worker.group(1))));
            } else {
                answer(exchange, 200, read("i-%08x".formatted(Integer.parseInt(worker.group(1))), worker.group(2)));
            }
        }
    }

    private void put(HttpExchange exchange, String id) throws IOException {
        String state = Json.MAPPER.readTree(exchange.getRequestBody()).asText();
        boolean accepted = allowsDrains && workers.put(id, state);
        if (accepted) {
            puts.add(id + " " + state);
        }
        answer(exchange, accepted ? 200 : allowsDrains ? 400 : 403, "{}");
    }

    private String read(String id, String path) {
        double cpu = workers.load().workers().stream()
                .filter(worker -> worker.id().equals(id))
                .mapToDouble(TrinoLoad.Worker::cpu)
                .sum();
        return switch (path) {
            case "/v1/status" ->
                "{\"uptime\": \"3.00h\", \"processCpuLoad\": " + cpu
                        + ", \"memoryInfo\": {\"pool\": {\"maxBytes\": 100, \"reservedBytes\": 0}}}";
            case "/v1/info/state" -> Json.write(workers.state(id).name()) + "\n";
            case "/v1/info" -> "{\"nodeVersion\": {\"version\": \"" + version + "\"}}";
            default ->
                "trino_execution_executor_dedicated_name_ThreadPerDriverTaskExecutor_Tasks " + (cpu > 0 ? 3 : 0)
                        + ".0\n";
        };
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
