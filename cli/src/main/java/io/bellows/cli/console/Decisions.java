package io.bellows.cli.console;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Decisions, written for people. */
public final class Decisions {
    private static final Set<Reason> BY_HAND =
            Set.of(Reason.MANUAL_RESIZE, Reason.WARMED, Reason.RESUMED, Reason.STATE_RESET);

    private Decisions() {}

    public static String headline(Decision decision) {
        // What an operator did is stored as a hold, and its sentence says it all.
        if (!decision.acts() && BY_HAND.contains(decision.reason())) {
            return Text.oneLine(decision.explanation());
        }
        return decision.action().code() + " (" + decision.reason().code() + "): "
                + Text.oneLine(decision.explanation());
    }

    public static String inFull(Decision decision) {
        List<String> lines = new ArrayList<>(List.of(headline(decision)));
        decision.targets().forEach((pool, target) -> lines.add("  target    " + pool + " → " + target));
        if (decision.gracefulDecommissionTimeoutSeconds() != null) {
            lines.add("  drain     up to "
                    + Text.duration(Duration.ofSeconds(decision.gracefulDecommissionTimeoutSeconds())));
        }
        decision.nodes()
                .forEach((pool, nodes) -> lines.add(
                        "  nodes     remove " + names(nodes.remove()) + "; protect " + names(nodes.protect())));
        for (Decision.Step step : decision.steps()) {
            String change = step.before() + " → " + step.after();
            lines.add(String.format(Locale.ROOT, "  %-9s %s: %s", step.stage(), change, step.detail()));
        }
        decision.notes().forEach(note -> lines.add("  note      " + note));
        return lines.stream().map(Text::oneLine).collect(joining("\n"));
    }

    private static String names(List<String> nodes) {
        return nodes.isEmpty() ? "none" : String.join(", ", nodes);
    }

    /** A pass as a handler returns it. */
    public static String pass(JsonNode summary) {
        String unsent = summary.path("mode").asText().equals("live") ? "" : "nothing was changed";
        String outcome = summary.has("outcome")
                ? "the cloud's answer: " + summary.path("outcome").asText()
                : unsent;
        Decision decision = Json.bind(summary, Decision.class);
        String error = summary.path("error").asText();
        return summary.path("ref").asText() + " [" + summary.path("mode").asText() + "] " + inFull(decision)
                + (outcome.isEmpty() || !decision.acts() ? "" : "\n  result    " + outcome)
                + (decision.explanation().contains(error) ? "" : "\n  error     " + error);
    }
}
