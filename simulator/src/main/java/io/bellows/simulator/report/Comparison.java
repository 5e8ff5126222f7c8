package io.bellows.simulator.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.model.Profile;
import io.bellows.policy.Text;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.traces.Trace;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Several policies on one trace: the table that the terminal, the JSON and the report page all show. */
public record Comparison(Trace trace, Profile profile, double pricePerNodeHour, List<Result> results) {
    static final List<String> COLUMNS = List.of(
            "Policy", "Node-hours", "Cost", "Waste", "Mean delay", "Weighted delay", "p95 delay", "Killed", "Resizes");

    /** The headings of {@link #cells}. A Spark workload has more than {@link #COLUMNS}, and event logs have more still. */
    List<String> columns() {
        int more = trace.asItRan().isPresent() ? 3 : Math.min(1, trace.spark().size());
        Stream<String> extra = Stream.of("Work redone", "Duration", "Executor-hours");
        return Stream.concat(COLUMNS.stream(), extra.limit(more)).toList();
    }

    /** What the event logs record, under the same headings. The nearer a row of the model comes to it, the more the others can be believed. */
    Optional<List<String>> asItRan() {
        return trace.asItRan()
                .map(real -> Stream.of(
                                List.of("as it ran"),
                                Collections.nCopies(COLUMNS.size(), "-"),
                                List.of(
                                        Money.minutes(3600 * real.hours()),
                                        real.executorHours() > 0 ? Text.number(real.executorHours()) : "-"))
                        .flatMap(List::stream)
                        .toList());
    }

    /** The headings, a row for each policy, and any for the real run. */
    public List<List<String>> rows() {
        return Stream.of(Stream.of(columns()), results.stream().map(this::cells), asItRan().stream())
                .flatMap(rows -> rows)
                .toList();
    }

    public String caption() {
        return String.format(
                Locale.ROOT,
                "Simulated, not measured: %s (%,d %s) on %s,"
                        + " with nodes of %d vcores and %,d MB that boot in %s and cost $%s an hour.%s",
                trace.name(),
                trace.size(),
                trace.spark().isEmpty()
                        ? (trace.size() == 1 ? "job" : "jobs")
                        : (trace.size() == 1 ? "Spark query" : "Spark queries"),
                profile.name(),
                profile.nodeVcores(),
                profile.nodeMemoryMb(),
                Text.duration(profile.boot()),
                BigDecimal.valueOf(pricePerNodeHour).toPlainString(),
                trace.caveat().map(caveat -> "\n" + caveat).orElse(""));
    }

    Result baseline() {
        return results.stream().filter(Result::baseline).findFirst().orElse(results.get(0));
    }

    /** The first policy, or the balanced one, against the first baseline. */
    public String conclusion() {
        Result ours = results.stream()
                .filter(result -> result.policy().equals("demand: balanced"))
                .findFirst()
                .orElse(results.get(0));
        double change = ours.nodeHours() / baseline().nodeHours() - 1;
        return "With " + Text.quote(ours.policy()) + " the bill is " + Money.of(cost(ours), "USD") + ", which is "
                + (Math.abs(change) < 0.005
                        ? "about the same as"
                        : whole(100 * Math.abs(change)) + (change > 0 ? "% more than" : "% less than"))
                + " with "
                + Text.quote(baseline().policy()) + ". Work waits " + Money.minutes(ours.meanDelaySeconds())
                + " on average, against " + Money.minutes(baseline().meanDelaySeconds()) + ".";
    }

    double cost(Result result) {
        return result.nodeHours() * pricePerNodeHour;
    }

    List<String> cells(Result result) {
        return List.of(
                        result.policy() + (result.baseline() ? " (baseline)" : ""),
                        result.nodeHours() < 10
                                ? String.format(Locale.ROOT, "%.2f", result.nodeHours())
                                : whole(result.nodeHours()),
                        Money.of(cost(result), "USD"),
                        whole(100 * result.waste()) + "%",
                        Money.minutes(result.meanDelaySeconds()),
                        Money.minutes(result.weightedDelaySeconds()),
                        Money.minutes(result.p95DelaySeconds()),
                        whole(result.tasksKilled()),
                        whole(result.resizes()),
                        String.format(Locale.ROOT, "%.1f%%", 100 * result.redone()),
                        Money.minutes(3600 * result.hours()),
                        Text.number(result.executorHours()))
                .subList(0, columns().size());
    }

    static String whole(double value) {
        return String.format(Locale.ROOT, "%,.0f", value);
    }

    public JsonNode json() {
        ObjectNode json = Json.object()
                .put("simulated", true)
                .put("platform", profile.name())
                .put("trace", trace.name())
                .put("jobs", trace.size());
        json.putObject("work").put("tasks", trace.tasks()).put("taskHours", trace.taskHours());
        trace.asItRan()
                .ifPresent(real -> json.putObject("asItRan")
                        .put("hours", real.hours())
                        .put("executorHours", real.executorHours()));
        trace.caveat().ifPresent(caveat -> json.put("caveat", caveat));
        results.forEach(result -> json.withArrayProperty("results")
                .add(Json.MAPPER.<ObjectNode>valueToTree(result).put("cost", cost(result))));
        return json;
    }
}
