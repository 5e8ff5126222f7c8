package io.bellows.bench;

import io.bellows.policy.Coded;
import io.bellows.policy.read.PolicyReader;
import java.time.Duration;

/** The policies under which real Spark runs. */
enum Scaler implements Coded {
    /** Bellows is called about twenty times as often as in a deployment, so output is kept for a shorter time too. */
    QUICK("{max: 3, demand: balanced, keepShuffleFor: 20s}", Duration.ofSeconds(90)),
    BARE("{max: 3, demand: balanced}", Duration.ofSeconds(90)),
    /** A rule needs a new point after each resize, and YARN's come a minute apart. */
    IMPORTED(
            "{\"Constraints\": {\"MinCapacity\": 0, \"MaxCapacity\": 3}, \"Rules\": [" + rule("ContainerPending", 0, 3)
                    + ", " + rule("YARNMemoryAvailablePercentage", 50, -3) + "]}",
            Duration.ofSeconds(180));

    final String policy;

    /** How long a node may stay after the work has ended and its data has expired. */
    final Duration longestStay;

    Scaler(String policy, Duration longestStay) {
        this.policy = policy;
        this.longestStay = longestStay;
    }

    private static String rule(String metric, int above, int change) {
        return """
    {"Name": "%1$s", "Action": {"SimpleScalingPolicyConfiguration": {"ScalingAdjustment": %3$d}},
     "Trigger": {"CloudWatchAlarmDefinition":
       {"MetricName": "%1$s", "ComparisonOperator": "GREATER_THAN", "Threshold": %2$d, "Period": 60}}}""".formatted(metric, above, change);
    }

    Duration keepsOutputFor() {
        return PolicyReader.read("policy", policy).orElseThrow().keepShuffleFor();
    }
}
