package io.bellows.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.bellows.core.Release;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.WarmFloor;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What passes keep about a cluster beside the engine's memory.
 *
 * @param name the cluster's name at the last pass, for announcements
 * @param release the version of Bellows that made the last pass
 * @param since when the first pass was made
 * @param job the job under which the cluster has been filed
 * @param episodes the conditions that hold, or whose end is still to be announced, by their codes
 * @param floors the warm floors that have not expired
 * @param drained the Trino workers that may have been asked to drain, by the cloud's ids
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@RecordBuilder
public record Watch(
        String name,
        @Nullable String release,
        @Nullable Instant since,
        @Nullable String job,
        Watched watched,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Episode> episodes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<WarmFloor> floors,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, AskedWorker> drained)
        implements WatchBuilder.With {
    public static final Watch NOTHING = new Watch("", null, null, null, Watched.NEVER, Map.of(), List.of(), Map.of());
    private static final int MOST_FLOORS = 20;

    public Watch {
        floors = Checks.list(floors);
        name = requireNonNullElse(name, "");
        watched = requireNonNullElse(watched, Watched.NEVER);
    }

    /** The conditions that held at the last pass. */
    public List<String> conditions() {
        return episodes.keySet().stream()
                .filter(code -> requireNonNull(episodes.get(code)).endedAt() == null)
                .toList();
    }

    /** Several pipelines may each have asked for a floor, and the highest counts. */
    public Optional<WarmFloor> floorAt(Instant now) {
        return floors.stream()
                .filter(floor -> now.isBefore(floor.until()))
                .max(Comparator.comparingInt(WarmFloor::min).thenComparing(WarmFloor::until));
    }

    public List<WarmFloor> raisesAt(Instant now) {
        return floors.stream()
                .filter(floor -> floor.raisesLimits() && now.isBefore(floor.until()))
                .toList();
    }

    public Watch plus(WarmFloor added) {
        return withFloors(Stream.concat(Stream.of(added), floors.stream()).toList());
    }

    public Watch warmed(WarmFloor added, Instant now) {
        Stream<WarmFloor> others = floors.stream()
                .filter(floor -> now.isBefore(floor.until())
                        && (floor.raisesLimits()
                                || floor.min() > added.min()
                                || floor.until().isAfter(added.until())))
                .limit(MOST_FLOORS);
        return withFloors(
                added.endsAll()
                        ? List.of()
                        : Stream.concat(Stream.of(added), others).toList());
    }

    public Watch following(Map<String, Episode> next) {
        return withRelease(Release.VERSION).withEpisodes(next);
    }

    Watch withoutTimesAfter(Instant now) {
        Map<String, Episode> open = new TreeMap<>(episodes);
        open.replaceAll((code, episode) -> new Episode(
                episode.since().isAfter(now) ? now : episode.since(), null, episode.told(), episode.owed(), null));
        Map<String, AskedWorker> asked = new TreeMap<>(drained);
        asked.replaceAll((id, worker) -> new AskedWorker(worker.address(), now));
        return withEpisodes(open)
                .withDrained(asked)
                .withFloors(floors.stream()
                        .filter(floor -> !floor.until().isAfter(now.plus(WarmFloor.LONGEST)))
                        .toList());
    }
}
