package io.bellows.core.internal.spark;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.bellows.core.Description;
import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.core.internal.http.Deadline;
import io.bellows.core.internal.json.Json;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    record Job(int jobId, String status, List<Integer> stageIds) {}

    record Execution(String status, List<Integer> successJobIds) {}

    record Executor(
            String id,
            String hostPort,
            boolean isActive,
            int activeTasks,
            int rddBlocks,
            long memoryUsed,
            long diskUsed) {}

    record Task(String executorId, String host) {}

    record Environment(List<List<String>> sparkProperties) {}

    <T> List<T> list(String resource, Class<T> type) throws IOException {
        return get(
                resource,
                body -> LENIENT.forType(Json.MAPPER.getTypeFactory().constructCollectionType(List.class, type))
                        .readValue(body));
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
