package io.bellows.assess.billing;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.policy.Coded;
import io.bellows.simulator.report.Money;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The runs that Bellows scaled beside those that something else scaled. Nothing in it is simulated.
 *
 * @param currency absent if the costs are in node-hours
 * @param ofDays whether each run is a day of a long-lived cluster
 */
public record Measurement(String name, List<Run> runs, Optional<String> currency, boolean ofDays) {
    /** What the runs show. */
    public enum Verdict implements Coded {
        CHEAPER,
        DEARER,
        CANNOT_TELL
    }

    /** The means of one side's runs that did not fail. */
    public record Side(
            String scaledBy,
            String name,
            int runs,
            long failed,
            double cost,
            double minutes,
            double slowestMinutes,
            double waitedMinutes) {}

    /** A run that failed may have stopped early, and would look cheap. */
    private List<Run> whole() {
        return runs.stream()
                .filter(run -> !run.failed() && run.work() > 0 && run.cost() > 0)
                .toList();
    }

    public Optional<Change> costChange() {
        return Change.of(whole(), run -> Math.log(run.cost())).map(Change::asShare);
    }

    /** In minutes: how long a run took, or how long work waited on a day. */
    public Optional<Change> timeChange() {
        return Change.of(whole(), ofDays ? Run::waitedMinutes : Run::minutes);
    }

    public Verdict verdict() {
        return costChange()
                .map(change ->
                        change.high() < 0 ? Verdict.CHEAPER : change.low() > 0 ? Verdict.DEARER : Verdict.CANNOT_TELL)
                .orElse(Verdict.CANNOT_TELL);
    }

    public List<Side> sides() {
        return Stream.of(false, true)
                .map(bellows -> {
                    List<Run> own = runs.stream()
                            .filter(run -> run.byBellows() == bellows)
                            .toList();
                    Function<ToDoubleFunction<Run>, DoubleSummaryStatistics> over = figure -> own.stream()
                            .filter(run -> !run.failed())
                            .mapToDouble(figure)
                            .summaryStatistics();
                    return new Side(
                            bellows ? "bellows" : "other",
                            own.isEmpty()
                                    ? bellows ? "Bellows" : "Something else"
                                    : own.stream().map(Run::scaledBy).distinct().collect(joining(" or ")),
                            own.size(),
                            own.stream().filter(Run::failed).count(),
                            over.apply(Run::cost).getAverage(),
                            over.apply(Run::minutes).getAverage(),
                            Math.max(0, over.apply(Run::minutes).getMax()),
                            over.apply(Run::waitedMinutes).getAverage());
                })
                .toList();
    }

    public String amount(double cost) {
        return currency.map(code -> Money.of(cost, code)).orElse(Math.round(cost) + " node-hours");
    }

    public String unit() {
        return ofDays ? "day" : "run";
    }

    public String summary() {
        String found = costChange()
                .map(cost -> {
                    String range = told(cost, 100, "%", "less", "more");
                    String time = timeChange()
                            .map(change -> (ofDays ? " and work waited " : " and took ")
                                    + told(change, 1, " min", ofDays ? "less" : "shorter", "longer"))
                            .orElse("");
                    return (verdict() == Verdict.CANNOT_TELL
                                    ? "We cannot tell yet whether Bellows costs less. So far, under"
                                    : "Under")
                            + " Bellows a " + unit() + " cost " + range + time + ", for equal work.";
                })
                .orElse("We cannot tell yet. That takes at least three whole " + unit()
                        + "s on each side, with amounts of work that can be compared.");
        return "Measured, not simulated. " + found;
    }

    /** For example "14% less (6% to 22%)", or "4 min longer (1 min shorter to 9 min longer)". */
    private static String told(Change change, double scale, String unit, String down, String up) {
        DoubleFunction<String> size = value -> Math.round(Math.abs(scale * value)) + unit;
        DoubleFunction<String> signed = value -> size.apply(value) + " " + (value < 0 ? down : up);
        String range = change.high() < 0
                ? size.apply(change.high()) + " to " + size.apply(change.low())
                : change.low() > 0
                        ? size.apply(change.low()) + " to " + size.apply(change.high())
                        : signed.apply(change.low()) + " to " + signed.apply(change.high());
        return signed.apply(change.estimate()) + " (" + range + ")";
    }

    public ObjectNode json() {
        ObjectNode json = Json.object()
                .put("cluster", name)
                .put("currency", currency.orElse(null))
                .put("summary", summary());
        ObjectNode measured = json.putObject("measured")
                .put("verdict", verdict().code())
                .putPOJO("sides", sides())
                .putPOJO("runs", runs);
        costChange().ifPresent(change -> measured.putPOJO("costChange", change));
        timeChange()
                .ifPresent(
                        change -> measured.putPOJO(ofDays ? "waitingChangeMinutes" : "durationChangeMinutes", change));
        return json;
    }
}
