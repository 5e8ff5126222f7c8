package io.bellows.core.sources.spark;

import static io.bellows.core.cloud.Property.is;

import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.Property;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
public record SparkSettings(
        int slots,
        int memoryMb,
        @Nullable Integer most,
        @Nullable String steady,
        boolean servesBlocks,
        int deadExecutorsKept) {
    private static final Pattern MEMORY = Pattern.compile("(?i)(\\d{1,15}) *([bkmgt]?)b?");
    /** EMR's Spark has this default of its own, which its settings do not list. */
    private static final double EMR_OVERHEAD = 0.1875;

    private static final String DYNAMIC = "spark.dynamicAllocation.";

    /** Executors that idle longer than this would hold a drain open, and on EMR would get no task meanwhile. */
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

    public static SparkSettings of(Map<String, String> properties, Cloud cloud) {
        int cores = Property.positive(properties, "spark.executor.cores").orElse(1);
        int heap = megabytes(properties.get("spark.executor.memory")).orElse(1024);
        double factor = Stream.of("spark.executor.memoryOverheadFactor", "spark.yarn.executor.memoryOverheadFactor")
                .map(key -> properties.getOrDefault(key, "").strip())
                .filter(text -> text.matches("\\d?\\.?\\d{1,9}"))
                .map(Double::valueOf)
                .findFirst()
                .orElse(cloud == Cloud.EMR ? EMR_OVERHEAD : 0.1);
        int leastOverhead =
                megabytes(properties.get("spark.executor.minMemoryOverhead")).orElse(384);
        int overhead = megabytes(properties.get("spark.executor.memoryOverhead"))
                .or(() -> megabytes(properties.get("spark.yarn.executor.memoryOverhead")))
                .orElse(Math.max(leastOverhead, (int) (heap * factor)));
        // Only this size is in bytes when it has no unit.
        String offHeapSize =
                properties.getOrDefault("spark.memory.offHeap.size", "").strip();
        int offHeap = is(properties, "spark.memory.offHeap.enabled", "true")
                ? megabytes(offHeapSize.replaceFirst("^\\d+$", "$0b")).orElse(0)
                : 0;
        int python = is(properties, "spark.yarn.isPython", "true")
                ? megabytes(properties.get("spark.executor.pyspark.memory")).orElse(0)
                : 0;
        Optional<Integer> most = is(properties, DYNAMIC + "enabled", "true")
                ? Property.positive(properties, DYNAMIC + "maxExecutors")
                : Property.positive(properties, "spark.executor.instances").or(() -> Optional.of(2));
        int taskCpus = Property.positive(properties, "spark.task.cpus").orElse(1);
        return new SparkSettings(
                Math.max(1, cores / taskCpus),
                Math.max(1, heap + overhead + offHeap + python),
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

    /** A size without a unit is in MiB. */
    private static Optional<Integer> megabytes(@Nullable String size) {
        Matcher parts = MEMORY.matcher(String.valueOf(size).strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        int power =
                parts.group(2).isEmpty() ? 0 : "bkmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT)) - 2;
        return Optional.of((int) Math.min(1e8, Long.parseLong(parts.group(1)) * Math.pow(1024, power)));
    }
}
