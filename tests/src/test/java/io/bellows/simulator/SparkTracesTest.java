package io.bellows.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.github.luben.zstd.ZstdOutputStream;
import io.bellows.core.BadInput;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.EventLogFiles;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import io.bellows.simulator.traces.TraceReader;
import io.bellows.testing.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;

class SparkTracesTest {
    private static final String JOB = """
        {"Event":"SparkListenerApplicationStart","App ID":"application_1_1"}
        {"Event":"SparkListenerJobStart","Job ID":0,"Submission Time":1700000000000,"Stage Infos":[\
        {"Stage ID":0,"Number of Tasks":2},{"Stage ID":1,"Number of Tasks":1,"Parent IDs":[0]}]}
        """;
    private static final String TASKS = task(0, 0, "Success")
            + task(0, 1, "FetchFailed")
            + task(0, 1, "Success")
            + task(0, 1, "Success")
            + task(1, 0, "Success");

    @TempDir
    Path folder;

    private static String task(int stage, int index, String reason) {
        return """
            {"Event":"SparkListenerTaskEnd","Stage ID":%d,"Task Type":"ShuffleMapTask","Task End Reason":{"Reason":"%s"},\
            "Task Info":{"Index":%d,"Launch Time":1700000000000,"Finish Time":1700000060000}}
            """.formatted(stage, reason, index);
    }

    private static Trace read(byte[] bytes) throws IOException {
        return TraceReader.read("log", new ByteArrayInputStream(bytes), Profile.EMR);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "zstd", "lz4", "snappy", "zip"})
    void everyCodecGivesEachTaskThatSucceededOnce(String codec) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = switch (codec) {
            case "zstd" -> new ZstdOutputStream(bytes);
            case "lz4" -> new LZ4BlockOutputStream(bytes);
            case "snappy" -> new SnappyOutputStream(bytes);
            case "zip" -> new ZipOutputStream(bytes);
            default -> bytes;
        }) {
            if (out instanceof ZipOutputStream zip) {
                zip.putNextEntry(new ZipEntry("application_1_1"));
            }
            out.write((JOB + TASKS).getBytes(UTF_8));
        }
        assertThat(read(bytes.toByteArray()).taskHours()).isEqualTo(3 / 60.0);
    }

    @Test
    void aRollingLogIsReadInTheOrderOfItsNumbersAndAsFarAsItGoes() throws IOException {
        Path log = Files.createDirectory(folder.resolve("eventlog_v2_application_1_1"));
        Files.writeString(log.resolve("events_2_application_1_1"), JOB);
        Files.writeString(log.resolve("events_10_application_1_1"), TASKS + "{\"Event\":\"SparkListenerTa");
        Files.writeString(log.resolve("appstatus_application_1_1.inprogress"), "");
        Trace trace = EventLogFiles.read(folder);
        assertThat(trace.tasks()).isEqualTo(3);
        assertThat(trace.caveat().orElseThrow()).contains("cut short");
    }

    @Test
    void aRealLogGivesItsTotals() throws IOException {
        Trace trace = read(Files.readAllBytes(Samples.CAPTURED.resolve("sql-events.jsonl")));
        assertThat(trace.tasks()).isEqualTo(31);
        assertThat(trace.taskHours()).isCloseTo(0.034, within(0.0006));
    }

    @Test
    void aLogWhoseTimesAreSecondsIsRefused() throws IOException {
        String log = Files.readString(Samples.CAPTURED.resolve("sql-events.jsonl"));

        assertThatThrownBy(
                        () -> read(log.replaceAll("(\\b1\\d{9})\\d{3}\\b", "$1").getBytes(UTF_8)))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("is in seconds");
    }

    @Test
    void aLogThatEndsAnywhereInsideItsLastEventSaysSo() throws IOException {
        String log =
                Files.readString(Samples.CAPTURED.resolve("sql-events.jsonl")).strip();

        for (int end = log.lastIndexOf('\n') + 2; end < log.length(); end++) {
            assertThat(read(log.substring(0, end).getBytes(UTF_8)).caveat().orElseThrow())
                    .contains("cut short");
        }
    }

    @Test
    void aLogWhoseKeysWerePutInAnotherOrderIsStillALog() throws IOException {
        String log = Files.readString(Samples.CAPTURED.resolve("sql-events.jsonl"));
        String start = "{\"Spark Version\": \"3.5.0\", \"Event\": \"SparkListenerLogStart\"}\n";
        assertThat(read((start + log).getBytes(UTF_8)).tasks()).isEqualTo(31);
    }

    @Test
    void aStageOfACsvTraceWaitsForItsParents() throws IOException {
        Trace trace = read(
                "app_id,query_id,submit_seconds,stage_id,parents,tasks,task_seconds\na,1,0,9,4;7,1,60\na,1,0,4,,1,60\na,1,0,7,4,1,60\n"
                        .getBytes(UTF_8));
        assertThat(trace.spark().get(0).queries().get(0).stages())
                .map(SparkApp.Stage::parents)
                .containsExactly(List.of(), List.of(0), List.of(0, 1));
    }

    @Test
    void aStageTraceWhoseParentsLeadInACircleIsRefused() {
        assertThatThrownBy(() -> read(
                        "app_id,query_id,submit_seconds,stage_id,parents,tasks,task_seconds\na,1,0,1,2,5,9\na,1,0,2,1,5,9\n"
                                .getBytes(UTF_8)))
                .hasMessageContaining("log:2")
                .hasMessageContaining("circle");
    }

    private static Result run(String policy, Profile profile) {
        Trace day = SyntheticSpark.day(3, List.of(SyntheticSpark.Kind.BATCH));
        return Simulation.run(
                Contender.of(
                        "policy",
                        PolicyReader.read("p", "{max: 198, demand: balanced" + policy + "}")
                                .orElseThrow()),
                day,
                profile);
    }

    @Test
    void ignoringShuffleDataRedoesWorkUnlessTheDrainWaits() {
        assertThat(run(", shuffle: remote", Profile.EMR).redone()).isGreaterThan(0.1);
        assertThat(run(", shuffle: remote", Profile.EMR.withWaitingDrain()).redone())
                .isZero();
    }

    @Test
    void patienceRedoesLittleAndReadingSparkNothingAtALowerCost() {
        Result patient = run("", Profile.EMR);
        Result informed = run(", readSpark: true", Profile.EMR);
        assertThat(patient.redone()).isLessThan(0.02);
        assertThat(informed.redone()).isZero();
        assertThat(informed.nodeHours())
                .isLessThan(
                        run(", readYarn: true, readSpark: false", Profile.EMR).nodeHours());
    }
}
