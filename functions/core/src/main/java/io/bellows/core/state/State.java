package io.bellows.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.engine.Memory;
import io.bellows.engine.Point;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for one cluster.
 *
 * @param call the call made for the memory's intent
 * @param kept points that no monitoring service holds: published to Bellows, or read from YARN
 * @param seen the last description, which lets a tick pass over a quiet cluster without asking the cloud
 * @param last the newest entry of the history
 * @param passedAt when a pass last ran, to within a few minutes
 */
@RecordBuilder
public record State(
        @JsonProperty(required = true) Memory memory,
        @Nullable Call call,
        @Nullable Pause pause,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, List<Point>> kept,
        @Nullable Seen seen,
        History.@Nullable Entry last,
        Learnt learnt,
        @Nullable Instant passedAt,
        Watch watch)
        implements StateBuilder.With {
    public static final State BLANK =
            new State(Memory.empty(), null, null, Map.of(), null, null, Learnt.NOTHING, null, Watch.NOTHING);

    /** A quiet cluster's state is written this often, only to show that passes still run. */
    public static final Duration SIGN_OF_LIFE = Duration.ofMinutes(6);

    /** With a tick each minute, this long without a pass means that something has stopped. */
    private static final Duration OVERDUE = Duration.ofMinutes(10);

    private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    /** An intent's id, and the cloud's operation for it. */
    public record Call(String id, @Nullable String operation) {}

    /** An operator's hold. */
    public record Pause(Instant until, String why) {
        public Pause {
            requireNonNull(until);
            requireNonNull(why);
        }
    }

    /**
     * A description, and when it was read.
     *
     * @param supposed whether its requested sizes are those of a resize that the cloud has accepted since, and has not yet been seen to show
     */
    public record Seen(
            Description description,
            Instant at,
            boolean rivalChecked,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean supposed) {
        public Seen {
            requireNonNull(description);
            requireNonNull(at);
        }

        public static Seen of(Description description, Instant at, boolean rivalChecked) {
            return new Seen(description, at, rivalChecked, false);
        }

        public Seen supposing(Map<String, Integer> targets) {
            return new Seen(
                    description.withPools(description.pools().stream()
                            .map(pool -> pool.withRequested(targets.getOrDefault(pool.id(), pool.requested())))
                            .toList()),
                    at,
                    rivalChecked,
                    true);
        }
    }

    public State {
        requireNonNull(memory);
        learnt = requireNonNullElse(learnt, Learnt.NOTHING);
        watch = requireNonNullElse(watch, Watch.NOTHING);
    }

    public State remembering(Memory newMemory, @Nullable Call newCall) {
        return withMemory(newMemory).withCall(newMemory.inFlight().isPresent() ? newCall : null);
    }

    /** Whether the entry says something that the history does not end with already. */
    public boolean isNews(History.Entry entry) {
        return last == null
                || entry.outcome() == Clusters.Receipt.Status.ACCEPTED
                || !entry.gist().equals(last.gist());
    }

    public State after(History.Entry entry) {
        return passed(entry.decision().time()).withLast(entry);
    }

    /** The time since the last write counts as watched, unless it is so long that the passes must have stopped. */
    public State passed(Instant now) {
        long seconds = passedAt == null ? 0 : Duration.between(passedAt, now).toSeconds();
        boolean unbroken = seconds > 0 && seconds < SIGN_OF_LIFE.toSeconds() + 90;
        return withPassedAt(now)
                .withWatch(
                        unbroken && last != null
                                ? watch.withWatched(watch.watched().plus(Watched.of(last, seconds)))
                                : watch);
    }

    /** Whether this state should take the place of the stored one. Each write is billed, so time that merely passes is not worth one. */
    public boolean worthSaving(State stored, Instant now) {
        return passedAt == null
                || now.isBefore(passedAt)
                || !now.isBefore(passedAt.plus(SIGN_OF_LIFE))
                || !gist().equals(stored.gist());
    }

    private List<?> gist() {
        List<?> newestKept = kept.entrySet().stream()
                .filter(series -> !series.getValue().isEmpty())
                .map(series -> series.getValue().get(series.getValue().size() - 1))
                .map(Point::value)
                .toList();
        return Arrays.asList(
                memory.gist(),
                call,
                pause,
                newestKept,
                seen,
                watch,
                learnt.withFetched(null),
                learnt.fetched() == null ? null : learnt.fetched().gist());
    }

    /** Whether the last pass ran on a clock that was far ahead of this one. */
    public boolean fromTheFuture(Instant now) {
        return passedAt != null && passedAt.isAfter(now.plus(CLOCK_SKEW));
    }

    /** Without the times that such a pass left, which would hold the cluster until they came. An operator's pause stays. */
    public State withoutTimes(Instant now) {
        return BLANK.withMemory(memory.withoutTimes(now))
                .withPause(pause)
                .withLearnt(learnt.withFetched(null).withShortages(List.of()))
                .withWatch(watch.withoutTimesAfter(now));
    }

    /** Says how long it has been, if passes have stopped coming. */
    public Optional<String> silence(Instant now) {
        return Optional.ofNullable(passedAt)
                .filter(time -> now.isAfter(time.plus(OVERDUE)))
                .map(time ->
                        "Last pass " + Text.duration(Duration.between(time, now).truncatedTo(ChronoUnit.MINUTES))
                                + " ago, so the cluster is not being scaled");
    }

    public Clusters.Interest interest(Policy policy) {
        return new Clusters.Interest(
                learnt.readsCluster(policy), call == null ? null : call.operation(), memory.targetsInFlight());
    }

    /** The cloud's words, if the last thing that happened is that it refused a resize. */
    public Optional<String> refusal() {
        return Optional.ofNullable(last)
                .filter(entry -> entry.outcome() == Clusters.Receipt.Status.REJECTED)
                .map(History.Entry::error);
    }

    public boolean knowsOfRival() {
        return seen != null && seen.description().cluster().nativeAutoscaler() != null;
    }

    public Optional<Pause> pauseAt(Instant now) {
        return Optional.ofNullable(pause).filter(hold -> now.isBefore(hold.until()));
    }
}
