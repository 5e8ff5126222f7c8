package io.bellows.policy.read;

import io.bellows.policy.Adjustment;
import io.bellows.policy.Coded;
import io.bellows.policy.Condition;
import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.Metric;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Rule;
import io.bellows.policy.Schedule;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Source;
import io.bellows.policy.Statistic;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes the nearest Bellows policy as YAML, leaving out what is the default. */
public final class PolicyWriter {
    private PolicyWriter() {}

    /** What changes when this reading is written in Bellows' format. */
    public static List<String> differences(Reading reading) {
        List<String> all = new ArrayList<>(reading.differences());
        if (reading.orElseThrow().algorithm() != null) {
            all.add(
                    0,
                    "The factors, fractions and cooldown do not carry over:"
                            + " 'demand: balanced' replaces Google's algorithm within the same limits");
            all.add(
                    1,
                    "gracefulDecommissionTimeout does not carry over:"
                            + " demand relies on long drains, 24h where they can be taken back");
        }
        return all;
    }

    public static String write(Policy policy) {
        Limits limits = policy.limits();
        Demand demand = policy.algorithm() != null ? Demand.BALANCED : policy.demand();
        Keys root = new Keys()
                .put("version", 1)
                .put("min", limits.min())
                .put("max", limits.max())
                .unless(Limits.Unit.NODES, "unit", limits.unit())
                .unless(false, "countCore", limits.countCore())
                .put("maxOnDemand", limits.maxOnDemand())
                .put("overrideUpTo", limits.overrideUpTo())
                .put("maxStepOut", limits.maxStepOut())
                .put("maxStepIn", limits.maxStepIn())
                .put("demand", demand)
                .unless(false, "forecast", policy.forecast())
                .put(
                        "gracefulDecommissionTimeout",
                        policy.algorithm() == null ? policy.gracefulDecommissionTimeout() : null)
                .unless(Policy.DEFAULT_ORDER_TIMEOUT, "orderTimeout", policy.orderTimeout())
                .put("readYarn", stated(policy.readYarn()))
                .put("readSpark", stated(policy.readSpark()))
                .put("readTrino", stated(policy.readTrino()))
                .unless(List.of(), "ignoreEngines", policy.ignoreEngines())
                .unless(Shuffle.LOCAL, "shuffle", policy.shuffle())
                .unless(Policy.DEFAULT_KEEP_SHUFFLE, "keepShuffleFor", policy.keepShuffleFor())
                .list(
                        "pools",
                        policy.pools().equals(Policy.TASK_POOLS) ? List.of() : policy.pools(),
                        PolicyWriter::pool)
                .list("rules", policy.rules(), PolicyWriter::rule)
                .list("holdScaleInWhile", policy.holdScaleInWhile(), PolicyWriter::condition)
                .list("schedules", policy.schedules(), PolicyWriter::schedule);
        DumperOptions layout = new DumperOptions();
        layout.setIndicatorIndent(2);
        layout.setIndentWithIndicator(true);
        layout.setWidth(120);
        layout.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        // YAML takes some characters for printable that would reorder a terminal's text.
        layout.setAllowUnicode(!Text.UNSAFE.matcher(root.map.toString()).find());
        // Block style throughout would give a condition six lines; AUTO alone would put a flat policy on one.
        layout.setDefaultFlowStyle(
                root.map.values().stream().anyMatch(List.class::isInstance)
                        ? DumperOptions.FlowStyle.AUTO
                        : DumperOptions.FlowStyle.BLOCK);
        return new Yaml(layout).dump(root.map);
    }

    private static @Nullable Boolean stated(Source.Use use) {
        return use == Source.Use.IF_IT_ANSWERS ? null : use == Source.Use.DEMANDED;
    }

    private static Keys pool(PoolChoice pool) {
        return new Keys()
                .put("name", pool.name())
                .put("role", pool.role())
                .unless(false, "single", pool.single())
                .put("market", pool.market())
                .unless(0, "min", pool.min())
                .put("max", pool.max())
                .put("weight", pool.weight())
                .put("nodeMemoryMb", pool.nodeMemoryMb())
                .put("nodeVcores", pool.nodeVcores())
                .list("rules", pool.rules(), PolicyWriter::rule);
    }

    private static Keys rule(Rule rule) {
        int amount = rule.adjustment().amount();
        Adjustment.Kind kind = rule.adjustment().kind();
        return new Keys()
                .put("name", rule.name())
                .put("when", condition(rule.when()).map)
                .put(
                        kind == Adjustment.Kind.EXACT ? "size" : amount < 0 ? "remove" : "add",
                        kind == Adjustment.Kind.PERCENT
                                ? Text.number(Math.abs(amount)
                                                + rule.adjustment().hundredths() / 100.0) + "%"
                                : Math.abs(amount))
                .put("cooldown", rule.cooldown());
    }

    private static Keys condition(Condition when) {
        Metric metric = when.metric();
        boolean whole = when.threshold() % 1 == 0 && Math.abs(when.threshold()) < 1e15;
        return new Keys()
                .put("metric", metric.name())
                .unless(Metric.EMR_NAMESPACE, "namespace", metric.namespace())
                .unless(Metric.OWN_CLUSTER, "dimensions", new TreeMap<>(metric.dimensions()))
                .unless(Statistic.AVERAGE, "statistic", metric.statistic())
                .put(when.comparison().key(), whole ? (Object) (long) when.threshold() : (Object) when.threshold())
                .put("for", when.span())
                .unless(BellowsRules.USUAL_PERIOD, "period", when.period())
                .put("missing", when.missingIsZero() ? "zero" : null);
    }

    private static Keys schedule(Schedule schedule) {
        return new Keys()
                .put("cron", schedule.cron())
                .unless("Z", "zone", schedule.zone().getId())
                .put("for", schedule.length())
                .put("min", schedule.effect().min())
                .put("max", schedule.effect().max())
                .unless(false, "freeze", schedule.effect().freeze());
    }

    private static final class Keys {
        private final Map<String, Object> map = new LinkedHashMap<>();

        Keys put(String key, @Nullable Object value) {
            if (value != null) {
                map.put(
                        key,
                        value instanceof Duration duration
                                ? Text.duration(duration)
                                : value instanceof Coded coded ? coded.code() : value);
            }
            return this;
        }

        Keys unless(Object usual, String key, Object value) {
            return usual.equals(value) ? this : put(key, value);
        }

        <T> Keys list(String key, List<T> items, Function<T, Keys> writer) {
            return items.isEmpty()
                    ? this
                    : put(
                            key,
                            items.stream().map(item -> writer.apply(item).map).toList());
        }
    }
}
