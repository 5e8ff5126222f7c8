package io.bellows.simulator.report;

import io.bellows.simulator.run.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The comparison as one page with no script and no outside resource. The template escapes all text. */
public final class ReportPage {
    private static final List<String> COLOURS =
            List.of("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#e69f00");
    private static final String BASELINE_COLOUR = "#7a828e";
    private static final int MOST_POINTS = 480;
    private static final Axis TIME = new Axis(44, 1050, 1);
    private static final Axis NODES = new Axis(120, 8, 1);
    private static final Axis COST = new Axis(56, 510, 1);
    private static final Axis DELAY = new Axis(226, 14, 1);

    // What the template reads.
    record Page(
            String trace,
            String conclusion,
            String caption,
            List<String> columns,
            List<Row> policies,
            List<String> asItRan,
            List<Axis.Tick> hours,
            List<Axis.Tick> nodes,
            int stride,
            List<Scatter> scatters) {}

    record Row(
            int number,
            String colour,
            String name,
            List<String> cells,
            String summary,
            String demand,
            String capacity,
            List<String> floor) {}

    record Scatter(String title, List<Axis.Tick> xs, List<Axis.Tick> ys, List<Dot> dots) {}

    record Dot(int number, String name, String colour, String x, String y) {}

    /** Nodes over time, where each point is the mean of {@code stride} minutes. */
    private record Chart(Axis time, Axis nodes, int stride) {
        /** Points for a polyline, from and back to the axis. */
        String line(List<Result.Moment> moments, ToDoubleFunction<Result.Moment> figure) {
            StringJoiner points = new StringJoiner(" ").add(point(0, 0));
            for (int minute = 0; minute < moments.size(); minute += stride) {
                List<Result.Moment> span = moments.subList(minute, Math.min(moments.size(), minute + stride));
                points.add(point(
                        minute, span.stream().mapToDouble(figure).average().orElseThrow()));
            }
            return points.add(point(moments.size(), 0)).toString();
        }

        private String point(int minute, double value) {
            return time.at(minute / 60.0) + "," + nodes.at(value);
        }
    }

    private ReportPage() {}

    public static String render(Comparison comparison) throws IOException {
        List<Result> results = comparison.results();
        int minutes = results.stream()
                .mapToInt(result -> result.timeline().size())
                .max()
                .orElseThrow();
        Axis time = TIME.upTo(minutes / 60.0);
        double peak = results.stream()
                .flatMap(result -> result.timeline().stream())
                .mapToInt(Result.Moment::nodes)
                .max()
                .orElseThrow();
        Axis nodes = NODES.rounded(peak);
        int stride = (minutes + MOST_POINTS - 1) / MOST_POINTS;
        Chart chart = new Chart(time, nodes, stride);
        List<Row> policies = IntStream.range(0, results.size())
                .mapToObj(index -> row(comparison, index, chart))
                .toList();
        double hoursApart = DoubleStream.of(0.25, 1, 3, 6, 12, 24, 168, 720)
                .filter(step -> time.most() / step <= 12)
                .findFirst()
                .orElse(1440);
        Page page = new Page(
                comparison.trace().name(),
                comparison.conclusion(),
                comparison.caption(),
                Stream.concat(comparison.columns().stream().skip(1), Stream.of("Share of the baseline's bill"))
                        .toList(),
                policies,
                comparison.asItRan().orElse(List.of()),
                time.ticks(hoursApart, " h"),
                nodes.ticks(Axis.step(peak), ""),
                stride,
                List.of(
                        scatter(comparison, "Mean delay", result -> result.meanDelaySeconds() / 60),
                        scatter(comparison, "Delay weighted by work", result -> result.weightedDelaySeconds() / 60)));
        return Pages.render("report.html", page);
    }

    private static String colour(Result result, int index) {
        return result.baseline() ? BASELINE_COLOUR : COLOURS.get(index % COLOURS.size());
    }

    private static Row row(Comparison comparison, int index, Chart chart) {
        Result result = comparison.results().get(index);
        List<String> cells = comparison.cells(result);
        String share = Comparison.whole(
                        100 * result.nodeHours() / comparison.baseline().nodeHours()) + "%";
        List<Result.Moment> moments = result.timeline();
        boolean floorMoves = moments.stream()
                .anyMatch(moment -> moment.floor() != moments.get(0).floor());
        return new Row(
                index + 1,
                colour(result, index),
                cells.get(0),
                Stream.concat(cells.stream().skip(1), Stream.of(share)).toList(),
                Comparison.whole(result.nodeHours()) + " node-hours, mean delay "
                        + Money.minutes(result.meanDelaySeconds()),
                chart.line(moments, Result.Moment::demand),
                chart.line(moments, Result.Moment::nodes),
                floorMoves ? List.of(chart.line(moments, Result.Moment::floor)) : List.of());
    }

    private static Scatter scatter(Comparison comparison, String title, ToDoubleFunction<Result> delay) {
        List<Result> results = comparison.results();
        double dearest =
                1.04 * results.stream().mapToDouble(comparison::cost).max().orElseThrow();
        double slowest = 1.04 * results.stream().mapToDouble(delay).max().orElseThrow();
        Axis x = COST.rounded(dearest);
        Axis y = DELAY.rounded(slowest);
        List<Dot> dots = new ArrayList<>();
        for (Result result : results) {
            String colour = colour(result, dots.size());
            dots.add(new Dot(
                    dots.size() + 1,
                    result.policy(),
                    colour,
                    x.at(comparison.cost(result)),
                    y.at(delay.applyAsDouble(result))));
        }
        return new Scatter(title, x.ticks(Axis.step(dearest), ""), y.ticks(Axis.step(slowest), " min"), dots);
    }
}
