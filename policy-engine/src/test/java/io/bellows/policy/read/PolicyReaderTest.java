package io.bellows.policy.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Limits;
import io.bellows.policy.Policy;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyReaderTest {
    private static final String EMR = """
            {"Constraints": {"MinCapacity": 1, "MaxCapacity": 9},
             "Rules": [{"Name": "grow",
               "Action": {"SimpleScalingPolicyConfiguration": {"AdjustmentType": "CHANGE_IN_CAPACITY", "ScalingAdjustment": 2}},
               "Trigger": {"CloudWatchAlarmDefinition": {"MetricName": "ContainerPending", "Period": 300,
                 "ComparisonOperator": "GREATER_THAN", "Threshold": 5,
                 "Dimensions": [{"Key": "JobFlowId", "Value": "${emr.clusterId}"}]}}}]}""";

    private static Policy read(String text) {
        return PolicyReader.read("p", text).orElseThrow();
    }

    private static List<String> errors(String text) {
        return PolicyReader.read("p", text).findings().stream()
                .filter(finding -> finding.severity() == Finding.Severity.ERROR)
                .map(finding -> finding.line() + " " + finding.code() + " " + finding.field())
                .toList();
    }

    @Test
    void readsAFileHoweverItWasSaved() {
        Stream.of(
                        ("\uFEFF" + EMR).getBytes(UTF_8),
                        EMR.getBytes(StandardCharsets.UTF_16),
                        ("\uFEFF" + EMR).getBytes(StandardCharsets.UTF_16LE),
                        EMR.replace("\n", "\r\n").replace("  ", "\t").getBytes(UTF_8),
                        ("// café ${unused}\n/* b */" + EMR).getBytes(StandardCharsets.ISO_8859_1),
                        EMR.replace("GREATER_THAN", "greater_than")
                                .replace("300", "\"300\"")
                                .getBytes(UTF_8))
                .forEach(bytes -> assertThat(
                                PolicyReader.read("p", bytes, Map.of()).orElseThrow())
                        .isEqualTo(read(EMR)));
    }

    @Test
    void reportsEveryProblemOnceWithItsLineAndField() {
        assertThat(errors("""
                min: 9
                max: 3
                rules:
                  - when: {metrik: AppsPending, above: 1}
                    add: some
                schedules: {cron: "0 8 * * *"}
                demand: cost
                demand: speed
                """))
                .containsExactly(
                        "1 impossible-bounds min",
                        "4 unknown-key rules[0].when.metrik",
                        "5 bad-value rules[0].add",
                        "6 wrong-type schedules",
                        "8 duplicate-key demand (again)");
    }

    @Test
    void aRulesBadCooldownDoesNotHideThatItDoesNothing() {
        assertThat(PolicyReader.read("p", "{max: 9, rules: [{when: {metric: IsIdle, above: 0}, cooldown: soon}]}")
                        .errors())
                .contains("cooldown", "remove");
    }

    @Test
    void refusesAKeyAtTheWrongDepthAndSaysWhereItBelongs() {
        assertThat(PolicyReader.read("p", EMR.replace("\"Name\": \"grow\",", "\"Name\": \"grow\", \"CoolDown\": 60,"))
                        .errors())
                .contains("misplaced-key", "Rules[].Action.SimpleScalingPolicyConfiguration.CoolDown");
        assertThat(PolicyReader.read("p", "{\"AutoScalingPolicy\": " + EMR + ", \"MaxCapacity\": 4}")
                        .errors())
                .contains("outside the policy");
    }

    @Test
    void refusesACoreCapAboveTheMaximumNamingBothFields() {
        assertThat(PolicyReader.read(
                                "p",
                                "ComputeLimits: {UnitType: Instances, MinimumCapacityUnits: 1, MaximumCapacityUnits: 2, MaximumCoreCapacityUnits: 3}")
                        .errors())
                .contains("MaximumCoreCapacityUnits (3) is above MaximumCapacityUnits (2)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cron: '0 8 * *'",
                "cron: '0 25 * * *'",
                "cron: '0 0 30 2 *'",
                "cron: '0 8 * * *', zone: Europe/Nowhere"
            })
    void refusesAMalformedSchedule(String fields) {
        assertThat(errors("{max: 9, schedules: [{for: 1h, min: 2, " + fields + "}]}"))
                .singleElement()
                .asString()
                .contains("bad-value schedules[0]");
    }

    @Test
    void takesNoBreakSpacesForSpacesAndKeepsTheParsersAdviceToItself() {
        assertThat(PolicyReader.read("p", "min:\u00a01\nmax:\u00a09")
                        .orElseThrow()
                        .limits())
                .isEqualTo(new Limits(1, 9, Limits.Unit.NODES, false, null, null, null, null));
        assertThat(PolicyReader.read("p", "{\"max\": NaN}").errors()).contains("'NaN'. Correct");
    }

    @Test
    void listsUnfilledPlaceholdersAndKeepsValuesAsText() {
        String template = EMR.replace(": 1,", ": ${var.least},")
                .replace(": 9", ": ${most}")
                .replace("grow", "${name}");
        assertThat(PolicyReader.read("p", template).errors())
                .hasLineCount(1)
                .contains("no value for var.least, most, name");
        Policy filled = PolicyReader.read(
                        "p", template.getBytes(UTF_8), Map.of("least", "2", "most", "7", "name", "a\", \"b\": $1"))
                .orElseThrow();
        assertThat(filled.limits()).extracting(Limits::min, Limits::max).containsExactly(2, 7);
        assertThat(filled.rules().get(0).name()).isEqualTo("a\", \"b\": $1");
    }

    @Test
    void givesEachGroupOfATemplateItsOwnPool() {
        String policy = "AutoScalingPolicy: " + EMR.replace("\n", " ").replace(": 9", ": !Ref Most");
        Policy read = read(
                "Parameters: {Most: {Default: 12}}\nResources:\n  A: {Name: !Sub '${Unknown}', InstanceRole: CORE, "
                        + policy + "}\n  B: {Name: batch, " + policy + "}");
        assertThat(read.pools())
                .extracting(pool ->
                        pool.label() + " " + pool.max() + " " + pool.rules().size())
                .containsExactly("core 12 1", "batch 12 1");
        assertThat(read(PolicyWriter.write(read))).isEqualTo(read);
    }

    @Test
    void importsTheCloudsOwnAlgorithmsAsDemandWithinTheSameLimits() {
        Reading dataproc = PolicyReader.read(
                "p",
                "{workerConfig: {maxInstances: 2}, secondaryWorkerConfig: {maxInstances: 40}, basicAlgorithm: {yarnConfig: {scaleUpFactor: 1}}}");
        assertThat(PolicyWriter.write(dataproc.orElseThrow()))
                .isEqualTo("version: 1\nmin: 0\nmax: 40\ndemand: balanced\n");
        assertThat(PolicyWriter.differences(dataproc)).anyMatch(line -> line.contains("do not carry over"));
        assertThat(
                        PolicyWriter.write(
                                read(
                                        "{UtilizationPerformanceIndex: 100, ComputeLimits: {UnitType: VCPU, MinimumCapacityUnits: 8, MaximumCapacityUnits: 80, MaximumOnDemandCapacityUnits: 16}}")))
                .contains("unit: vcpus", "countCore: true", "maxOnDemand: 16", "demand: speed");
    }

    @Test
    void refusesANewerVersionAndADocumentWithoutAPolicy() {
        assertThat(errors("{version: 2, max: 3}")).containsExactly("1 newer-version version");
        assertThat(errors("")).containsExactly("1 no-policy ");
    }

    @Test
    void readsTerraformsStateFileAndNamesTheResourcesWhereThereAreSeveral() {
        String values =
                "{\"secondary_worker_config\": [{\"max_instances\": 44}], \"worker_config\": [{\"max_instances\": 2}], \"basic_algorithm\": [{\"yarn_config\": [{\"scale_up_factor\": 1, \"scale_down_factor\": 1, \"graceful_decommission_timeout\": \"1h\"}]}]}";
        String resource =
                "{\"type\": \"google_dataproc_autoscaling_policy\", \"name\": \"%s\", \"instances\": [{\"attributes\": "
                        + values + "}]}";
        String state = "{\"version\": 4, \"terraform_version\": \"1.9.5\", \"resources\": [%s]}";
        assertThat(PolicyReader.read("state", state.formatted(resource.formatted("day")))
                        .orElseThrow()
                        .limits()
                        .max())
                .isEqualTo(44);
        assertThat(PolicyReader.read(
                                "state", state.formatted(resource.formatted("day") + "," + resource.formatted("night")))
                        .errors())
                .contains("policy.day", "policy.night");
    }
}
