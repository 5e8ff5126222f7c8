package io.bellows.core.observing;

import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.reports.Request;
import io.bellows.core.sources.Contact;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.state.State;
import io.bellows.engine.Point;
import io.bellows.engine.Snapshot;
import io.bellows.engine.SnapshotBuilder;
import io.bellows.engine.metrics.Query;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.policy.Condition;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Builds a snapshot from the cloud's metrics, what the cluster's own services say, and points sent to Bellows. */
public record Observer(List<WorkSource> sources, Optional<State.Pause> pauseOfAll, Mode deployed) {
    /** A snapshot, and what to keep for the next. */
    public record Observation(Snapshot snapshot, Map<String, List<Point>> kept, Map<String, Contact> contacts) {}

    /**
     * How much trouble a look goes to.
     *
     * @param inDepth whether to find out what each node holds
     * @param triesEverySource whether to ask one that has never answered, however lately it was tried
     */
    public record Effort(boolean inDepth, boolean triesEverySource) {}

    public Observation observe(
            Measured measured, Policy policy, State state, Request request, Effort effort, Instant now) {
        Description cluster = measured.wish().cluster();
        List<Query> queries = measured.wish().queries();
        List<String> notes = new ArrayList<>(cluster.notes());
        if (measured.fault() != null) {
            notes.add("Metrics could not be read: " + measured.fault().getMessage());
        }
        SourceReader reader = new SourceReader(cluster, policy, state.learnt().contacts(), effort, now);
        sources.forEach(reader::read);
        Readings work = reader.readings;
        notes.addAll(reader.notes);
        KeptPoints own = new KeptPoints(policy, queries, state.kept(), now);
        request.published().forEach(own::add);
        work.figures().forEach((key, value) -> own.addReading(key, value, state.passedAt()));
        Map<String, List<Point>> metrics = own.mergedWith(measured.series(), cluster.figures());
        request.whatIf().forEach((name, value) -> notes.add(assume(name, value, queries, metrics, now)));
        if (policy.sizesByLoad()
                && request.whatIf().containsKey(Metrics.CONTAINERS_PENDING)
                && metrics.containsKey(Metrics.MEMORY_PENDING)) {
            notes.add("Here the backlog is sized by " + Metrics.MEMORY_PENDING + ", not by the count of containers");
        }
        Optional<WarmFloor> warm = warmTag(cluster, notes)
                .map(floor -> state.watch().plus(floor))
                .orElse(state.watch())
                .floorAt(now);
        Snapshot snapshot = SnapshotBuilder.builder()
                .time(now)
                .cluster(cluster.cluster()
                        .withPaused(pause(cluster, state, now))
                        .withShadow(cluster.mode(deployed) == Mode.SHADOW)
                        .doubting(work.doubt())
                        .doubting(
                                doubt(measured, policy, metrics).or(own::doubt).orElse(null)))
                .pools(state.learnt().withKnownMarkets(cluster.pools()))
                .metrics(metrics)
                .nodes(work.nodes())
                .applications(work.applications())
                .notes(notes)
                .shortages(state.learnt().shortagesAt(now))
                .spark(work.spark())
                .warm(warm.orElse(null))
                .raises(state.watch().raisesAt(now))
                .trino(work.trino())
                .sources(reader.states)
                .build();
        return new Observation(
                snapshot, own.kept(key -> work.figures().isEmpty() || looksBack(policy, key)), reader.contacts);
    }

