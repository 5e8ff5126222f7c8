package io.bellows.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import io.bellows.faults.World;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** The benchmarks behind {@code tests/bench}. Each ends with a line of JSON, and fails if a figure is past its limit. */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) throws Exception {
        String name = args.length == 0 ? "" : args[0];
        JsonNode result = switch (name.equals("spark") ? name : name + "/" + args.length) {
            case "quality/2" -> new Quality(Path.of(args[1])).compare();
            case "robustness/2" -> new Quality(Path.of(args[1])).robustness();
            case "simulator-speed/2" -> new Quality(Path.of(args[1])).speed();
            case "spark" -> RealSpark.run(List.of(args).subList(1, args.length));
            case "trino/1", "trino/2" -> RealTrino.run(args.length == 2);
            case "spark-reads/1" -> SparkReads.run();
            case "assess/1", "assess/2" ->
                AssessAccuracy.run(args.length == 2 ? Quality.read(Path.of(args[1])) : List.of());
            case "many-clusters/1" -> ManyClusters.run();
            case "mutations/1" -> Mutations.run();
            case "cold-start/1" -> ColdStart.run();
            case "faults/1", "faults/2" -> faults(args.length == 2 ? Long.parseLong(args[1]) : 100_000);
            default -> throw new IllegalArgumentException("tests/bench lists the benchmarks");
        };
        System.out.println(Json.write(result));
        List<String> broken = Limits.broken(name, result);
        broken.forEach(System.err::println);
        System.exit(broken.isEmpty() ? 0 : 1);
    }

    private static JsonNode faults(long seeds) {
        Set<Long> failed = new ConcurrentSkipListSet<>();
        LongAdder resizes = new LongAdder();
        LongAdder reroutes = new LongAdder();
        LongAdder crashes = new LongAdder();
        Map<String, Long> kinds = new ConcurrentSkipListMap<>();
        for (long from = 0; from < seeds; from += 5000) {
            long to = Math.min(seeds, from + 5000);
            LongStream.range(from, to).parallel().forEach(seed -> {
                try {
                    World.Tally run = World.run(seed);
                    resizes.add(run.resizes());
                    reroutes.add(run.reroutes());
                    crashes.add(run.crashes());
                    run.kinds().forEach(kind -> kinds.merge(kind.name().toLowerCase(Locale.ROOT), 1L, Long::sum));
                } catch (AssertionError broken) {
                    failed.add(seed);
                    System.err.println(broken.getMessage());
                }
            });
            System.err.println(to + " seeds, " + failed.size() + " failed");
        }

        return Json.object()
                .put("seeds", seeds)
                .put("failed", failed.size())
                .putPOJO("failedSeeds", failed)
                .put("resizes", resizes.sum())
                .put("reroutes", reroutes.sum())
                .put("crashes", crashes.sum())
                .putPOJO("kinds", kinds);
    }

    static double round(double value) {
        return Math.round(value * 1000) / 1000.0;
    }

    static double percentile(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) Math.ceil(values.size() * share) - 1);
    }

    static void row(Object... cells) {
        System.out.println(Arrays.stream(cells).map(String::valueOf).collect(joining(" | ", "| ", " |")));
    }

    static void heading(String... names) {
        System.out.println();
        row((Object[]) names);
        System.out.println("|---".repeat(names.length) + "|");
    }
}
