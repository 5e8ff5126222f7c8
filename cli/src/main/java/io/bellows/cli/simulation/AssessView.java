package io.bellows.cli.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.report.AssessmentPage;
import io.bellows.cli.clusters.Readiness;
import io.bellows.cli.console.Table;
import io.bellows.core.json.Json;
import io.bellows.policy.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Assessments, written for people, as JSON or as a page. */
final class AssessView {
    private final List<String> skipped;

    private final List<Assessment> assessments = new ArrayList<>();
    private final Map<String, Readiness> readiness = new HashMap<>();

    AssessView(List<String> skipped) {
        this.skipped = skipped;
    }

    void add(Assessment assessment, Optional<Readiness> ready) {
        assessments.add(assessment);
        ready.ifPresent(verdict -> readiness.put(assessment.name(), verdict));
    }

    /** The largest saving first. Clusters without a price are ranked apart, by node-hours. */
    List<Assessment> ranked() {
        return assessments.stream()
                .sorted(Comparator.comparing(
                                (Assessment one) -> one.actual().cost().isEmpty())
                        .thenComparingDouble(one -> -one.saving(one.bellows())))
                .toList();
    }

    JsonNode json(boolean asList) {
        List<ObjectNode> each = ranked().stream()
                .map(one -> one.json().putPOJO("readiness", readiness.get(one.name())))
                .toList();
        return asList || each.size() > 1
                ? Json.object()
                        .put("summary", AssessmentPage.lead(ranked()))
                        .putPOJO("clusters", each)
                        .putPOJO("skipped", skipped)
                : each.get(0);
    }

    String page() throws IOException {
        return AssessmentPage.render(ranked(), Maps.transformValues(readiness, Readiness::summary), skipped);
    }

    @Override
    public String toString() {
        Table table = new Table(
                "Cluster",
                "Paid a month",
                "With Bellows",
                "Saving",
                "Wait now",
                "Wait then",
                "Least saving",
                "Most saving");
        List<String> paragraphs = new ArrayList<>(List.of(AssessmentPage.lead(ranked())));
        for (Assessment one : ranked()) {
            table.row(
                    one.name(),
                    one.paid(),
                    one.would(one.bellows()),
                    one.saved(one.bellows()),
                    one.waiting().now(),
                    one.waiting().then(),
                    one.saved(one.high()),
                    one.saved(one.low()));
            for (Assessment.Other other : one.others()) {
                table.row(
                        "  " + other.name(),
                        "",
                        one.would(other.bill()),
                        one.saved(other.bill()),
                        "",
                        other.delay(),
                        "",
                        "");
            }
        }
        paragraphs.add(table.toString());
        if (assessments.size() == 1) {
            paragraphs.add("The policy that was tried:\n"
                    + assessments.get(0).policy().indent(2).stripTrailing());
        }
        paragraphs.add(Stream.of(
                        ranked().stream().flatMap(one -> one.notes().stream().map(note -> about(one) + note)),
                        ranked().stream()
                                .flatMap(one -> one.prices().sources().stream())
                                .distinct(),
                        Stream.of(
                                "The figures for Bellows and for waiting are simulated. The master, disks, network and discounts are left out.",
                                "Savings in US dollars are after $8 a month for running Bellows."))
                .flatMap(lines -> lines)
                .map(Text::oneLine)
                .collect(Collectors.joining("\n")));
        ranked().forEach(one -> Optional.ofNullable(readiness.get(one.name()))
                .ifPresent(ready -> paragraphs.add(about(one) + ready.summary())));
        return String.join("\n\n", paragraphs);
    }

    private String about(Assessment one) {
        return assessments.size() == 1 ? "" : one.name() + ": ";
    }
}
