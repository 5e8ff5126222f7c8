package io.bellows.assess.report;

import static java.util.stream.Collectors.joining;

import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.estimate.Rerun;
import io.bellows.simulator.report.Axis;
import io.bellows.simulator.report.Pages;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The assessments as one page, for someone who decides on budgets. */
public final class AssessmentPage {
    private static final int MOST_POINTS = 336;
    private static final Axis TIME = new Axis(44, 1030, 1);
    private static final Axis NODES = new Axis(210, 8, 1);

    // What the template reads.
    record Page(String lead, boolean several, List<Section> clusters, List<String> skipped) {}

    record Section(
            String name,
            String headline,
            String period,
            String paid,
            String would,
            String saving,
            Assessment.Waiting waiting,
            List<Row> others,
            String policy,
            List<String> notes,
            List<String> prices,
            List<Axis.Tick> dates,
            List<Axis.Tick> nodes,
            String paidLine,
            String inUseLine,
            String bellowsLine,
            long pointMinutes) {}

    record Row(String name, String would, String saving, Assessment.Delay delay) {}

    private AssessmentPage() {}

    /** {@code remarks} are further sentences about a cluster, by its name. */
    public static String render(List<Assessment> ranked, Map<String, String> remarks, List<String> skipped)
            throws IOException {
        List<Section> sections = ranked.stream()
                .map(one -> section(one, remarks.get(one.name())))
                .toList();
        return Pages.render("assessment.html", new Page(lead(ranked), ranked.size() > 1, sections, skipped));
    }

    /** The conclusion for them all. */
    public static String lead(List<Assessment> all) {
        if (all.size() == 1) {
            return all.get(0).headline();
        }
        List<Assessment> priced = all.stream()
                .filter(one -> one.actual().cost().isPresent()
                        == all.get(0).actual().cost().isPresent())
                .toList();
        List<Assessment> worth =
                priced.stream().filter(one -> one.saving(one.bellows()) > 0).toList();
        Function<Function<Assessment, Assessment.Bill>, String> saved = estimate -> all.get(0)
                .amount(worth.stream()
                        .mapToDouble(one -> one.saving(estimate.apply(one)))
                        .sum());
        long slower = all.stream().filter(one -> one.waiting().muchLonger()).count();
        long little = worth.stream().filter(Assessment::savesLittle).count();
        long longer = all.stream()
                .filter(one ->
                        one.waiting().then().mostSeconds() > one.waiting().now().mostSeconds())
                .count();
        String saving = worth.isEmpty()
                ? "Bellows would save nothing here"
                : "On " + (worth.size() == priced.size() ? "all" : worth.size()) + " of these " + priced.size()
                        + " clusters Bellows would save about " + saved.apply(Assessment::bellows) + " a month";
        return saving + ", and work would wait longer on " + (longer == 0 ? "none" : longer + " of the " + all.size())
                + (slower > 0 ? ", on " + slower + " much longer" : "") + ". You paid about "
                + all.get(0)
                        .amount(priced.stream()
                                .mapToDouble(one -> one.aMonth(one.actual().amount()))
                                .sum()) + " a month."
                + (worth.isEmpty()
                        ? ""
                        : " The saving lies between " + saved.apply(Assessment::high) + " and "
                                + saved.apply(Assessment::low) + ".")
                + (little > 0 ? " On " + little + " of the clusters it is under a tenth of the bill." : "");
    }

    private static Section section(Assessment one, @Nullable String remark) {
        long minutes = Duration.between(one.from(), one.to()).toMinutes();
        long stride = 5 * (1 + (minutes - 1) / 5 / MOST_POINTS);
        Map<Long, List<Rerun.Moment>> points = one.moments().stream()
                .collect(Collectors.groupingBy(
                        moment -> Duration.between(one.from(), moment.time()).toMinutes() / stride));
        Function<ToDoubleFunction<Rerun.Moment>, double[]> means =
                figure -> LongStream.rangeClosed(0, (minutes - 1) / stride)
                        .mapToDouble(point -> points.getOrDefault(point, List.of()).stream()
                                .collect(Collectors.averagingDouble(figure)))
                        .toArray();
        double[] paid = means.apply(Rerun.Moment::paid);
        double[] bellows = means.apply(Rerun.Moment::bellows);
        double peak = DoubleStream.concat(Arrays.stream(paid), Arrays.stream(bellows))
                .max()
                .orElseThrow();
        Axis time = TIME.upTo((double) minutes);
        Axis nodes = NODES.rounded(peak);
        Function<double[], String> line = values -> IntStream.range(0, values.length)
                .mapToObj(point -> time.at((double) point * stride) + "," + nodes.at(values[point]) + " "
                        + time.at((point + 1.0) * stride) + "," + nodes.at(values[point]))
                .collect(joining(
                        " ",
                        time.at(0) + "," + nodes.at(0) + " ",
                        " " + time.at((double) minutes) + "," + nodes.at(0)));
        DateTimeFormatter day =
                DateTimeFormatter.ofPattern("d MMMM uuuu", Locale.ENGLISH).withZone(ZoneOffset.UTC);

        return new Section(
                one.name(),
                one.headline(),
                day.format(one.from()) + " to " + day.format(one.to()),
                one.paid(),
                one.would(one.bellows()),
                one.saved(one.bellows()),
                one.waiting(),
                one.others().stream()
                        .map(other ->
                                new Row(other.name(), one.would(other.bill()), one.saved(other.bill()), other.delay()))
                        .toList(),
                one.policy(),
                Stream.concat(one.notes().stream(), Stream.ofNullable(remark)).toList(),
                one.prices().sources(),
                dates(one, time),
                nodes.ticks(Axis.step(peak), ""),
                line.apply(paid),
                line.apply(means.apply(Rerun.Moment::inUse)),
                line.apply(bellows),
                stride);
    }

    private static List<Axis.Tick> dates(Assessment one, Axis time) {
        long hours = LongStream.of(1, 3, 6, 12, 24, 48, 168)
                .filter(step -> time.most() / 60 / step <= 14)
                .findFirst()
                .orElse(336);
        DateTimeFormatter label = DateTimeFormatter.ofPattern(hours < 24 ? "d MMM HH:mm" : "EEE d MMM", Locale.ENGLISH)
                .withZone(ZoneOffset.UTC);
        return Stream.iterate(
                        one.from().truncatedTo(ChronoUnit.DAYS),
                        one.to()::isAfter,
                        tick -> tick.plus(Duration.ofHours(hours)))
                .filter(tick -> !tick.isBefore(one.from()))
                .map(tick -> new Axis.Tick(
                        time.at((double) Duration.between(one.from(), tick).toMinutes()), label.format(tick)))
                .toList();
    }
}
