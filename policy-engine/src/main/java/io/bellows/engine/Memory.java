package io.bellows.engine;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.bellows.engine.memory.Backlog;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.memory.NodeActivity;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.memory.RecentUse;
import io.bellows.engine.memory.WorkerDrain;
import io.bellows.engine.readings.Checks;
import io.bellows.policy.Policy;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one decision leaves for the next. It is stored as one flat object, so the names of its parts' components are
 * part of the stored state's format.
 *
 * @param floors the highest floor that each pool has been seen to have
 * @param usedMarkets the markets of fleets that have been seen with capacity
 * @param idleApplications since when each open application has had no task, by its id
 */
@RecordBuilder
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Memory(
        @JsonUnwrapped Resizes resizes,
        @JsonUnwrapped NodeActivity activity,
        @JsonUnwrapped Protection protection,
        @JsonUnwrapped RecentUse use,
        @JsonUnwrapped Experience experience,
        Map<String, Integer> floors,
        @JsonProperty("spotMarkets") List<String> usedMarkets,
        @Nullable WorkerDrain trinoDrain,
        @Nullable Backlog backlog,
        Map<String, Instant> idleApplications)
        implements MemoryBuilder.With {
    public Memory {
        floors = Checks.map(floors);
        idleApplications = Checks.map(idleApplications);
        usedMarkets = Checks.list(usedMarkets);
    }

    public static Memory empty() {
        return new Memory(
                ResizesBuilder.builder().build(),
                NodeActivity.NONE,
                Protection.NONE,
                RecentUse.NONE,
                Experience.NONE,
                Map.of(),
                List.of(),
                null,
                null,
                Map.of());
    }

    /** This memory of a new cluster, with what an earlier run of its job has learnt. */
    public Memory inheriting(Memory earlier, boolean sameMachines) {
        Experience taught = earlier.experience;
        Experience own = experience.withPastNeeds(taught.pastNeeds());
        return withResizes(resizes.withBootTime(earlier.resizes.bootTime()))
                .withExperience(
                        sameMachines
                                ? own.withLearntNode(taught.learntNode())
                                        .withEstimateCorrection(taught.estimateCorrection())
                                : own);
    }

    public Optional<Intent> inFlight() {
        return Optional.ofNullable(resizes.intent());
    }

    /** The sizes that the resize in flight asks for, by pool. */
    public Map<String, Integer> targetsInFlight() {
        return inFlight().map(Intent::targets).orElse(Map.of());
    }

    /** The Trino workers that should take no new work, by the cloud's ids. */
    public List<String> drainingWorkers() {
        return trinoDrain == null ? List.of() : trinoDrain.workers();
    }

    /** The memory once those workers have been told to go back to work. */
    public Memory withoutDrain() {
        return drainingWorkers().isEmpty() ? this : withTrinoDrain(null);
    }

    /** The memory once the cloud has accepted the intent's call: its datapoint is then spent. */
    public Memory accepted() {
        return withResizes(resizes.withEvidenceSpent());
    }

    /**
     * Two memories with the same gist differ only in what a look a few minutes later would make good. The recent use is left out,
     * because it is read from series that reach back further than that.
     */
    public List<?> gist() {
        return Arrays.asList(
                resizes,
                activity.gist(),
                protection.keeps().gist(),
                protection.answered(),
                protection.takenBackAt(),
                experience.gist(),
                floors,
                usedMarkets,
                trinoDrain,
                backlog);
    }

    /** What is left once every time is distrusted. No node loses its protection, and what was learnt of the machines stays. */
    public Memory withoutTimes(Instant now) {
        Resizes sizes = ResizesBuilder.builder()
                .bootTime(resizes.bootTime())
                .drainEnds(Optional.ofNullable(resizes.drainEnds())
                        .filter(now.plus(Policy.LONGEST_DRAIN)::isAfter)
                        .orElse(null))
                .build();
        return empty().inheriting(this, true)
                .withResizes(sizes.withDrainDeadline(sizes.drainEnds() == null ? null : resizes.drainDeadline()))
                .withProtection(
                        protection.withKeeps(protection.keeps().doubted()).withTakenBackAt(null))
                .withFloors(floors)
                .withUsedMarkets(usedMarkets)
                .withTrinoDrain(trinoDrain == null ? null : trinoDrain.begunAt(now));
    }
}
