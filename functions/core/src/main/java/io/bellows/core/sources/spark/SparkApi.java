package io.bellows.core.sources.spark;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One application's REST API. Its answers can be megabytes long, so only the fields named here are kept of them. */
record SparkApi(ClusterHttp http, Description cluster, URI proxy, String id, Deadline deadline) {
    private static final ObjectReader LENIENT = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY, Nulls.FAIL))
            .build()
            .reader();

    record Stage(
            String status,
            int stageId,
            int attemptId,
            int numTasks,
            int numActiveTasks,
            int numCompleteTasks,
            int numCompletedIndices,
            long executorRunTime,
            long shuffleWriteBytes,
            String firstTaskLaunchedTime,
            List<Integer> rddIds,
            Map<String, Written> executorSummary) {
        /** A stage that reuses another's output has a new id, but ends in the same RDD. */
        int lastRdd() {
            return rddIds.stream().mapToInt(rdd -> rdd).max().orElse(-1 - stageId);
        }
    }

    record Written(long shuffleWrite) {}

    record Job(int jobId, String status, String description, String completionTime, List<Integer> stageIds) {
        /** Structured Streaming describes each job by its query's run and its batch. */
        boolean isBatchOfAStream() {
            return description.contains("runId = ") && description.contains("batch = ");
        }
    }

    record Execution(String status, List<Integer> runningJobIds, List<Integer> successJobIds) {
        /** Spark can go on listing a job as running long after it has ended, so neither list says what state a job is in. */
        List<Integer> jobIds() {
            return Stream.concat(runningJobIds.stream(), successJobIds.stream()).toList();
        }
    }

    record Executor(
            String id,
            String hostPort,
            boolean isActive,
            int activeTasks,
            int rddBlocks,
            long memoryUsed,
            long diskUsed,
            long totalShuffleWrite,
            String removeTime) {
        String host() {
            return hostPort.replaceFirst(":\\d+$", "");
        }

        boolean isDriver() {
            return id.equals("driver");
        }
    }

    record Task(String executorId, String host) {}

    record Environment(List<List<String>> sparkProperties) {}

    /** Two of Spark's answers that cannot both be true. */
    static final class Contradiction extends IOException {
        Contradiction(String how) {
            super(how);
        }
    }

    /** Reads a time such as {@code 2026-03-02T09:06:00.799GMT}. */
    static Optional<Instant> time(String text) {
        return Scalars.time(text.replace("GMT", "Z"));
    }

    /** A page that not every application has. */
    Optional<JsonNode> find(String resource) throws IOException {
        return ifThere(resource, body -> Json.MAPPER.readTree(body));
    }

    /** By default Spark lists only its oldest twenty. An application that has never used SQL has no such page. */
    List<Execution> queries() throws IOException {
        return ifThere("sql?details=false&planDescription=false&offset=0&length=100000", listOf(Execution.class))
                .orElse(List.of());
    }

    private <T> Optional<T> ifThere(String resource, ClusterHttp.BodyReader<@Nullable T> reader) throws IOException {
        try {
            return Optional.of(get(resource, reader));
        } catch (ClusterHttp.Refused refused) {
            if (refused.status != 404) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    <T> List<T> list(String resource, Class<T> type) throws IOException {
        return get(resource, listOf(type));
    }

    private static <T> ClusterHttp.BodyReader<@Nullable List<T>> listOf(Class<T> type) {
        return body -> LENIENT.forType(Json.MAPPER.getTypeFactory().constructCollectionType(List.class, type))
                .readValue(body);
    }

    Map<String, String> properties() throws IOException {
        Environment environment =
                get("environment", body -> LENIENT.forType(Environment.class).readValue(body));
        Map<String, String> properties = new HashMap<>();
        environment.sparkProperties().stream()
                .filter(pair -> pair.size() == 2)
                .forEach(pair -> properties.put(pair.get(0), pair.get(1)));
        return properties;
    }

    private <T> T get(String resource, ClusterHttp.BodyReader<@Nullable T> reader) throws IOException {
        URI url = URI.create(proxy + "/api/v1/applications/" + id + "/" + resource);
        T answer = http.call(cluster, ClusterHttp.request("GET", url), deadline, reader);
        if (answer == null) {
            throw new IOException("its answer is empty");
        }
        return answer;
    }
}
