package io.bellows.policy.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.policy.Limits;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies as people and their tools write them. */
class AsWrittenTest {
    private static Reading read(String text) {
        return PolicyReader.read("p", text);
    }

    private static List<String> codes(String text) {
        return read(text).findings().stream().map(Finding::code).toList();
    }

    @ParameterizedTest
    @CsvSource({"2.5h,9000", "90 sec,90", "3 Minutes,180", "1 hr 15 mins,4500", "PT20M,1200", "0.5d,43200", "1h30m,5400"
    })
    void durations(String text, long seconds) {
        assertThat(read("max:\t4\t# tabs\ngracefulDecommissionTimeout: " + text)
                        .orElseThrow()
                        .gracefulDecommissionTimeout())
                .hasSeconds(seconds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "5 months", "5ms", "-5m", "PT-5M", "1,5h"})
    void whatIsNoDurationIsRefused(String text) {
        assertThat(codes("max: 4\norderTimeout: '" + text + "'")).containsExactly("bad-value");
    }

    @ParameterizedTest
    @CsvSource({
        "30 6 * * sun-tue,UTC,2026-03-08T06:30:00Z",
        "@daily,UTC+2,2026-03-04T22:00:00Z",
        "cron(0 9 ? * 2 *),GMT-05:00,2026-03-09T14:00:00Z",
        "0 9 15 * ? *,utc,2026-03-15T09:00:00Z"
    })
    void cronExpressionsAndZones(String cron, String zone, Instant next) {
        Policy policy = read("{max: 4, schedules: [{cron: '%s', zone: '%s', for: 1w, min: 1}]}".formatted(cron, zone))
                .orElseThrow();
        assertThat(policy.schedules()
                        .get(0)
                        .nextStart(Instant.parse("2026-03-04T12:00:00Z"))
                        .orElseThrow()
                        .toInstant())
                .isEqualTo(next);
    }

