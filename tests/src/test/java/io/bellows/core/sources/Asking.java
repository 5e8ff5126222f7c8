package io.bellows.core.sources;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.json.Json;
import io.bellows.core.sources.spark.SparkSource;
import io.bellows.core.sources.yarn.YarnSource;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Samples;
import io.bellows.testing.ScriptedYarn;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads a scripted ResourceManager and its applications as a pass does. The machine of {@code worker-3} has the id "3". */
public final class Asking implements AutoCloseable {
    public static final Instant NOW = Instant.parse("2026-03-02T09:00:00Z");
    private static final ClusterHttp HTTP = new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE);

    public final ScriptedYarn yarn = new ScriptedYarn(6);
    public final SparkSource spark = new SparkSource(HTTP);
    public Instant now = NOW;
    public String address = yarn.url();

    public static Description cluster(List<String> masters) {
        return Description.unknown(ClusterRef.parse("emr:j-A"))
                .withResourceManagers(masters)
                .withMachines(IntStream.rangeClosed(1, 30)
                        .boxed()
                        .collect(Collectors.toMap(
                                number -> "worker-" + number,
                                number -> new Description.Machine("" + number, "task", 1, List.of()))));
    }

    /** Serves one of the captured files, under a path, so that the proxy is not looked for on the port that it had then. */
    public Asking replaying(String name) throws IOException {
        JsonNode captured = Json.parse(Files.readString(Samples.CAPTURED.resolve(name + ".json")));
        captured.path("pages").forEachEntry((url, page) -> yarn.overrides.put(Pattern.quote(url) + "$", page));
        now = Instant.parse(captured.path("time").asText());
        address = yarn.url() + "/captured";
        return this;
    }

    public WorkSource.Look look(boolean inDepth) {
        return new WorkSource.Look(PolicyReader.read("p", "max: 9").orElseThrow(), inDepth, now, Deadline.forCluster());
    }

    public Readings ofYarn() throws IOException {
        return new YarnSource(HTTP, List.of()).read(cluster(List.of(address)), Readings.NONE, look(false));
    }

    public Readings ofSpark(boolean inDepth) throws IOException {
        return spark.read(cluster(List.of(address)), ofYarn(), look(inDepth));
    }

    public static List<Integer> nodes(Readings readings, Predicate<YarnNode> which) {
        return readings.nodes().stream()
                .filter(which)
                .map(node -> Integer.valueOf(node.id()))
                .sorted()
                .toList();
    }

    public static YarnNode node(Readings readings, int number) {
        return readings.nodes().stream()
                .filter(node -> node.id().equals("" + number))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        yarn.close();
    }
}
