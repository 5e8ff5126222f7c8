package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A real coordinator and its workers on loopback. Each has an address of its own, and all have one port. */
final class TrinoCluster {
    private static final String ROWS =
            "select sequential_number %% 2, sum(nap(if(sequential_number %% 1000 = 0, %d, 0))) from table(sequence(1, 4000000)) group by 1";
    private static final String NODE = """
            node.environment=bench
            node.id=%1$s
            node.internal-address=%2$s
            node.bind-ip=%2$s
            http-server.http.port=%3$d
            http-server.log.enabled=false
            discovery.uri=http://127.0.0.1:%3$d
            plugin.dir=%4$s/plugins
            shutdown.grace-period=20s
            task.max-worker-threads=16
            query.remote-task.max-error-duration=20s
            """;

    final int port;

    private final Services services;
    private final String version;
    private final String classPath;

    TrinoCluster(Services services, String version) throws Exception {
        this.services = services;
        this.version = version;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String jars = Services.INSTALLED + "/trino-" + version + "/*";
        services.write("classes/META-INF/services/io.trino.spi.Plugin", "io.bellows.bench.workloads.Naps");
        classPath = services.jarOf("Naps", jars) + ":" + jars;
        start("coordinator", "127.0.0.1", "coordinator=true\nnode-scheduler.include-coordinator=false");
        services.await("the coordinator has started", () -> started("127.0.0.1"));
    }

    String url(String address) {
        return "http://" + address + ":" + port;
    }

    boolean started(String address) throws InterruptedException {
        return !Services.get(url(address) + "/v1/info").path("starting").asBoolean(true);
    }

    void startWorker(String name, String address) throws IOException {
        start(name, address, "coordinator=false");
    }

    private void start(String name, String address, String role) throws IOException {
        services.write(
                name + "/etc/access-control.properties",
                "access-control.name=file\nsecurity.config-file=etc/rules.json");
        services.write(
                name + "/etc/rules.json",
                Files.readString(Path.of("infra/examples/emr-trino/allow-drains.sh"))
                        .replaceAll("(?s).*<<'RULES'|\\nRULES.*", ""));
        Path config = services.write(
                name + "/etc/config.properties", NODE.formatted(name, address, port, services.root) + role);
        services.start(
                name,
                Map.of(),
                "java",
                List.of(
                        "-Xmx512m",
                        "-XX:+UseG1GC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dfile.encoding=UTF-8",
                        "--add-modules=jdk.incubator.vector",
                        "-Dconfig=" + config,
                        "-cp",
                        classPath,
                        "io.bellows.bench.workloads.Naps",
                        version));
    }

    /** Whether someone other than Bellows may still read the metrics and call a procedure, under the example's rules. */
    boolean othersKeepTheirRights() throws InterruptedException, IOException {
        HttpClient http = HttpClient.newHttpClient();
        int metrics = http.send(
                        HttpRequest.newBuilder(URI.create(url("127.0.0.1") + "/metrics"))
                                .header("X-Trino-User", "analyst")
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .statusCode();
        JsonNode page = submit("call system.runtime.kill_query('20260101_000000_00000_aaaaa', 'none')", 1);
        while (page.has("nextUri")) {
            page = next(page);
        }
        return metrics == 200 && page.at("/error/errorName").asText().equals("NOT_FOUND");
    }

    private JsonNode submit(String sql, int workers) throws InterruptedException {
        return Services.ask(HttpRequest.newBuilder(URI.create(url("127.0.0.1") + "/v1/statement"))
                .header("X-Trino-User", "analyst")
                .header("X-Trino-Session", "required_workers_count=" + workers)
                .POST(HttpRequest.BodyPublishers.ofString(sql)));
    }

    private static JsonNode next(JsonNode page) throws InterruptedException {
        return Services.ask(
                HttpRequest.newBuilder(URI.create(page.path("nextUri").asText()))
                        .header("X-Trino-User", "analyst"));
    }

    int tasksOn(String address) throws InterruptedException {
        return Services.get(url(address) + "/v1/status")
                .at("/memoryInfo/pool/taskMemoryReservations")
                .size();
    }

    /** Completes with whether the query gave the right answer. It sleeps this long for each thousandth row. */
    CompletableFuture<Boolean> query(int napMillis, int workers) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return answer(napMillis, workers);
                    } catch (InterruptedException stopped) {
                        throw new IllegalStateException(stopped);
                    }
                },
                task -> new Thread(task).start());
    }

    private boolean answer(int napMillis, int workers) throws InterruptedException {
        JsonNode page = submit(ROWS.formatted(napMillis), workers);
        long sum = 0;
        while (page.has("nextUri")) {
            page = next(page);
            sum += page.path("data")
                    .valueStream()
                    .mapToLong(row -> row.path(1).asLong())
                    .sum();
        }
        System.err.println("  A query ended: "
                + page.at("/error/errorName").asText(page.at("/stats/state").asText("no answer")));
        return sum == 4_000_000 && !page.has("error");
    }
}
