package io.bellows.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plants small bugs with PIT in protection, sizing and the readers, one at a time, and counts those that a quick test catches. */
final class Mutations {
    private static final Pattern MUTANT =
            Pattern.compile("(?m)^\\w+\\.java,io\\.bellows\\.([a-z.]+)\\.[A-Z][^,]*,[^,]*,[^,]*,\\d+,(\\w+),");
    private static final Path REPORT = Path.of("tests/target/mutations");

    private Mutations() {}

    static JsonNode run() throws IOException, InterruptedException {
        String mutated = Stream.of("policy-engine", "functions/core")
                .map(module ->
                        Path.of(module, "target/classes").toAbsolutePath().toString())
                .collect(joining(","));
        Process pit = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        String.join(
                                File.pathSeparator,
                                mutated.replace(",", File.pathSeparator),
                                "policy-engine/target/test-classes",
                                System.getProperty("java.class.path"),
                                Services.INSTALLED + "/pitest/*"),
                        "org.pitest.mutationtest.commandline.MutationCoverageReport",
                        "--targetClasses=io.bellows.engine.work.*,io.bellows.engine.protection.*,io.bellows.engine.sizing.*,io.bellows.core.sources.*",
                        "--excludedClasses=*Builder,*Builder$*",
                        "--mutableCodePaths=" + mutated,
                        "--targetTests=io.bellows.engine.*Test,io.bellows.core.sources.*Test",
                        "--excludedTestClasses=*.ArchitectureTest,*.ForecastTest",
                        "--sourceDirs=policy-engine/src/main/java,functions/core/src/main/java",
                        "--reportDir=" + REPORT,
                        "--outputFormats=CSV,HTML",
                        "--threads=2",
                        "--jvmArgs=-XX:TieredStopAtLevel=1,-XX:+UseSerialGC,-Xmx512m")
                .redirectErrorStream(true)
                .redirectOutput(Files.createDirectories(REPORT).resolve("log").toFile())
                .start();
        if (pit.waitFor() != 0) {
            throw new AssertionError("PIT failed; see " + REPORT.resolve("log"));
        }
        Map<String, DoubleSummaryStatistics> byPackage = MUTANT.matcher(
                        Files.readString(REPORT.resolve("mutations.csv")))
                .results()
                .collect(Collectors.groupingBy(
                        row -> row.group(1),
                        TreeMap::new,
                        Collectors.summarizingDouble(row -> row.group(2).matches("SURVIVED|NO_COVERAGE") ? 0 : 1)));
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        Bench.heading("Package", "Mutants", "Caught");
        byPackage.forEach((name, caught) -> {
            Bench.row(name, caught.getCount(), Bench.round(caught.getAverage()));
            all.combine(caught);
        });
        return Json.object().put("mutants", all.getCount()).put("caught", Bench.round(all.getAverage()));
    }
}
