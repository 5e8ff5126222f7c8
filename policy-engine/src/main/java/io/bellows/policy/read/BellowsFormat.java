package io.bellows.policy.read;

import static java.util.Objects.requireNonNullElse;

import io.bellows.policy.Demand;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.PoolChoice;
import io.bellows.policy.Role;
import io.bellows.policy.Schedule;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Source;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Bellows' own format. */
record BellowsFormat(Findings findings, Values values) {
    /** The least timeout that an EMR fleet takes. */
    private static final Duration SHORTEST_ORDER = Duration.ofMinutes(5);

    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Map<String, Role> ROLES = Map.ofEntries(
            Map.entry("core", Role.CORE),
            Map.entry("task", Role.TASK),
            Map.entry("primary", Role.CORE),
            Map.entry("secondary", Role.TASK),
            Map.entry("master", Role.MASTER));

    private static final Map<String, String> ENGINES =
            Policy.UNREADABLE_ENGINES.stream().collect(Collectors.toMap(name -> name, name -> name));

    private static final Outline OUTLINE = new Outline(
            ": version description min max unit countCore maxOnDemand overrideUpTo maxStepOut"
                    + " maxStepIn demand gracefulDecommissionTimeout orderTimeout readYarn readSpark readTrino shuffle"
                    + " keepShuffleFor forecast ignoreEngines[]",
            "rules[]" + BellowsRules.RULE_KEYS,
            "rules[].when" + BellowsRules.CONDITION_KEYS,
            "pools[]: name role market min max weight nodeMemoryMb nodeVcores single",
            "pools[].rules[]" + BellowsRules.RULE_KEYS,
            "pools[].rules[].when" + BellowsRules.CONDITION_KEYS,
            "holdScaleInWhile[]" + BellowsRules.CONDITION_KEYS,
            "schedules[]: cron zone for min max freeze");

    static final Format FORMAT = new Format(
            "Bellows policy",
            OUTLINE,
            BellowsFormat::recognises,
            (found, placeholders, findings) -> new BellowsFormat(findings, new Values(findings)).read(found.get(0)));

    private static boolean recognises(Node node) {
        return node.parent().isEmpty()
                && Stream.of("version", "min", "max", "rules", "demand", "pools")
                        .anyMatch(node::has);
    }

    private Policy read(Node root) {
        if (values.integer(root.get("version"), 1, Integer.MAX_VALUE).orElse(1) > 1) {
            findings.error(
                    root.get("version"), "newer-version", "this release reads version 1 only", "Upgrade Bellows");
        }
        Limits limits = limits(root);
        List<PoolChoice> pools = root.get("pools").items().stream()
                .map(pool -> pool(pool, root, limits))
                .toList();
        checkPools(root, limits, pools);
        boolean forecast = values.flag(root.get("forecast"));
        if (forecast && !root.has("demand")) {
            findings.error(
                    root.get("forecast"),
                    "missing-key",
                    "the forecast learns from what demand finds that the work needs",
                    "Add 'demand: balanced', or remove this key");
        }
        return new Policy(
                limits,
                pools,
                ruleReader().rules(root),
                values.choice(root.get("demand"), Demand.values()).orElse(null),
                null,
                values.duration(root.get("gracefulDecommissionTimeout"), Duration.ZERO, Policy.LONGEST_DRAIN)
                        .orElse(null),
                root.get("holdScaleInWhile").items().stream()
                        .map(ruleReader()::condition)
                        .toList(),
                root.get("schedules").items().stream()
                        .flatMap(node -> schedule(node, root, limits).stream())
                        .toList(),
                use(root.get("readYarn")),
                values.duration(root.get("orderTimeout"), SHORTEST_ORDER, DAY).orElse(Policy.DEFAULT_ORDER_TIMEOUT),
                values.choice(root.get("shuffle"), Shuffle.values()).orElse(Shuffle.LOCAL),
                use(root.get("readSpark")),
                use(root.get("readTrino")),
                root.get("ignoreEngines").children().stream()
                        .flatMap(name -> values.choice(name, ENGINES).stream())
                        .toList(),
                values.duration(root.get("keepShuffleFor"), Duration.ZERO, DAY).orElse(Policy.DEFAULT_KEEP_SHUFFLE),
                forecast);
    }

    private Source.Use use(Node node) {
        return values.truth(node)
                .map(read -> read ? Source.Use.DEMANDED : Source.Use.OFF)
                .orElse(Source.Use.IF_IT_ANSWERS);
    }

    private BellowsRules ruleReader() {
        return new BellowsRules(findings, values);
    }

    private Limits limits(Node root) {
        int min = values.size(root.get("min")).orElse(0);
        int max = values.size(values.required(root.get("max"))).orElse(Values.LARGEST_SIZE);
        values.ordered(root.get("min"), min, root.get("max"), max);
        Optional<Integer> override = values.size(root.get("overrideUpTo"));
        values.ordered(root.get("max"), max, root.get("overrideUpTo"), override.orElse(max));
        return new Limits(
                min,
                max,
                values.choice(root.get("unit"), Limits.Unit.values()).orElse(Limits.Unit.NODES),
                values.flag(root.get("countCore")),
                values.size(root.get("maxOnDemand")).orElse(null),
                positive(root.get("maxStepOut")),
                positive(root.get("maxStepIn")),
                override.orElse(null));
    }

