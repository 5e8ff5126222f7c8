package io.bellows.core.sources.spark;

import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.Property;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an application's configuration says of its executors. It does not change while the application runs.
 *
 * @param slots the tasks that one executor runs at once
 * @param most the most executors that it will ask for, if it has such a limit
 * @param steady why its executors do not leave when they are idle, if they do not
 * @param servesBlocks whether the shuffle service goes on serving the cached blocks of an executor that was released
 * @param deadExecutorsKept how many released executors Spark remembers
 */
record SparkSettings(
        int slots,
        int memoryMb,
        @Nullable Integer most,
        @Nullable String steady,
        boolean servesBlocks,
        int deadExecutorsKept) {
    private static final Pattern MEMORY = Pattern.compile("(?i)(\\d{1,9}) *([kmgt]?)b?");
    private static final String DYNAMIC = "spark.dynamicAllocation.";

    /** Executors that idle longer than this would hold a drain open, and on EMR would get no task meanwhile. */
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

    static SparkSettings of(Map<String, String> properties) {
        int cores = Property.positive(properties, "spark.executor.cores").orElse(1);
        int heap = megabytes(properties.get("spark.executor.memory")).orElse(1024);
        int overhead =
                megabytes(properties.get("spark.executor.memoryOverhead")).orElse(Math.max(384, heap / 10));
        Optional<Integer> most = is(properties, DYNAMIC + "enabled", "true")
                ? Property.positive(properties, DYNAMIC + "maxExecutors")
                : Property.positive(properties, "spark.executor.instances").or(() -> Optional.of(2));
        return new SparkSettings(
                Math.max(
                        1,
                        cores / Property.positive(properties, "spark.task.cpus").orElse(1)),
                Math.max(1, heap + overhead),
                most.orElse(null),
                whySteady(properties),
                is(properties, "spark.shuffle.service.fetch.rdd.enabled", "true"),
                Property.positive(properties, "spark.ui.retainedDeadExecutors").orElse(100));
    }

    private static @Nullable String whySteady(Map<String, String> properties) {
        if (!is(properties, DYNAMIC + "enabled", "true")) {
            return "its executors are fixed";
        }
        if (Property.positive(properties, DYNAMIC + "minExecutors").isPresent()) {
            return "it has a minimum of executors";
        }
        if (is(properties, Drains.SHUFFLE_SERVICE, "false")) {
            return "it has no shuffle service, so its executors stay with their output";
        }
        String idle =
                properties.getOrDefault(DYNAMIC + "executorIdleTimeout", "60s").strip();
        return Text.parseDuration(idle.matches("\\d+") ? idle + "s" : idle)
                .filter(time -> time.compareTo(LONGEST_IDLE) > 0)
                .map(time -> "its executors stay for " + Text.duration(time) + " when they are idle")
                .orElse(null);
    }

    private static boolean is(Map<String, String> properties, String key, String value) {
        return properties.getOrDefault(key, "").strip().equalsIgnoreCase(value);
    }

    /** A size without a unit is in MiB. */
    private static Optional<Integer> megabytes(@Nullable String size) {
        Matcher parts = MEMORY.matcher(String.valueOf(size).strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        int power = parts.group(2).isEmpty() ? 0 : "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT)) - 1;
        return Optional.of((int) Math.min(1e8, Long.parseLong(parts.group(1)) * Math.pow(1024, power)));
    }
}
