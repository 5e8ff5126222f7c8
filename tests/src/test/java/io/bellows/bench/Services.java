package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.bellows.core.json.Json;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The processes of a real service on loopback. Each has a folder of its own, with its log. */
final class Services implements AutoCloseable {
    static final Path INSTALLED = Path.of("tests/target/real").toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Path root = Files.createTempDirectory(INSTALLED, "run");
    private final Path jdk;
    private final Map<String, Process> running = new ConcurrentHashMap<>();

    Services(Path jdk) throws IOException {
        this.jdk = jdk;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    Path write(String file, String content) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        return Files.writeString(root.resolve(file), content);
    }

    void start(String name, Map<String, String> environment, String tool, List<String> arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Stream.of(jdk.resolve("bin").resolve(tool).toString()), arguments.stream())
                        .toList());
        builder.environment().clear();
        builder.environment().putAll(Map.of("JAVA_HOME", jdk.toString(), "PATH", "/usr/bin:/bin"));
        builder.environment().putAll(environment);
        File folder = Files.createDirectories(root.resolve(name)).toFile();
        running.put(
                name,
                builder.directory(folder)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(new File(folder, "log")))
                        .start());
    }

    /** Waits for a process that ends by itself, and must succeed. */
    void finish(String name) throws InterruptedException {
        if (running.get(name).waitFor() != 0) {
            throw new AssertionError(name + " failed; see " + root.resolve(name).resolve("log"));
        }
    }

    /** Compiles one of the workloads, and packs it with whatever else was written to {@code classes}. */
    Path jarOf(String workload, String classPath) throws IOException, InterruptedException {
        Path source = Path.of("tests/src/test/java/io/bellows/bench/workloads", workload + ".java")
                .toAbsolutePath();
        Path jar = Files.createDirectories(root.resolve("plugins/workload")).resolve(workload + ".jar");
        start(
                "build",
                Map.of(),
                "javac",
                List.of("-proc:none", "-cp", classPath, "-d", root + "/classes", source.toString()));
        finish("build");
        start("build", Map.of(), "jar", List.of("cf", jar.toString(), "-C", root + "/classes", "."));
        finish("build");
        return jar;
    }

    boolean runs(String name) {
        return running.containsKey(name) && running.get(name).isAlive();
    }

    /** As a machine that is shut down: a signal, a few seconds, and then the power. */
    void stop(String name) {
        Process process = running.get(name);
        List<ProcessHandle> children = process.descendants().toList();
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, 8, TimeUnit.SECONDS)
                .join()
                .destroyForcibly()
                .onExit()
                .join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** The answer, or a missing node if there is no JSON to be had there now. */
    static JsonNode ask(HttpRequest.Builder request) throws InterruptedException {
        try {
            HttpResponse<String> reply =
                    HTTP.send(request.timeout(Duration.ofSeconds(20)).build(), HttpResponse.BodyHandlers.ofString());
            return reply.statusCode() == 200 ? Json.MAPPER.readTree(reply.body()) : MissingNode.getInstance();
        } catch (IOException notUp) {
            return MissingNode.getInstance();
        }
    }

    static JsonNode get(String url) throws InterruptedException {
        return ask(HttpRequest.newBuilder(URI.create(url)).header("Accept", "application/json"));
    }

    void await(String what, Callable<Boolean> holds) throws Exception {

        if (!within(PATIENCE, holds)) {
            throw new AssertionError("gave up waiting until " + what + "; the logs are in " + root);
        }
    }

    static boolean within(Duration time, Callable<Boolean> holds) throws Exception {
        Instant deadline = Instant.now().plus(time);
        while (!holds.call()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            Thread.sleep(1000);
        }
        return true;
    }

    @Override
    public void close() {
        for (Process process : running.values()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
