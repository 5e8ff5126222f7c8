package io.bellows.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.assess.history.HistoryFile;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.reports.Replay;
import io.bellows.engine.Cloud;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Snapshot;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.Reading;
import io.bellows.simulator.traces.Trace;
import io.bellows.simulator.traces.TraceReader;
import io.bellows.testing.FakeTrino;
import io.bellows.testing.Rig;
import io.bellows.testing.Samples;
import io.bellows.testing.UnreliableNetwork;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every reader, fed mutations of a good file, gives a result or a clear error. */
class MutatedInputTest {
    private static final int SEEDS = 400;
    private static final Pattern TOKEN = Pattern.compile("\"[^\"\\\\]*\"|[\\w.%-]+|\\S");
    private static final List<String> ODD = List.of(
            "",
            "null",
            "[]",
            "{}",
            "[null]",
            "-1",
            "0",
            "1e999",
            "99999999999999999999",
            "2147483647",
            "\"\"",
            "\"x\"",
            "true",
            "0.5",
            "\"NaN\"",
            "*a",
            "&a",
            "!Ref",
            "${x}",
            "\u0000",
            "\"",
            ",",
            "\"+1000000000-01-01T00:00:00Z\"");

    private static String mutated(String original, Random random) {
        String text = original;
        for (int edits = random.nextInt(1, 3); edits > 0 && !text.isBlank(); edits--) {
            List<MatchResult> tokens = TOKEN.matcher(text).results().toList();
            MatchResult token = tokens.get(random.nextInt(tokens.size()));
            text = text.substring(0, token.start())
                    + (random.nextInt(4) == 0
                            ? tokens.get(random.nextInt(tokens.size())).group()
                            : ODD.get(random.nextInt(ODD.size())))
                    + text.substring(token.end());
        }
        return text;
    }

    private static void mutate(String original, Consumer<String> reader) {
        for (int seed = 0; seed < SEEDS; seed++) {
            String text = mutated(original, new Random(seed * 104_729L));
            try {
                reader.accept(text);
            } catch (BadInput clear) {
                assertThat(clear.getMessage()).as("seed %d", seed).isNotBlank().doesNotContain("Exception", "java.");
            } catch (RuntimeException | AssertionError crash) {
                throw new AssertionError("seed " + seed + " on:\n" + text, crash);
            }
        }
    }

    @Test
    void policies() throws IOException {
        Snapshot snapshot = Json.bind(
                Json.parse(
                        Files.readAllLines(Path.of("examples/recording.jsonl")).get(0)),
                Snapshot.class);
        List<String> policies = new ArrayList<>(
                List.of(
                        "ComputeLimits: {UnitType: VCPU, MinimumCapacityUnits: 1, MaximumCapacityUnits: 9, MaximumCoreCapacityUnits: 3}",
                        "{workerConfig: {maxInstances: 4, weight: 1}, secondaryWorkerConfig: {maxInstances: 9}, basicAlgorithm: {cooldownPeriod: 2m, yarnConfig: {scaleUpFactor: 1}}}"));
        for (Path file : Samples.files(Path.of("examples"), ".*\\.(yaml|json)")) {
            policies.add(Files.readString(file).replaceAll("(?m)#.*", ""));
        }
        policies.forEach(policy -> mutate(policy, text -> {
            Reading reading = PolicyReader.read("p", text);
            assertThat(reading.errors().isEmpty()).isEqualTo(reading.policy().isPresent());
            reading.policy()
                    .ifPresent(read -> assertThat(Engine.decide(read, snapshot, Memory.empty())
                                    .decision()
                                    .explanation())
                            .isNotBlank());
        }));
    }