    /** A tag such as {@code 60-45m} is a floor of 60 for the first 45 minutes of the cluster's life. */
    private static Optional<WarmFloor> warmTag(Description cluster, List<String> notes) {
        String tag = cluster.tags().get(Description.WARM_TAG);
        Matcher parts = Pattern.compile("(\\d{1,6}) *[-_:,/ ] *(.+)")
                .matcher(String.valueOf(tag).strip());
        Optional<WarmFloor> floor = Optional.ofNullable(cluster.created())
                .filter(unused -> parts.matches())
                .flatMap(created -> Text.parseDuration(parts.group(2))
                        .filter(length -> length.compareTo(WarmFloor.LONGEST) <= 0)
                        .map(length -> WarmFloor.of(
                                Integer.parseInt(parts.group(1)),
                                created.plus(length),
                                " (by the tag " + Description.WARM_TAG + ")")));
        if (tag != null && floor.isEmpty()) {
            notes.add("The tag " + Description.WARM_TAG + " is " + Text.quote(tag)
                    + " and is ignored; write a size and a time of up to 24h, such as 60-45m");
        }
        return floor;
    }

    /** What the engine could not tell from the snapshot alone: that a series is absent because its read went wrong. */
    private static Optional<String> doubt(Measured measured, Policy policy, Map<String, List<Point>> metrics) {
        for (Query query : measured.wish().queries()) {
            if (List.of().equals(metrics.get(query.metric().key()))) {
                return Optional.of(
                        "the cloud gave only a part of " + query.metric().key());
            }
        }
        List<Metric> zeroIfMissing = policy.conditions().stream()
                .filter(Condition::missingIsZero)
                .map(Condition::metric)
                .toList();
        if (measured.fault() != null && !zeroIfMissing.isEmpty()) {
            return Optional.of(zeroIfMissing.get(0).key() + " could not be read, which is not the same as zero");
        }
        if (policy.readTrino() == Source.Use.DEMANDED
                || !measured.wish().cluster().has(Source.YARN)) {
            // Such a cluster may have no YARN, and so no series. That is known only if the cloud has answered.
            return Optional.ofNullable(measured.fault())
                    .map(fault -> "the cloud's metrics could not be read, so YARN may have work");
        }
        // Both clouds publish this for every cluster that runs YARN. Sizing by load checks for it itself.
        boolean backlogKnown = zeroIfMissing.contains(Metric.own(Metrics.CONTAINERS_PENDING))
                || metrics.getOrDefault(Metrics.CONTAINERS_PENDING, List.of()).stream()
                        .anyMatch(point -> point.time() != null);
        return backlogKnown || policy.sizesByLoad() || policy.allRules().isEmpty()
                ? Optional.empty()
                : Optional.of(Metrics.CONTAINERS_PENDING + " has no datapoint, so work may be waiting unseen");
    }

    /** Demand carries its own trend, so YARN's figures are worth storing only for what looks back over them. */
    private static boolean looksBack(Policy policy, String seriesKey) {
        return policy.algorithm() != null
                || policy.conditions().stream()
                        .anyMatch(when -> when.metric().seriesKey().equals(seriesKey));
    }

    private @Nullable String pause(Description cluster, State state, Instant now) {
        return cluster.pausedByTag()
                ? "the cluster is tagged " + Description.MODE_TAG + "=paused"
                : state.pauseAt(now)
                        .or(() -> pauseOfAll)
                        .map(hold -> hold.why() + "; may act again at " + hold.until())
                        .orElse(null);
    }

    /** Puts a what-if value in the place of each series of that name, and says so. */
    private static String assume(
            String name, double value, List<Query> queries, Map<String, List<Point>> metrics, Instant now) {
        List<Query> read = queries.stream()
                .filter(query -> name.equals(query.metric().name())
                        || name.equals(query.metric().key()))
                .toList();
        for (Query query : read) {
            int period = (int) query.period().toSeconds();
            metrics.put(
                    query.metric().key(),
                    LongStream.rangeClosed(0, query.lookback().dividedBy(query.period()))
                            .mapToObj(back -> new Point(now.minusSeconds(back * period), value, period))
                            .toList());
        }
        return read.isEmpty()
                ? "The policy does not read " + Text.quote(name) + ", so that what-if value changes nothing"
                : "What if " + name + " had been " + Text.number(value) + " throughout";
    }
}
