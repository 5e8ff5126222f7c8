package io.bellows.policy.read;

import io.bellows.policy.Adjustment;
import io.bellows.policy.Comparison;
import io.bellows.policy.Condition;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import io.bellows.policy.Rule;
import io.bellows.policy.Statistic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** EMR's {@code AutoScalingPolicy}. Each policy that is attached to an instance group becomes one pool. */
record EmrRulesFormat(Findings findings, Values values) {
    private static final int DAY_SECONDS = 86_400;
    private static final Outline OUTLINE = new Outline(
            ": Status.*",
            "Constraints: MinCapacity MaxCapacity",
            "Rules[]: Name Description",
            "Rules[].Action: Market",
            "Rules[].Action.SimpleScalingPolicyConfiguration: ScalingAdjustment AdjustmentType CoolDown",
            "Rules[].Trigger.CloudWatchAlarmDefinition:"
                    + " ComparisonOperator MetricName Period Threshold EvaluationPeriods Namespace Statistic Unit",
            "Rules[].Trigger.CloudWatchAlarmDefinition.Dimensions[]: Key Value");
    private static final Map<String, Comparison> OPERATORS = Map.ofEntries(
            Map.entry("LESS_THAN", Comparison.BELOW),
            Map.entry("LESS_THAN_OR_EQUAL", Comparison.AT_MOST),
            Map.entry("GREATER_THAN", Comparison.ABOVE),
            Map.entry("GREATER_THAN_OR_EQUAL", Comparison.AT_LEAST));
    private static final Map<String, Adjustment.Kind> ADJUSTMENTS = Map.ofEntries(
            Map.entry("CHANGE_IN_CAPACITY", Adjustment.Kind.COUNT),
            Map.entry("PERCENT_CHANGE_IN_CAPACITY", Adjustment.Kind.PERCENT),
            Map.entry("EXACT_CAPACITY", Adjustment.Kind.EXACT));
    private static final Pattern UNITS = Pattern.compile(
            "none|percent|(micro|milli)?seconds|(count|(kilo|mega|giga|tera)?(bytes|bits))((per)?second)?");

    static final Format FORMAT = new Format(
            "EMR automatic scaling policy",
            OUTLINE,
            EmrRulesFormat::recognises,
            (found, placeholders, findings) ->
                    new EmrRulesFormat(findings, new Values(findings)).read(found, placeholders));

    private static boolean recognises(Node node) {
        // CloudFormation templates have other things called Rules and Constraints, so look one level in.
        return !node.has("AutoScalingPolicy")
                && ((node.key().equals("AutoScalingPolicy") && node.kind() == Node.Kind.MAP && !node.has("Properties"))
                        || node.get("Constraints").has("MaxCapacity")
                        || node.get("Constraints").has("MinCapacity")
                        || node.get("Rules").items().stream().anyMatch(rule -> rule.has("Trigger")));
    }

    private Policy read(List<Node> found, Placeholders placeholders) {
        List<PoolChoice> pools = found.stream()
                .map(node -> findings.from(node, pool(node, placeholders)))
                .toList();
        findings.differs("A scale-in's cooldown holds only scale-in; on EMR it holds every rule");
        findings.differs(
                "No rule shrinks the cluster while containers wait or while a metric that the rules read is stale");
        Limits limits = Limits.ofAll(pools);
        if (pools.size() > 1) {
            findings.differs("The groups share one cooldown, since Bellows makes one decision per cluster");
            return Policy.plain(limits, pools);
        }
        PoolChoice only = pools.get(0);
        PoolChoice where = only.withMin(0).withMax(null).withRules(List.of());
        return Policy.plain(limits, List.of(where)).withRules(only.rules());
    }

    private PoolChoice pool(Node policy, Placeholders placeholders) {
        Node constraints = values.required(policy.get("Constraints"));
        int min = values.size(values.required(constraints.get("MinCapacity"))).orElse(0);
        int max = values.size(values.required(constraints.get("MaxCapacity"))).orElse(min);
        values.ordered(constraints.get("MinCapacity"), min, constraints.get("MaxCapacity"), max);
        Optional<Node> group = policy.parent();
        group.ifPresent(node -> values.checkEncoding(node.get("Name")));
        Role role = group.map(node -> roleOf(node, placeholders)).orElse(Role.TASK);
        List<Rule> rules = values.required(policy.get("Rules")).items().stream()
                .map(rule -> findings.from(rule, rule(rule)))
                .toList();
        if (role == Role.MASTER) {
            findings.error(
                    policy,
                    "master-pool",
                    "the policy is attached to the master group, which can never be resized",
                    "Remove it, or attach it to a core or task group");
        }
        Optional<String> name = group.flatMap(node -> placeholders
                .tryFill(node.get("Name"))
                .or(() -> placeholders.tryFill(node.get("Id")).filter(id -> id.startsWith("ig-"))));
        // A cluster has one core group, but may have many task groups.
        return PoolChoice.of(role, min, max, null)
                .withName(name.orElse(null))
                .withSingle(name.isEmpty() && role == Role.TASK)
                .withRules(rules);
    }