    @ParameterizedTest
    @CsvSource({"EMR,aws", "DATAPROC,gcp"})
    void events(Cloud cloud, String folder) throws IOException {
        try (Rig rig = new Rig(cloud)) {
            for (Path file : Samples.files(
                    Path.of("events", folder),
                    "(alarm-s|alarm-direct|emr-group|manual|alert-open|metric|cloudevent).*")) {
                mutate(Files.readString(file), rig.handler()::handle);
            }
            assertThat(rig.log)
                    .noneMatch(record -> record.has("cause"))
                    .anyMatch(record -> record.path("type").asText().equals("malformed-event"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"examples/recording.jsonl", "tests/src/test/resources/formats/log-1.jsonl"})
    void recordings(Path file) throws IOException {
        for (String policy : List.of(Rig.RULES, "{max: 9, demand: cost}")) {
            Policy read = PolicyReader.read("p", policy).orElseThrow();
            mutate(Files.readString(file), text -> text.lines().forEach(new Replay(read)::next));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "job_id,submit_seconds,tasks,task_seconds,task_memory_mb,task_vcores\na,1,2,30,1024,1\nb,5,1,9.5,2048,2\n",
                "{\"apps\": {\"app\": [{\"id\": \"a\", \"startedTime\": 1000, \"finishedTime\": 61000, \"memorySeconds\": 245760, \"vcoreSeconds\": 120}]}}",
                "app_id,query_id,submit_seconds,stage_id,parents,tasks,task_seconds\na,1,0,1,,5,9\na,1,0,2,1,5,9\n",
                """
{"Event":"SparkListenerApplicationStart","App ID":"application_1_1"}
{"Event":"SparkListenerJobStart","Job ID":0,"Submission Time":1700000000000,"Stage Infos":[{"Stage ID":0,"Number of Tasks":1,"Parent IDs":[]}]}
{"Event":"SparkListenerTaskEnd","Stage ID":0,"Task End Reason":{"Reason":"Success"},"Task Info":{"Index":0,"Launch Time":1700000001000,"Finish Time":1700000009000}}
"""
            })
    void traces(String trace) {
        mutate(trace, text -> {
            Trace read = read(text, in -> TraceReader.read("t", in, Profile.EMR));
            assertThat(read.size()).isPositive();
            assertThat(read.jobs()).allMatch(job -> job.tasks() > 0 && job.share(Profile.EMR) <= 1);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/ws/v1/cluster/(nodes|metrics|apps)", "/api/v1/applications"})
    void theRepliesOfYarnAndSpark(String requests) {
        try (Rig rig = new Rig(Cloud.EMR)) {
            rig.policy("{max: 9, demand: cost, readSpark: true}");
            ClusterModel model = rig.cluster("j-A", 8, 0).model();
            List<SparkApp.Stage> stages = List.of(
                    SparkApp.Stage.around(List.of(), 20, 30),
                    SparkApp.Stage.around(List.of(), 2, 3000),
                    SparkApp.Stage.around(List.of(0, 1), 4, 9));
            model.submit(new SparkApp("join", List.of(new SparkApp.Query(601, -1, 0, stages))));
            UnreliableNetwork network = rig.network();
            rig.after(8);
            for (int seed = 0; seed < SEEDS / 4; seed++) {
                Random random = new Random(seed * 104_729L);
                network.rewrite(requests, reply -> random.nextInt(3) == 0 ? mutated(reply, random) : reply);
                assertThat(rig.handler()
                                .handle("{\"cluster\": \"emr:j-A\"}")
                                .path("error")
                                .asText())
                        .as("seed %d", seed)
                        .isEmpty();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"MetricDataResults\": [{\"Label\": \"MemoryAllocatedMB\", \"Timestamps\": [\"2026-03-02T09:00:00Z\"], \"Values\": [5]}]}",
                "{\"timeSeries\": [{\"metric\": {\"type\": \"dataproc.googleapis.com/cluster/yarn/memory_size\", \"labels\": {\"status\": \"allocated\"}},"
                        + " \"points\": [{\"interval\": {\"endTime\": \"2026-03-02T09:00:00Z\"}, \"value\": {\"doubleValue\": 5}}]}]}"
            })
    void histories(String history) {
        mutate(
                history,
                text -> assertThat(read(text, in -> HistoryFile.read("h", Text.decode(in.readAllBytes())))
                                .name())
                        .isEqualTo("h"));
    }

    private interface Reader<T> {
        T read(InputStream content) throws IOException;
    }

    private static <T> T read(String text, Reader<T> reader) {
        try {
            return reader.read(new ByteArrayInputStream(text.getBytes(UTF_8)));
        } catch (IOException unexpected) {
            throw new UncheckedIOException(unexpected);
        }
    }

    @Test
    void trinosReplies() throws IOException {
        try (Rig rig = new Rig(Cloud.EMR);
                FakeTrino trino = new FakeTrino(rig, rig.cluster("j-A", 0, 0).model())) {
            rig.policy("{max: 9, demand: cost, readTrino: true}");
            mutate("""
                trino_execution_name_ClusterSizeMonitor_RequiredWorkers 1.0
                trino_execution_name_QueryManager_RunningQueries 2.0
                trino_execution_name_QueryManager_QueuedQueries 0.0
                """, text -> {
                trino.metrics = text;
                assertThat(rig.handler().handle("{\"cluster\": \"emr:j-A\"}").has("cause"))
                        .isFalse();
            });
        }
    }
}