    private @Nullable Integer positive(Node node) {
        return values.integer(node, 1, 100_000_000).orElse(null);
    }

    private PoolChoice pool(Node node, Node root, Limits limits) {
        Role role = values.choice(node.get("role"), ROLES).orElse(null);
        if (role == Role.MASTER) {
            findings.error(node.get("role"), "master-pool", "the master is never resized", "Choose core or task");
        }
        if (Stream.of("name", "role", "market").noneMatch(node::has)) {
            findings.error(node, "missing-key", "the entry chooses no pool", "Add name, role or market");
        }
        int min = values.size(node.get("min")).orElse(0);
        Optional<Integer> max = values.size(node.get("max"));
        values.ordered(node.get("min"), min, node.get("max"), max.orElse(min));
        max.ifPresent(cap -> values.ordered(node.get("max"), cap, root.get("max"), limits.max()));
        PoolChoice pool = new PoolChoice(
                values.text(node.get("name")).orElse(null),
                role,
                values.choice(node.get("market"), Market.values()).orElse(null),
                min,
                max.orElse(null),
                positive(node.get("weight")),
                positive(node.get("nodeMemoryMb")),
                positive(node.get("nodeVcores")),
                values.flag(node.get("single")),
                ruleReader().rules(node));
        return findings.from(node, pool);
    }

    private void checkPools(Node root, Limits limits, List<PoolChoice> pools) {
        long floors = pools.stream().mapToLong(PoolChoice::min).sum();
        long caps = pools.stream()
                .mapToLong(pool -> requireNonNullElse(pool.max(), limits.max()))
                .sum();
        if (floors > limits.max() || (!pools.isEmpty() && !limits.countCore() && caps < limits.min())) {
            findings.error(
                    root.get("pools"),
                    "impossible-bounds",
                    "the pools' bounds add up to " + floors + " to " + caps + ", outside min " + limits.min()
                            + " and max " + limits.max(),
                    "Make the two ranges meet");
        }
        if ((root.has("demand") || root.has("rules"))
                && pools.stream().anyMatch(pool -> !pool.rules().isEmpty())) {
            findings.error(
                    root.get(root.has("rules") ? "rules" : "demand"),
                    "conflicting-keys",
                    "pools with their own rules cannot also be sized together",
                    "Keep the rules inside the pools, or this key, not both");
        }
    }

    private Optional<Schedule> schedule(Node node, Node root, Limits limits) {
        Optional<Integer> min = values.size(node.get("min"));
        Optional<Integer> max = values.size(node.get("max"));
        boolean freeze = values.flag(node.get("freeze"));
        min.ifPresent(floor -> values.ordered(
                node.get("min"), floor, (max.isPresent() ? node : root).get("max"), max.orElse(limits.max())));
        max.ifPresent(ceiling -> {
            values.ordered(node.get("max"), ceiling, root.get("max"), limits.max());
            values.ordered(root.get("min"), limits.min(), node.get("max"), ceiling);
        });
        if (!node.has("min") && !node.has("max") && !freeze) {
            findings.error(
                    node.get("min"), "missing-key", "the schedule has no effect", "Add min, max or 'freeze: true'");
        }
        ZoneId zone = values.parse(node.get("zone"), "a time zone such as Europe/Berlin or UTC+1", BellowsFormat::zone)
                .orElse(ZoneOffset.UTC);
        Duration length = values.duration(values.required(node.get("for")), MINUTE, Duration.ofDays(31))
                .orElse(MINUTE);
        Schedule.Effect effect = new Schedule.Effect(min.orElse(null), max.orElse(null), freeze);
        String expected = "a cron expression that names a real time, such as \"0 8 * * MON-FRI\"";
        return values.parse(values.required(node.get("cron")), expected, cron -> recurring(cron, zone, length, effect))
                .map(schedule -> findings.from(node, schedule));
    }

    private static Optional<ZoneId> zone(String text) {
        try {
            return Optional.of(ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(text::equalsIgnoreCase)
                    .findFirst()
                    .orElse(text.toUpperCase(Locale.ROOT).replace(" ", ""))));
        } catch (DateTimeException unknown) {
            return Optional.empty();
        }
    }

    private static Optional<Schedule> recurring(String cron, ZoneId zone, Duration length, Schedule.Effect effect) {
        try {
            Schedule schedule = new Schedule(cron, zone, length, effect);
            return schedule.nextStart(Instant.EPOCH).map(unused -> schedule);
        } catch (RuntimeException malformed) {
            // The cron library signals bad input with several unrelated exception types.
            return Optional.empty();
        }
    }
}
