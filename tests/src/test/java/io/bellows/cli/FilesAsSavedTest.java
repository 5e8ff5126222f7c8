package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.cli.Shell.Run;
import io.bellows.engine.Cloud;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings and traces as people and their tools save them. */
class FilesAsSavedTest {
    private static final String REPLAY = "replay --policy examples/rules.yaml -";
    private static final String HEADER = "id,submit_seconds,tasks,task_seconds,task_memory_mb,task_vcores\n";
    private static final String APP = """
            {"id": "%s", "startedTime": 1772442000000, "finishedTime": 1772442600000, "memorySeconds": 7372800}""";

    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private final Shell shell = new Shell(rig);

    @TempDir
    Path folder;

    private static String snapshot(Object time, String timeKey) {
        return """
                {"time": %s, "cluster": {"cloud": "EMR", "id": "j-A", "state": "RUNNING"}, \
                "pools": [{"id": "t", "role": "TASK", "market": "ON_DEMAND", "requested": 1, "running": 1}], \
                "metrics": {"YARNMemoryAvailablePercentage": [{"%s": %1$s, "value": 3}]}}
                """.formatted(time, timeKey);
    }

    private Run simulate(String trace, String policy) throws IOException {
        return shell.typing(
                trace, "simulate --json --trace - --policy " + Files.writeString(folder.resolve("p.yaml"), policy));
    }

    private Run simulate(String trace) throws IOException {
        return simulate(trace, "{max: 20, demand: balanced}");
    }

    @Test
    void aRecordingMayUseTheCloudsSpellingsAndHoldOtherProgramsLines() {
        Run run = shell.typing("Task timed out\n" + snapshot(1772442360, "time") + "\tat some.Frame\n", REPLAY);
        assertThat(run.out()).startsWith("2026-03-02T09:06:00Z j-A scale-out").hasLineCount(1);
        assertThat(run.err()).contains("Lines passed over: 2");
    }

    @Test
    void aRecordingThatWouldBeMisreadIsRefused() {
        assertThat(shell.typing(snapshot(1772442360, "timestamp"), REPLAY).err())
                .contains("-:1", "'timestamp' and no 'time'");
        assertThat(shell.typing(snapshot(1772442360, "time") + snapshot(1772442000, "time"), REPLAY)
                        .err())
                .contains("-:2", "oldest first");
    }

    @Test
    void namesStayTextOnOneLineAndAReasonIsStoredWhole() throws IOException {
        Path policy = Files.writeString(folder.resolve("p.json"), """
                {"max": 9, "rules": [{"name": "a\\u009b\\u202e\\nb", "when": {"metric": "YARNMemoryAvailablePercentage", "below": 9}, "add": 1}]}""");
        assertThat(shell.typing(snapshot(1772442360, "time"), "replay --policy " + policy + " -")
                        .out())
                .contains("a   b")
                .hasLineCount(1);
        rig.cluster("j-A", 1, 0);
        shell.run("pause emr:j-A --reason " + "x".repeat(300));
        assertThat(rig.alarm("j-A").path("explanation").asText()).contains("x".repeat(300));
    }

    @Test
    void rowsAreKeptByWhatTheyHoldAndThoseLeftOutAreCounted() throws IOException {
        JsonNode result = simulate(HEADER + "#7,0,4,60,1024,1\n# a remark\n8,60,2,30,1024,1\n,,6,90,,\n")
                .json();
        assertThat(result.path("jobs").asInt()).isEqualTo(2);
        assertThat(result.path("caveat").asText()).contains("1 holding totals", "1 starting with '#'");
    }

    @Test
    void exportsThatOverlapCountEachApplicationOnce() throws IOException {
        String export = "{\"apps\": {\"app\": [" + APP + "," + APP + "]}}";
        JsonNode result = simulate(export.formatted("a", "b") + export.formatted("b", "c"))
                .json();
        assertThat(result.path("jobs").asInt()).isEqualTo(3);
        assertThat(result.path("caveat").asText()).contains("1 repeating");
        assertThat(simulate("{\"app\": " + APP.formatted("a") + "}")
                        .json()
                        .path("jobs")
                        .asInt())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1772719200", "1772719200000", "2026-03-05T15:00:00+01:00", "2026-03-05 14:00:00"})
    void aTraceKeepsItsDatesSoTheRightScheduleApplies(String thursdayAfternoon) throws IOException {
        Run run = simulate(
                HEADER + "a," + thursdayAfternoon + ",80,60,3072,1\n",
                "{max: 20, schedules: [{cron: 30 13 * * THU, for: 1h, min: 8}]}");
        assertThat(run.json().at("/results/0/meanDelaySeconds").asDouble()).isZero();
    }

    @Test
    void anEmptyRecordingIsAnError() {
        assertThat(shell.typing("", REPLAY).err()).contains("no line is a snapshot");
    }

    @Test
    void applicationsWhoseTimesWereTurnedIntoSecondsAreRefused() throws IOException {
        assertThat(simulate(
                                "{\"apps\": {\"app\": [{\"startedTime\": 1772442000, \"finishedTime\": 1772442300, \"memorySeconds\": 9000}]}}")
                        .err())
                .contains("startedTime is in seconds");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"<apps/>|XML", "{\"MetricDataResults\": []}|CloudWatch", "{\"nodes\": {}}|lists no applications"})
    void aWrongFormatIsNamed(String trace, String name) throws IOException {
        assertThat(simulate(trace).err()).contains(name, "/ws/v1/cluster/apps");
    }

    @Test
    void anOversizedTraceIsRefusedBeforeItIsRead() throws IOException {
        Path trace = folder.resolve("huge.csv");
        try (RandomAccessFile file = new RandomAccessFile(trace.toFile(), "rw")) {
            file.setLength(70 << 20);
        }
        assertThat(shell.run("simulate --trace " + trace).err()).contains("at most 64 MB");
    }

    @Test
    void aManagedScalingPolicyIsNotShownAsEmrsOwnResult() throws IOException {
        Run run = simulate(
                HEADER + "a,0,1,60,1024,1\n",
                "ComputeLimits: {UnitType: Instances, MinimumCapacityUnits: 2, MaximumCapacityUnits: 9}");
        assertThat(run.json().at("/results/0/policy").asText()).contains("not EMR managed scaling");
    }
}
