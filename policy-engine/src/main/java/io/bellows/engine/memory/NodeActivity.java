package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.YarnNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When each node has worked, as far as YARN's lists of nodes have shown.
 *
 * @param busyAt when each empty node was first seen so, having perhaps been busy a moment before
 * @param idleSince since when no node has run anything but an application master
 * @param spentAt when the cluster had last been idle for so long that all the output on it had expired
 * @param unwatchedAt when the last gap between two looks ended in which a whole executor could have come and gone
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NodeActivity(
        @JsonProperty("nodesSeenAt") @Nullable Instant seenAt,
        Map<String, Instant> busyAt,
        @Nullable Instant idleSince,
        @Nullable Instant spentAt,
        @Nullable Instant unwatchedAt) {
    public static final NodeActivity NONE = new NodeActivity(null, Map.of(), null, null, null);

    /** After a longer gap between two looks, every node counts as having just worked. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(11);

    /** An executor takes a while to start, and stays for a minute after its last task. */
    private static final Duration SHORTEST_EXECUTOR = Duration.ofSeconds(90);

    public NodeActivity {
        busyAt = Checks.map(busyAt);
    }

    public NodeActivity after(List<YarnNode> nodes, boolean workWaits, Duration keepOutputFor, Instant now) {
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
        return new NodeActivity(
                now,
                busy,
                idle ? since : null,
                spent ? now : spentAt,
                seenAt == null || now.isAfter(seenAt.plus(SHORTEST_EXECUTOR)) ? now : unwatchedAt);
    }

    /** All of it but the times that every look moves on. */
    public List<?> gist() {
        return Arrays.asList(seenAt == null, busyAt, idleSince, seenAt != null && seenAt.equals(spentAt));
    }

    public Instant lastBusy(YarnNode node, Instant now) {
        return busyAt.getOrDefault(node.id(), now);
    }

    /** Whether the node was seen at work since that time, and since the cluster was last between jobs. */
    public boolean workedForAJobSince(YarnNode node, Instant start, Instant now) {
        Instant last = lastBusy(node, now);
        return !last.isBefore(start) && (spentAt == null || last.isAfter(spentAt));
    }

    /** Whether the node was seen at work since that time, or could have worked unseen. */
    public boolean mayHaveWorkedSince(YarnNode node, Instant start, Instant now) {
        return !lastBusy(node, now).isBefore(start) || (unwatchedAt != null && !unwatchedAt.isBefore(start));
    }
}
