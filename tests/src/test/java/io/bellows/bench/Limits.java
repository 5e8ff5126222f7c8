package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What each benchmark's figures are held to. {@code docs/contributing/benchmarks.md} says what they mean. */
final class Limits {
    /**
     * A benchmark, a pattern of the paths of figures in its result, and the limit. A list's figures are numbered from zero.
     * Where Bellows misses a target, the limit only keeps the figure from getting worse, and the row ends with that target.
     */
    private static final String TABLE = """
            quality         /(emr|emr-yarn|dataproc)/0                   <= 0.70
            quality         /(emr|emr-yarn|dataproc)/[12]                <= 0.45
            quality         /.*[sS]park/emr/0                            <= 0.95
            quality         /.*[sS]park/emr/[12]                         <= 1.05
            quality         /.*[sS]park/emr/3                            <= 0.015
            quality         /.*[sS]park/emr/4                            <= 0.96
            quality         /.*[sS]park/emr-yarn/[04]                    <= 0.95
            quality         /.*[sS]park/emr-yarn/1                       <= 0.88
            quality         /.*[sS]park/emr-yarn/2                       <= 0.92
            quality         /.*[sS]park/emr-yarn/3                       <= 0.01
            quality         /.*[sS]park/emr-spark/0                      <= 0.70
            quality         /.*[sS]park/emr-spark/[124]                  <= 0.80
            quality         /.*[sS]park/(emr-spark|dataproc.*)/3         <= 0.005
            quality         /.*[sS]park/dataproc.*/[04]                  <= 1
            quality         /.*[sS]park/dataproc/1                       <= 0.90
            quality         /.*[sS]park/dataproc/2                       <= 1
            quality         /.*[sS]park/dataproc-spark/1                 <= 0.30
            quality         /.*[sS]park/dataproc-spark/2                 <= 0.33
            quality         /.*[sS]park/reactive/1                       <= 0.80
            quality         /.*[sS]park/reactive/4                       <= 0.95
            quality         /.*/billOfSeeingMore/emr.*                   <= 1
            quality         /.*/billOfSeeingMore/dataproc-spark          <= 1.01  misses 1
            quality         /.*/billOverReactiveAtEqualDelay             <= 0.92  misses 0.85
            quality         /.*/(cost/0|speed/1)                         <= 1
            quality         /.*/(cost/1|speed/0)                         >= 1
            quality         /forecast/short/(emr.*|dataproc/0)           <= 0.8
            quality         /forecast/(given/emr|pipelines/emr.*)/[01]   <= 0.8
            quality         /forecast/(given|pipelines)/.*/0             <= 0.82  misses 0.8
            quality         /forecast/(short|given|pipelines)/.*/1       <= 0.89  misses 0.8
            quality         /forecast/weekdays/.*                        <= 0.93  misses 0.8
            quality         /forecast/(loose|unscheduled)/.*             <= 1.02
            robustness      /.*/[012]                                    <= 0.90
            simulator-speed /tenTimesTheJobsRatio                        <= 12
            assess          /worstPaidError                              <= 0.05
            assess          /rangeHoldsTheTruth                          >= 0.833
            assess          /medianRange                                 <= 1.6
            assess          /overstated                                  <= 0.5
            many-clusters   /fleets/quotaShare                           <= 0.5
            many-clusters   /groups/quotaShare                           <= 1
            many-clusters   /.*/p99SecondsToResize                       <= 120
            many-clusters   /perClusterOverFifty/.*                      <= 1.2
            cold-start      /(aws|gcp)Ratio                              <= 1.45  misses 1.2
            cold-start      /(aws|gcp)WarmRatio                          <= 1.45
            spark-reads     /unread                                      <= 0
            spark-reads     /shareOfTheMemory                            <= 0.75
            mutations       /caught                                      >= 0.85
            faults          /failed                                      <= 0
            spark           /harmed                                      <= 0
            trino           /(queriesFailed|rightsTakenFromOthers)       <= 0
            trino           /(workersRemoved|controlQueriesFailed)       >= 1
            """;

    private Limits() {}

    /** The figures that are past their limits. A result with no figure to hold is a failure too. */
    static List<String> broken(String benchmark, JsonNode result) {
        Map<String, Double> figures = new TreeMap<>();
        collect("", Json.parse(Json.write(result)), figures);
        List<String> broken = new ArrayList<>();
        int held = 0;
        for (String[] limit : TABLE.lines()
                .map(line -> line.strip().split(" +"))
                .filter(row -> row[0].equals(benchmark))
                .toList()) {
            for (String path : figures.keySet().stream()
                    .filter(one -> one.matches(limit[1]))
                    .toList()) {
                double room = Double.parseDouble(limit[3]) - figures.get(path);
                held++;
                if (!(limit[2].equals("<=") ? room >= 0 : room <= 0)) {
                    broken.add(path + " is " + figures.get(path) + ", and must be " + limit[2] + " " + limit[3]);
                }
            }
        }
        return held == 0 ? List.of("no figure of " + benchmark + " has a limit") : broken;
    }

    private static void collect(String path, JsonNode node, Map<String, Double> figures) {
        if (node.isValueNode()) {
            figures.put(path, node.isNumber() ? node.asDouble() : Double.NaN);
        }
        node.forEachEntry((name, value) -> collect(path + "/" + name, value, figures));
        IntStream.range(0, node.isArray() ? node.size() : 0)
                .forEach(index -> collect(path + "/" + index, node.get(index), figures));
    }
}
