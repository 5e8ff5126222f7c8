package io.bellows.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.Demand;
import io.bellows.policy.read.PolicyReader;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.Trace;
import io.bellows.simulator.traces.TraceReader;
import io.bellows.testing.SyntheticJobs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class SimulationTest {
    private static final String HEADER = "job_id,submit_seconds,tasks,task_seconds,task_memory_mb,task_vcores\n";

    private static Trace read(String text) throws IOException {
        return TraceReader.read("t.csv", new ByteArrayInputStream(text.getBytes(UTF_8)), Profile.EMR);
    }

    private static Result run(String policy, Profile profile, Job... jobs) {
        return Simulation.run(
                Contender.of("p", PolicyReader.read("p", policy).orElseThrow()),
                new Trace("t", List.of(jobs), Optional.empty(), Trace.UNDATED_START, List.of(), Optional.empty()),
                profile);
    }

    @Test
    void measuresACaseThatCanBeWorkedOutByHand() {
        // 16 tasks start on the core nodes.
        // The third node is billed from 0 and boots at 300 s, when it takes the other 8.
        Result result = run("{min: 1, max: 1}", Profile.EMR, new Job(0, 24, 1000, 3072, 1));
        assertThat(result.meanDelaySeconds()).isEqualTo(300);
        assertThat(result.nodeHours()).isCloseTo(3 * 1300 / 3600.0, within(1e-9));
        assertThat(result.waste()).isCloseTo(0.3, within(1e-9));
    }

    @Test
    void aDrainKillsOnlyWhatOutlastsThePolicysOwnTimeout() {
        String policy =
                "{max: 2, gracefulDecommissionTimeout: %s, schedules: [{cron: '0 0 * * MON', for: 20m, min: 2}, {cron: '20 0 * * MON', for: 9h, max: 0}]}";
        assertThat(Stream.of("10m", "3h")
                        .map(timeout -> run(policy.formatted(timeout), Profile.DATAPROC, new Job(600, 4, 7200, 3072, 1))
                                .tasksKilled()))
                .containsExactly(2, 0);
    }

    @ParameterizedTest
    @FieldSource("io.bellows.model.Profile#ALL")
    void costWastesLessThanBalancedAndSpeedDelaysLess(Profile profile) {
        List<Result> results = Arrays.stream(Demand.values())
                .map(demand -> Simulation.run(Contender.demand(demand, 198), SyntheticJobs.day(1, profile), profile))
                .toList();
        assertThat(results)
                .isSortedAccordingTo(Comparator.comparingDouble(Result::waste))
                .isSortedAccordingTo(
                        Comparator.comparingDouble(Result::meanDelaySeconds).reversed())
                .allMatch(result -> result.tasksKilled() == 0);
    }

    @Test
    void readsATraceAsASpreadsheetSavesIt() throws IOException {
        assertThat(
                        read("\uFEFFJobs, March\r\n\r\nTasks;Submit Seconds;TASK_SECONDS;task_memory_mb;task_vcores\r\n;;;;\r\n\"4\";10;2,5;1024;1\r\n")
                                .jobs())
                .isEqualTo(read(HEADER + "a,10,4,2.5,1024,1").jobs());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "b,5,x,9,1024,1|tasks is 'x'",
                "b,5,1,9|task_memory_mb is empty",
                "b,5,1,9,\"1,024\",1|grouped number",
                "b,5,1,9,99999,1|fits no node",
                "b,5,1,9,5,1024,1|more cells"
            })
    void aBadRowIsAnErrorWithItsLine(String row, String problem) {
        assertThatThrownBy(() -> read(HEADER + "a,1,1,1,1,1\n\n" + row + "\n"))
                .hasMessageStartingWith("t.csv:4: ")
                .hasMessageContaining(problem);
    }

    @Test
    void aRowOfSumsIsNoJobButAJobCalledTotalIs() throws IOException {
        String jobs =
                "job_id,submit_seconds,tasks,task_seconds,task_memory_mb,task_vcores\na,1,2,30,1024,1\ntotal,5,3,9,2048,1\n";
        assertThat(read(jobs + "Total,6,5,39,3072,2\n").jobs())
                .extracting(Job::tasks)
                .containsExactly(2, 3);
    }

    @Test
    void estimatesTaskShapesFromYarnsApplicationsAndSaysSo() throws IOException {
        Trace trace = read(
                "{\"apps\": {\"app\": [{\"startedTime\": 1772442000000, \"finishedTime\": 1772442100000, \"memorySeconds\": 819200, \"vcoreSeconds\": 400}]}}");
        assertThat(trace.jobs()).containsExactly(new Job(0, 4, 100, 2048, 1));
        assertThat(trace.caveat().orElseThrow()).contains("estimated");
    }
}
