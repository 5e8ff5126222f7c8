package io.bellows.policy.read;

import static java.util.Objects.requireNonNullElse;

import io.bellows.policy.Condition;
import io.bellows.policy.DataprocAlgorithm;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import io.bellows.policy.Rule;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Warns about policies that are well formed but unlikely to do what their author meant. */
record Review(Findings findings, Node root, Policy policy) {
    private static final Duration SHORT_DRAIN = Duration.ofHours(3);
    private static final int MOST_PERIODS = 500;

    void run() {
        for (Condition when :
                policy.conditions().stream().filter(findings::partIsSound).toList()) {
            source(when);
            window(when);
            if (when.metric().isStandard()) {
                range(when);
            }
        }
        Limits limits = policy.limits();
        boolean byDemand = policy.demand() != null;
        new RuleReview(findings, limits.min(), limits.max(), byDemand).run(policy.rules());
        for (PoolChoice pool : policy.pools()) {
            new RuleReview(findings, pool.min(), requireNonNullElse(pool.max(), limits.max()), byDemand)
                    .run(pool.rules());
        }
        drain();
        hdfsRules();
        onDemandPools();
        ScheduleReview.run(findings, policy.schedules());
        if (policy.algorithm() != null && findings.partIsSound(policy.algorithm())) {
            algorithm(policy.algorithm());
        }
    }

    /** Whether the series will exist. */
    private void source(Condition when) {
        Metric metric = when.metric();
        String cluster = metric.dimensions().getOrDefault("JobFlowId", Metric.CLUSTER_ID);
        if (!cluster.equals(Metric.CLUSTER_ID)) {
            findings.warnOfPart(
                    when,
                    "fixed-cluster-id",
                    "the metric is that of " + Text.quote(cluster) + ", whichever cluster the policy scales",
                    "Write " + Metric.CLUSTER_ID);
        }
        if (metric.namespace().equals(Metric.EMR_NAMESPACE)
                && !Metrics.STANDARD.contains(metric.name())
                && !metric.name().contains("/")) {
            findings.warnOfPart(
                    when,
                    "unknown-metric",
                    "EMR does not publish " + Text.quote(metric.name()) + "; the nearest name is "
                            + Outline.nearest(metric.name(), Metrics.STANDARD, 300)
                                    .orElse("none"),
                    "Correct the name, or ignore this if you publish the metric yourself");
        }
        if (KnownMetrics.needsManagedScaling(metric)) {
            findings.warnOfPart(
                    when,
                    "managed-scaling-metric",
                    "EMR publishes " + metric.name()
                            + " only under managed scaling or auto-termination, and a missing series blocks scale-in",
                    "Use MRActiveNodes or MemoryTotalMB, or ignore this if the cluster has auto-termination");
        }
    }

    /** Whether the period and the threshold suit the series. */
    private void range(Condition when) {
        Metric metric = when.metric();
        boolean everyMinute =
                policy.readYarn() == Source.Use.DEMANDED || Metrics.BEYOND_CLOUDWATCH.contains(metric.name());
        if (when.period().toMinutes() < 1 || (!everyMinute && when.period().toMinutes() < 5 && periodWasChosen(when))) {
            findings.warnOfPart(
                    when,
                    "short-period",
                    "the period of " + Text.duration(when.period())
                            + " is below the metric's interval (5m in CloudWatch,"
                            + " 1m on Dataproc or from YARN), so one point decides",
                    "Use a period of at least that interval");
        }
        boolean atZero = when.comparison().holds(0, when.threshold());
        if (atZero == when.comparison().holds(KnownMetrics.ceiling(metric), when.threshold())) {
            findings.warnOfPart(
                    when,
                    atZero ? "always-true" : "never-fires",
                    metric.name() + " is " + (atZero ? "always " : "never ") + when.test(),
                    "Choose a threshold inside the metric's range, and check the comparison");
        }
    }

    /** 'for: 7m' implies periods of a minute without asking for them. */
    private boolean periodWasChosen(Condition when) {
        Node source = findings.sourceOf(when);
        return when.periods() == 1 || source.has("period") || source.has("Period");
    }

    private void window(Condition when) {
        if (when.periods() > MOST_PERIODS && !when.metric().isStandard()) {
            findings.warnOfPart(
                    when,
                    "long-window",
                    "the condition has " + when.periods()
                            + " periods. If its points are sent to Bellows, they are kept in coarser form than that",
                    "Use a longer 'period'");
        }
    }

    private void hdfsRules() {
        for (PoolChoice pool : policy.pools()) {
            boolean together = pool.rules().isEmpty();
            boolean reachesCore = (together ? policy.pools().stream() : Stream.of(pool))
                    .anyMatch(one -> one.role() == Role.CORE || (one.role() == null && one.name() != null));
            Optional<Rule> aboutHdfs = (together ? policy.rules() : pool.rules())
                    .stream()
                            .filter(rule -> KnownMetrics.isAboutHdfs(rule.when().metric()))
                            .findFirst();
            if (!reachesCore && aboutHdfs.isPresent()) {
                findings.warnOfPart(
                        aboutHdfs.get(),
                        "hdfs-rule-on-task",
                        "the rule watches HDFS, but resizes task nodes, which store no HDFS data",
                        "Attach the policy to the core group, or add 'pools: [{role: core}]'");
                return;
            }
        }
    }

    private void onDemandPools() {
        policy.pools().stream()
                .filter(pool -> pool.market() == Market.ON_DEMAND
                        && Objects.equals(policy.limits().maxOnDemand(), 0))
                .forEach(pool -> findings.warnOfPart(
                        pool,
                        "unusable-pool",
                        "this on-demand pool can never grow, because maxOnDemand is 0",
                        "Raise maxOnDemand, or remove the pool"));
    }

    private void drain() {
        Duration drain = policy.gracefulDecommissionTimeout();
        DataprocAlgorithm algorithm = policy.algorithm();
        Node at = (algorithm == null ? root : findings.sourceOf(algorithm)).get("gracefulDecommissionTimeout");
        if (drain != null && policy.demand() != null && drain.compareTo(SHORT_DRAIN) < 0) {
            findings.warn(
                    at,
                    "short-drain",
                    "demand shrinks promptly and relies on long drains, but tasks still running after "
                            + Text.duration(drain) + " would be killed",
                    "Remove the key, or set it above your longest job");
        } else if (Duration.ZERO.equals(drain) && (algorithm == null || algorithm.downFactor() > 0)) {
            findings.warn(
                    at,
                    "short-drain",
                    "a timeout of zero kills whatever runs on a removed node",
                    "Set it above your longest job");
        }
    }

    private void algorithm(DataprocAlgorithm algorithm) {
        if (algorithm.upFactor() == 0) {
            findings.warnOfPart(
                    algorithm,
                    "no-scale-out",
                    "scaleUpFactor is 0, so the cluster never grows",
                    "Set it between 0.05 and 1");
        }
        if (algorithm.downFactor() == 0 || algorithm.downMinFraction() >= algorithm.downFactor()) {
            findings.warnOfPart(
                    algorithm,
                    "no-scale-in",
                    "with this scaleDownFactor and scaleDownMinWorkerFraction the cluster practically never shrinks",
                    "Raise the factor, or lower the fraction");
        }
    }
}
