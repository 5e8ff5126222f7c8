package io.bellows.core;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Policy;
import io.bellows.policy.read.Finding;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.PolicyWriter;
import io.bellows.policy.read.Reading;
import io.bellows.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicySamplesTest {
    private static final Map<String, String> VARIABLES = Map.ofEntries(
            Map.entry("core_instance_count", "2"),
            Map.entry("core_instance_max_count", "8"),
            Map.entry("task_instance_count", "2"),
            Map.entry("task_instance_max_count", "8"),
            Map.entry("autoscaling_min_capacity", "2"),
            Map.entry("autoscaling_max_capacity", "8"));

    private static Reading read(String prefix) throws IOException {
        Path file = Samples.files(Samples.folder("policies"), prefix + "-.*").get(0);
        return PolicyReader.read(prefix, Files.readAllBytes(file), VARIABLES);
    }

    /** Where a Dataproc policy fixes its primary workers, the bounds are those of its secondary ones. */
    @ParameterizedTest
    @CsvSource({
        "emr-02,2,10,2,",
        "emr-03,2,10,1,no-scale-in",
        "emr-04,0,1,1,no-scale-out unknown-metric",
        "emr-06,2,8,2,hdfs-rule-on-task",
        "emr-07,2,8,4,always-true",
        "emr-08,2,8,2,",
        "emr-16,2,20,4,no-dead-band unknown-metric",
        "managed-01,1,10,0,",
        "managed-02,1,10,0,",
        "managed-04,2,20,0,",
        "dataproc-01,2,10,0,primary-range",
        "dataproc-02,0,10,0,no-scale-in",
        "dataproc-03,0,100,0,",
        "dataproc-04,0,40,0,",
        "dataproc-06,4,110,0,no-scale-in primary-range",
        "dataproc-11,2,3,0,primary-range"
    })
    void givesTheBoundsRulesAndWarningsOf(String sample, int min, int max, int rules, String warnings)
            throws IOException {
        Reading reading = read(sample);
        Policy policy = reading.orElseThrow();
        assertThat(List.of(
                        policy.limits().min(),
                        policy.limits().max(),
                        policy.allRules().size()))
                .containsExactly(min, max, rules);
        assertThat(reading.findings().stream()
                        .map(Finding::code)
                        .distinct()
                        .sorted()
                        .collect(joining(" ")))
                .startsWith(requireNonNullElse(warnings, ""))
                .hasLineCount(warnings == null ? 0 : 1);
        assertThat(PolicyReader.read("imported", PolicyWriter.write(policy))
                        .orElseThrow()
                        .limits())
                .isEqualTo(policy.limits());
    }

    @Test
    void refusesThePolicyOnAMasterGroup() throws IOException {
        assertThat(read("emr-13").errors()).hasLineCount(1).contains("master-pool");
    }
}