    /** The API states a group's role in a field; CloudFormation, in a field or in the key that holds the group. */
    private static Role roleOf(Node group, Placeholders placeholders) {
        String stated = placeholders
                .tryFill(group.get("InstanceGroupType"))
                .or(() -> placeholders.tryFill(group.get("InstanceRole")))
                .orElse(group.key());
        String word = Values.fold(stated);
        return word.startsWith("master") ? Role.MASTER : word.startsWith("core") ? Role.CORE : Role.TASK;
    }

    private Rule rule(Node node) {
        Node action = values.required(node.get("Action"));
        if (values.choice(action.get("Market"), Market.values()).isPresent()) {
            findings.differs("Action.Market is left out: an instance group has one market,"
                    + " and EMR does not use it there either");
        }
        Node simple = values.required(action.get("SimpleScalingPolicyConfiguration"));
        Adjustment.Kind kind =
                values.choice(simple.get("AdjustmentType"), ADJUSTMENTS).orElse(Adjustment.Kind.COUNT);
        int amount = values.integer(
                        values.required(simple.get("ScalingAdjustment")),
                        kind == Adjustment.Kind.EXACT ? 0 : -Values.LARGEST_SIZE,
                        Values.LARGEST_SIZE)
                .orElse(1);
        if (!node.get("Description").text().isEmpty()) {
            findings.differs("Rule descriptions are left out");
        }
        String name = values.text(values.required(node.get("Name"))).orElse("");
        Condition when =
                condition(values.required(values.required(node.get("Trigger")).get("CloudWatchAlarmDefinition")));
        int cooldown = values.integer(simple.get("CoolDown"), 0, DAY_SECONDS).orElse(0);
        return new Rule(name, when, new Adjustment(kind, amount, 0), Duration.ofSeconds(cooldown));
    }

    private Condition condition(Node alarm) {
        values.parse(
                        alarm.get("Unit"),
                        "a CloudWatch unit such as PERCENT or COUNT",
                        unit -> Optional.of(unit)
                                .filter(text -> UNITS.matcher(Values.fold(text)).matches()))
                .ifPresent(unit ->
                        findings.differs("Unit is left out: Bellows reads a metric in whatever unit it is published"));
        Map<String, String> dimensions = new TreeMap<>();
        for (Node pair : alarm.get("Dimensions").items()) {
            String key = values.text(values.required(pair.get("Key"))).orElse("");
            String value = values.text(values.required(pair.get("Value"))).orElse("");
            // describe-cluster prints the id that EMR filled in for the placeholder.
            boolean resolved =
                    pair.lineage().anyMatch(node -> node.get("Id").text().equals(value));
            boolean clusterKey = key.equalsIgnoreCase("JobFlowId");
            dimensions.put(clusterKey ? "JobFlowId" : key, clusterKey && resolved ? Metric.CLUSTER_ID : value);
        }
        Metric metric = new Metric(
                values.text(values.required(alarm.get("MetricName"))).orElse(""),
                values.text(alarm.get("Namespace")).orElse(Metric.EMR_NAMESPACE),
                dimensions.isEmpty() ? Metric.OWN_CLUSTER : dimensions,
                values.choice(alarm.get("Statistic"), Statistic.values()).orElse(Statistic.AVERAGE));
        int period = values.integer(values.required(alarm.get("Period")), 1, DAY_SECONDS)
                .orElse(1);
        Comparison comparison = values.choice(values.required(alarm.get("ComparisonOperator")), OPERATORS)
                .orElse(Comparison.BELOW);
        double threshold = values.threshold(values.required(alarm.get("Threshold")), metric)
                .orElse(0.0);
        int periods = values.integer(alarm.get("EvaluationPeriods"), 1, DAY_SECONDS / period)
                .orElse(1);
        return findings.from(
                alarm, new Condition(metric, comparison, threshold, Duration.ofSeconds(period), periods, false));
    }
}
