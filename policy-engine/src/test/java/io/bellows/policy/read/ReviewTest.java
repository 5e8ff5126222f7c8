package io.bellows.policy.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReviewTest {
    private static final String FREE = "metric: YARNMemoryAvailablePercentage, ";
    private static final String GROW = "{when: {" + FREE + "below: 15}, add: 5}";
    private static final String SHRINK = "{when: {" + FREE + "above: 75}, remove: 5}";

    private static String warnings(String policy) {
        Reading reading = PolicyReader.read("p", policy);
        assertThat(reading.errors()).isEmpty();
        return reading.findings().stream().map(Finding::toString).collect(joining("\n"));
    }

    private static String ofRules(String... rules) {
        return warnings("{max: 200, rules: [" + String.join(", ", rules) + "]}");
    }

    @Test
    void aSoundPolicyGivesNoWarning() {
        assertThat(ofRules(GROW, SHRINK)).isEmpty();
    }

    @Test
    void flagsAScaleInRuleThatIsAlwaysTrue() {
        assertThat(ofRules(GROW, "{when: {metric: ContainerPendingRatio, atLeast: 0}, remove: 1}"))
                .contains("[always-true]");
    }

    @Test
    void flagsARuleNamedForScaleInThatAddsNodesWhenIdle() {
        assertThat(ofRules(GROW, "{name: ScaleInMemory, when: {" + FREE + "above: 75}, add: 1}"))
                .contains("[misleading-name]", "an idle cluster would grow to its maximum");
    }

    @Test
    void flagsInvertedRules() {
        assertThat(ofRules(GROW.replace("add", "remove"), SHRINK.replace("remove", "add"))
                        .lines())
                .filteredOn(line -> line.contains("[inverted-rule]"))
                .hasSize(2);
    }

    @Test
    void flagsSlowGrowthWithItsHours() {
        assertThat(ofRules(GROW.replace("add: 5", "add: 1"), SHRINK)).contains("[slow-growth]", "16.7 hours");
    }

    @Test
    void flagsOneWayRulesEqualThresholdsAndShortPeriods() {
        assertThat(ofRules(GROW)).contains("[no-scale-in]");
        assertThat(ofRules(SHRINK)).contains("[no-scale-out]");
        assertThat(ofRules(GROW, SHRINK.replace("75", "15"))).contains("[no-dead-band]");
        assertThat(ofRules(GROW.replace("15", "15, for: 1m"), SHRINK)).contains("[short-period]");
    }

    @Test
    void flagsARuleThatCanNeverFireAndAMetricThatEmrDoesNotPublish() {
        assertThat(ofRules(GROW, SHRINK.replace("75", "100"))).contains("[never-fires]");
        assertThat(ofRules(GROW, SHRINK.replace("YARNMemory", "YarnMemmory")))
                .contains("[unknown-metric]", "nearest name is YARNMemoryAvailablePercentage");
    }

    @Test
    void flagsAMetricThatOnlyManagedScalingPublishes() {
        assertThat(ofRules(GROW, SHRINK.replace("YARNMemoryAvailablePercentage", "TaskNodesRunning")))
                .contains("[managed-scaling-metric]");
        assertThat(ofRules(GROW, SHRINK.replace("YARNMemoryAvailablePercentage", "CoreNodesRunning")))
                .isEmpty();
    }

    @Test
    void flagsAShortDrainUnderDemand() {
        assertThat(warnings("{max: 9, demand: cost, gracefulDecommissionTimeout: 1h}"))
                .contains("[short-drain]");
    }

    @Test
    void flagsARuleOnHdfsThatResizesTaskNodes() {
        assertThat(ofRules(GROW, SHRINK, "{when: {metric: HDFSUtilization, above: 80}, add: 1}"))
                .contains("[hdfs-rule-on-task]");
    }

    @Test
    void flagsADataprocPolicyThatResizesPrimaryWorkersOrNeverShrinks() {
        assertThat(
                        warnings(
                                "{workerConfig: {minInstances: 2, maxInstances: 10}, basicAlgorithm: {yarnConfig: {scaleUpFactor: 0.5, scaleDownFactor: 0}}}"))
                .contains("[primary-range]", "[no-scale-in]");
    }
}
