package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When each node has worked, as far as YARN's lists of nodes have shown.
 *
 * @param busyAt when each empty node was first seen so, having perhaps been busy a moment before
 * @param idleSince since when no node has run anything but an application master
 * @param spentAt when the cluster had last been idle for so long that all the output on it had expired
 * @param spells the applications that are at work on a job, by their ids
 * @param unwatchedAt when the last gap between two looks ended in which a whole executor could have come and gone
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NodeActivity(
        @JsonProperty("nodesSeenAt") @Nullable Instant seenAt,
        Map<String, Instant> busyAt,
        @Nullable Instant idleSince,
        @Nullable Instant spentAt,
        @Nullable Instant unwatchedAt,
        Map<String, Spell> spells) {
    public static final NodeActivity NONE = new NodeActivity(null, Map.of(), null, null, null, Map.of());

    /** After a longer gap between two looks, every node counts as having just worked. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(11);

    /** An executor takes a while to start, and stays for a minute after its last task. */
    private static final Duration SHORTEST_EXECUTOR = Duration.ofSeconds(90);

    /**
     * One application's time at work. A job always has a task somewhere, so an application that has had nothing but its master for
     * a while is between jobs, and its output has expired.
     *
     * @param began absent between jobs
     * @param idleSince since when it has had nothing but its master
     */
    public record Spell(@Nullable Instant began, @Nullable Instant idleSince) {
        private Spell after(boolean working, Instant lastLook, Duration keepOutputFor, Instant now) {
            if (working) {
                return new Spell(requireNonNullElse(began, lastLook), null);
            }
            Instant since = requireNonNullElse(idleSince, now);
            return began != null && now.isBefore(since.plus(keepOutputFor))
                    ? new Spell(began, since)
                    : new Spell(null, null);
        }
    }

    public NodeActivity {
        busyAt = Checks.map(busyAt);
        spells = Checks.map(spells);
    }

    public NodeActivity after(
            List<YarnNode> nodes,
            List<YarnApplication> applications,
            boolean workWaits,
            Duration keepOutputFor,
            Instant now) {
        boolean unbroken = seenAt == null || now.isBefore(seenAt.plus(LONGEST_GAP));
        boolean idle =
                !workWaits && nodes.stream().allMatch(node -> node.containers() <= (node.applicationMaster() ? 1 : 0));
        Instant since = unbroken ? requireNonNullElse(idleSince, now) : now;
        Map<String, Instant> busy = new TreeMap<>();
        nodes.stream()
                .filter(node -> node.containers() == 0)
                .forEach(node -> busy.put(node.id(), unbroken ? lastBusy(node, now) : now));
        // A job always has a task somewhere. So while none has, an application that stays open is between jobs.
        boolean spent = idle && !now.isBefore(since.plus(keepOutputFor));
        Map<String, Spell> next = new HashMap<>();
        for (YarnApplication application : applications) {
            Spell whole = new Spell(application.started(), null);
            Spell known = unbroken ? spells.getOrDefault(application.id(), whole) : whole;
            // Work that waits may be any application's next stage.
            boolean working = application.containers() > (application.masterNode() == null ? 0 : 1)
                    || (workWaits && known.began() != null);
            if (application.leavesData()) {
                next.putIfAbsent(
                        application.id(), known.after(working, requireNonNullElse(seenAt, now), keepOutputFor, now));
            }
        }
        Instant unwatched = seenAt == null || now.isAfter(seenAt.plus(SHORTEST_EXECUTOR)) ? now : unwatchedAt;
        return new NodeActivity(now, busy, idle ? since : null, spent ? now : spentAt, unwatched, next);
    }

    /** When the application's present job began at the earliest. Nothing while it is between jobs. */
    public Optional<Instant> jobBegan(YarnApplication application) {
        return Optional.ofNullable(spells.getOrDefault(application.id(), new Spell(application.started(), null))
                .began());
    }

    /** All of it but the times that every look moves on. */
    public List<?> gist() {
        return Arrays.asList(seenAt == null, busyAt, spells, idleSince, seenAt != null && seenAt.equals(spentAt));
    }

    public Instant lastBusy(YarnNode node, Instant now) {
        return busyAt.getOrDefault(node.id(), now);
    }

    /** A pass takes the time before it asks YARN, so an application that it lists can seem to start in the future. */
    private boolean seenAtWorkSince(YarnNode node, Instant start, Instant now) {
        return !lastBusy(node, now).isBefore(start.isAfter(now) ? now : start);
    }

    /** Whether the node was seen at work since that time, and since the cluster was last between jobs. */
    public boolean workedForAJobSince(YarnNode node, Instant start, Instant now) {
        return seenAtWorkSince(node, start, now)
                && (spentAt == null || lastBusy(node, now).isAfter(spentAt));
    }

    /** Whether the node was seen at work since that time, or could have worked unseen. */
    public boolean mayHaveWorkedSince(YarnNode node, Instant start, Instant now) {
        return seenAtWorkSince(node, start, now) || (unwatchedAt != null && !unwatchedAt.isBefore(start));
    }
}