    @Test
    void percentagesKeepTheirFractionThroughAnImport() {
        Policy policy =
                read("{max: 400, rules: [{when: {metric: HDFSUtilization, above: 80%, missing: zero}, add: 2.5%}]}")
                        .orElseThrow();
        assertThat(policy.rules().get(0).adjustment().applyTo(200)).isEqualTo(205);
        assertThat(read(PolicyWriter.write(policy)).orElseThrow().rules()).isEqualTo(policy.rules());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {max: 2.000}|bad-value
            {max: 9, holdScaleInWhile: [{metric: ContainerPendingRatio, above: 75%}]}|bad-value
            {max: 9, holdScaleInWhile: [{metric: YARNMemoryAvailablePercentage, below: 0.2}]}|ambiguous-number
            {max: 9, holdScaleInWhile: [{metric: MemoryAllocatedMB, above: 50.000}]}|ambiguous-number
            {max: 9, holdScaleInWhile: [{metric: A, namespace: N, above: 0, for: 1h, period: 1s}]}|long-window
            {max: 9, maxOnDemand: 0, pools: [{market: spot}, {market: on-demand}]}|unusable-pool
            {max: 9, demand: cost, rules: [{when: {metric: CapacityRemainingGB, below: 9}, add: 1}]}|hdfs-rule-on-task
            {max: 50, schedules: [{cron: 0 9 1 * *, for: 1h, min: 30}, {cron: 0 0 * * SUN, for: 1d, max: 5}]}|schedule-conflict
            ComputeLimits={UnitType=VCPU,MinimumCapacityUnits=2}|other-language
            resource "aws_emr_managed_scaling_policy" "a" { compute_limits { unit_type = "VCPU" } }|other-language
            {"Constraints": {"MinCapacity": <LEAST>}}|unfilled-placeholder
            {"Constraints": {"MinCapacity": {{ least }}}}|unfilled-placeholder
            """)
    void whatWouldBeMisreadOrCannotWorkIsNamed(String policy, String code) {
        assertThat(codes(policy)).containsExactly(code);
    }

    @Test
    void stepsThatJumpTheBandAreNamedAndGentleOnesAreNot() {
        String policy = """
                max: 24
                rules:
                  - {when: {metric: YARNMemoryAvailablePercentage, below: 20}, add: 8}
                  - {when: {metric: YARNMemoryAvailablePercentage, above: 45}, remove: %d}""";
        assertThat(codes(policy.formatted(8))).containsExactly("step-jumps-band");
        assertThat(codes(policy.formatted(1))).isEmpty();
    }

    @Test
    void aNameInAnotherEncodingIsNamed() {
        byte[] saved = "{max: 9, pools: [{name: Größe}]}".getBytes(Charset.forName("windows-1252"));
        assertThat(PolicyReader.read("p", saved, Map.of()).findings())
                .extracting(Finding::code)
                .containsExactly("not-unicode");
    }

    @Test
    void aTemplatesParametersAndItsReferenceToItsClusterAreUnderstood() {
        Policy policy = read("""
                Parameters: {MaximumCapacityUnits: {Type: Number, Default: 11}}
                Resources:
                  Etl: {Type: AWS::EMR::Cluster}
                  Tasks:
                    Type: AWS::EMR::InstanceGroupConfig
                    Properties:
                      AutoScalingPolicy:
                        Constraints: {MinCapacity: 0, MaxCapacity: !Ref MaximumCapacityUnits}
                        Rules:
                          - Name: up
                            Action: {SimpleScalingPolicyConfiguration: {ScalingAdjustment: 1}}
                            Trigger:
                              CloudWatchAlarmDefinition:
                                {MetricName: AppsPending, ComparisonOperator: GREATER_THAN, Threshold: 1, Period: 300,
                                 Dimensions: [{Key: JobFlowId, Value: !Sub "${Etl}"}, {Key: Name, Value: "${Cluster.Name}"}]}
                """).orElseThrow();
        assertThat(policy.limits().max()).isEqualTo(11);
        assertThat(policy.rules().get(0).when().metric().dimensions())
                .containsValues(Metric.CLUSTER_ID, Metric.CLUSTER_NAME);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "compute_limits: {unit_type: Instances, minimum_capacity_units: 0, maximum_capacity_units: 12}",
                "{constraints: {min_capacity: 0, max_capacity: 12}, rules: []}",
                """
        {"format_version": "1.0", "values": {"root_module": {"child_modules": [{"resources": [
          {"type": "google_dataproc_autoscaling_policy", "sensitive_values": {"basic_algorithm": [{}]}, "values": {
            "timeouts": null, "policy_id": "p", "worker_config": [{"min_instances": 2, "max_instances": 2, "weight": 1}],
            "secondary_worker_config": [{"min_instances": 0, "max_instances": 12, "weight": 1}],
            "basic_algorithm": [{"cooldown_period": "120s", "yarn_config": [{"scale_up_factor": 1, "scale_down_factor": 1}]}]}}]}]}}}""",
                """
        {"format_version": "1.2", "planned_values": {"root_module": {"resources": [
          {"type": "aws_emr_managed_scaling_policy", "values": {"compute_limits": [{"unit_type": "Instances",
            "minimum_capacity_units": 1, "maximum_capacity_units": 12, "maximum_ondemand_capacity_units": 0,
            "maximum_core_capacity_units": null}]}}]}}, "resource_changes": [{"after": {"compute_limits": []}}]}""",
                """
        {"format_version": "1.0", "values": {"root_module": {"resources": [{"type": "aws_emr_instance_group", "values": {
          "name": "tasks", "autoscaling_policy": "{\\"Constraints\\": {\\"MinCapacity\\": 0, \\"MaxCapacity\\": 12}, \\"Rules\\": []}"}}]}}}"""
            })
    void snakeCaseAndTerraformsJson(String document) {
        assertThat(read(document).orElseThrow().limits())
                .extracting(Limits::max, Limits::maxOnDemand)
                .containsExactly(12, null);
    }

    @Test
    void anImportWritesAnyNameAsText() {
        Policy policy =
                read("{\"max\": 3, \"rules\": [{\"name\": \"a\\u009b\\u202eb\", \"when\": {\"metric\": \"IsIdle\", \"below\": 1}, \"add\": 1}]}")
                        .orElseThrow();
        String written = PolicyWriter.write(policy);
        assertThat(written).isASCII().doesNotContain("binary");
        assertThat(read(written).orElseThrow().rules()).isEqualTo(policy.rules());
    }
}
