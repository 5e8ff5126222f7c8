package io.bellows.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.internal.json.Json;
import io.bellows.model.Profile;
import io.bellows.policy.internal.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** Several policies on one trace: the table that the terminal, the JSON and the report page all show. */
public record Comparison(Trace trace, Profile profile, double pricePerNodeHour, List<Result> results) {
    public static final List<String> COLUMNS = List.of(
            "Policy", "Node-hours", "Cost", "Waste", "Mean delay", "Weighted delay", "p95 delay", "Killed", "Resizes");

    public String caption() {
        return String.format(
                Locale.ROOT,
                "Simulated, not measured: %s (%,d jobs) on %s,"
                        + " with nodes of %d vcores and %,d MB that boot in %s and cost %s an hour.%s",
                trace.name(),
                trace.jobs().size(),
                profile.name(),
                profile.nodeVcores(),
                profile.nodeMemoryMb(),
                Text.duration(profile.boot()),
                BigDecimal.valueOf(pricePerNodeHour).toPlainString(),
                trace.caveat().map(caveat -> "\n" + caveat).orElse(""));
    }

    double cost(Result result) {
        return result.nodeHours() * pricePerNodeHour;
    }

    public List<String> cells(Result result) {
        return List.of(
                result.policy() + (result.baseline() ? " (baseline)" : ""),
                whole(result.nodeHours()),
                whole(cost(result)),
                whole(100 * result.waste()) + "%",
                whole(result.meanDelaySeconds()) + " s",
                whole(result.weightedDelaySeconds()) + " s",
                whole(result.p95DelaySeconds()) + " s",
                whole(result.tasksKilled()),
                whole(result.resizes()));
    }

    static String whole(double value) {
        return String.format(Locale.ROOT, "%,.0f", value);
    }

    public JsonNode json() {
        ObjectNode json = Json.object()
                .put("simulated", true)
                .put("platform", profile.name())
                .put("trace", trace.name())
                .put("jobs", trace.jobs().size());
        trace.caveat().ifPresent(caveat -> json.put("caveat", caveat));
        results.forEach(result -> json.withArrayProperty("results")
                .add(Json.MAPPER.<ObjectNode>valueToTree(result).put("cost", cost(result))));
        return json;
    }
}
