package io.bellows.assess.report;

import io.bellows.assess.billing.Measurement;
import io.bellows.assess.billing.Run;
import io.bellows.policy.Text;
import io.bellows.simulator.report.Axis;
import io.bellows.simulator.report.Pages;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;

/** A measurement as a table, and as a page on which each run is a point. */
public final class MeasurementPage {
    private static final Axis WORK = new Axis(70, 1030, 1);
    private static final Axis COST = new Axis(330, 10, 1);

    // What the template reads.
    record Page(
            String name,
            String summary,
            String unit,
            List<List<String>> rows,
            List<Axis.Tick> xs,
            List<Axis.Tick> ys,
            List<Dot> dots) {}

    record Dot(String x, String y, String colour, boolean failed, String title) {}

    private MeasurementPage() {}

    /** The headings, and then a row for each side. */
    public static List<List<String>> rows(Measurement measured) {
        DoubleFunction<String> time =
                minutes -> measured.ofDays() ? "-" : Text.duration(Duration.ofMinutes(Math.round(minutes)));
        List<List<String>> rows = new ArrayList<>();
        String runs = measured.ofDays() ? "Days" : "Runs";
        rows.add(List.of(
                "Scaled by", runs, "Failed", "Cost a " + measured.unit(), "Duration", "Slowest", "Work waited"));
        for (Measurement.Side side : measured.sides()) {
            rows.add(List.of(
                    side.name(),
                    String.valueOf(side.runs()),
                    String.valueOf(side.failed()),
                    measured.amount(side.cost()),
                    time.apply(side.minutes()),
                    time.apply(side.slowestMinutes()),
                    Math.round(side.waitedMinutes()) + " min"));
        }
        return rows;
    }

    public static String render(Measurement measured) throws IOException {
        double most = measured.runs().stream().mapToDouble(Run::work).max().orElse(1);
        double dearest = measured.runs().stream().mapToDouble(Run::cost).max().orElse(1);
        Axis x = WORK.rounded(most);
        Axis y = COST.rounded(dearest);
        List<Dot> dots = new ArrayList<>();
        for (Run run : measured.runs()) {
            String title = run.start() + ", " + run.scaledBy() + ": " + measured.amount(run.cost());
            dots.add(new Dot(
                    x.at(run.work()), y.at(run.cost()), run.byBellows() ? "#d55e00" : "#7a828e", run.failed(), title));
        }
        return Pages.render(
                "measurement.html",
                new Page(
                        measured.name(),
                        measured.summary(),
                        measured.unit(),
                        rows(measured),
                        x.ticks(Axis.step(most), ""),
                        y.ticks(Axis.step(dearest), ""),
                        dots));
    }
}
