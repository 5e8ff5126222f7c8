package io.bellows.engine.tracking;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Intent;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.Resizes;
import io.bellows.engine.memory.Wait;
import io.bellows.engine.pools.FleetMarkets;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Situation;
import io.bellows.policy.Policy;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares what was asked for with what the cloud now shows, and brings the memory up to date. */
public final class ResizeTracker {
    private static final Duration DRAIN_GRACE = Duration.ofMinutes(30);

    /**
     * What became of the resizes.
     *
     * @param hold why nothing may be decided, if the last intent is still in doubt or has failed
     * @param lapsed the units that a fleet struck from its own target when its provisioning timed out
     */
    public record Settlement(
            Resizes resizes, Optional<Obstacle> hold, Map<String, Integer> lapsed, List<String> notes) {}

    private final Situation situation;
    private final Map<String, Integer> lapsed = new TreeMap<>();
    private final List<String> notes = new ArrayList<>();
    private Resizes resizes;

    private ResizeTracker(Situation situation, Resizes resizes) {
        this.situation = situation;
        this.resizes = resizes;
    }

    public static Settlement settle(Situation situation, Resizes before) {
        return new ResizeTracker(situation, before).settle();
    }

    private Settlement settle() {
        Optional<Obstacle> hold = Optional.ofNullable(resizes.intent()).flatMap(this::confirm);
        noticeOutsideChanges();
        followOrders();
        followDrains();
        Optional.ofNullable(resizes.intent())
                .filter(intent -> shown(intent) && hold.isEmpty())
                .ifPresent(this::finish);
        return new Settlement(resizes, hold, lapsed, notes);
    }

    private Orders orders() {
        return new Orders(situation, resizes, Map.of());
    }

    private Optional<Obstacle> confirm(Intent intent) {
        Cluster.Operation operation = situation.cluster().operation();
        if (intent.action() == Action.CANCEL_DRAIN) {
            return confirmCancel(intent);
        }
        if (operation != null && operation.failure() != null) {
            forget();
            return Optional.of(Obstacle.of(
                    Reason.RESIZE_FAILED,
                    "the resize of " + Text.targets(intent.targets()) + " failed: " + operation.failure()));
        }
        if (shown(intent)) {
            if (!resizes.requested().entrySet().containsAll(intent.targets().entrySet())) {
                adopt(intent);
            }
        } else if (changedPools().stream().anyMatch(pool -> timedOutUnseen(pool, intent))) {
            adopt(intent);
        } else if (changedPools().isEmpty()) {
            if (situation.now().isBefore(intent.leaseEnd())) {
                return Optional.of(new Obstacle(
                        Reason.RESIZE_UNCONFIRMED,
                        "the resize of " + Text.targets(intent.targets()) + " does not show yet",
                        intent.leaseEnd()));
            }
            notes.add("The resize of " + Text.targets(intent.targets())
                    + " never showed, so this decision is made afresh");
            if (intent.action() == Action.SCALE_IN) {
                resizes = resizes.withEvidenceSpent();
            }
            resizes = resizes.withIntent(null);
        }
        return Optional.empty();
    }

    private Optional<Obstacle> confirmCancel(Intent intent) {
        boolean stillDraining = situation.cluster().state() == Cluster.State.UPDATING
                && changedPools().isEmpty();
        if (stillDraining && situation.now().isBefore(intent.leaseEnd())) {
            return Optional.of(
                    new Obstacle(Reason.RESIZE_UNCONFIRMED, "the drain is being cancelled", intent.leaseEnd()));
        }
        notes.add(stillDraining ? "The cancel had no effect" : "The drain was cancelled");
        resizes = resizes.withEvidenceSpent();
        forget();
        return Optional.empty();
    }

    /** Closes the intent without a cooldown, and takes the live sizes as explained. */
    private void forget() {
        resizes = resizes.withIntent(null).withRequested(Map.of());
    }

    private boolean shown(Intent intent) {
        return situation.snapshot().pools().stream()
                        .filter(pool -> Objects.equals(intent.targets().get(pool.id()), pool.requested()))
                        .count()
                == intent.targets().size();
    }

    /** A fleet can take an order and strike off its unmet part, all between two looks. No one else has resized it. */
    private boolean timedOutUnseen(Pool pool, Intent intent) {
        int before = requireNonNull(resizes.requested().get(pool.id()));
        return intent.targets().getOrDefault(pool.id(), 0) > Math.max(before, pool.requested())
                && timedOut(pool, intent);
    }

    private void adopt(Intent intent) {
        Map<String, Integer> requested = new HashMap<>(resizes.requested());
        requested.putAll(intent.targets());
        resizes = resizes.withEvidenceSpent().withResizedAt(intent.at()).withRequested(requested);
        Map<String, Wait> waits = new HashMap<>(resizes.waits());
        situation
                .pools()
                .filter(pool -> pool.booting() && intent.targets().containsKey(pool.id()))
                .forEach(pool ->
                        waits.putIfAbsent(pool.id(), new Wait(turn(pool, intent), turn(pool, intent), pool.running())));
        resizes = resizes.withWaits(waits);
        if (intent.drainTimeout() != null) {
            resizes = resizes.withGrownAt(intent.at());
            resizes = resizes.withDrainDeadline(drainDeadline(intent.at(), intent.drainTimeout()));
            Instant end = intent.at().plus(intent.drainTimeout());
            if (!intent.drainsBriefly() && (resizes.drainEnds() == null || end.isBefore(resizes.drainEnds()))) {
                resizes = resizes.withDrainEnds(end);
            }
        }
        if (intent.fallbacks() != null) {
            resizes = resizes.withFallbacks(intent.fallbacks());
        }
    }

    /** When the pool's order begins. A fleet takes it up only once the order that it replaces has timed out. */
    private Instant turn(Pool pool, Intent intent) {
        return situation
                .pools()
                .filter(other -> intent.action() == Action.REROUTE && FleetMarkets.sameFleet(other, pool))
                .flatMap(other -> Stream.ofNullable(resizes.waits().get(other.id())))
                .map(wait -> wait.began().plus(situation.policy().orderTimeout()))
                .reduce(intent.at(), ResizeTracker::later);
    }

    private List<Pool> changedPools() {
        return situation
                .pools()
                .filter(pool -> resizes.requested().getOrDefault(pool.id(), pool.requested()) != pool.requested())
                .toList();
    }

    private void noticeOutsideChanges() {
        List<Instant> reversals = new ArrayList<>(resizes.reversals());
        reversals.removeIf(time -> time.plus(Resizes.CONTEST_WINDOW).isBefore(situation.now()));
        Intent intent = resizes.intent();
        for (Pool pool : changedPools()) {
            int before = requireNonNull(resizes.requested().get(pool.id()));
            resizes = resizes.withIntent(null);
            if (pool.requested() < before && timedOut(pool, intent)) {
                lapsed.put(pool.id(), before - pool.requested());
                if (intent != null) {
                    close(intent);
                }
            } else if (!situation.cluster().onlyWatched()) {
                notes.add("Someone else resized " + pool.id() + " from " + before + " to " + pool.requested());
                if (resizes.resizedAt() != null
                        && (resizes.outsideChangeAt() == null
                                || !resizes.resizedAt().isBefore(resizes.outsideChangeAt()))
                        && !reversals.contains(situation.now())) {
                    reversals.add(situation.now());
                }
                resizes = resizes.withOutsideChangeAt(situation.now()).withoutFallback(pool.id());
            }
        }
        resizes = resizes.withReversals(reversals);
        resizes = resizes.withRequested(situation.pools().collect(Collectors.toMap(Pool::id, Pool::requested)));
    }

    /** Whether a fleet has cut its target to what it has, at about the deadline that it was given. */
    private boolean timedOut(Pool pool, @Nullable Intent intent) {
        if (!pool.has(Pool.Trait.UNTIMED_DRAIN)
                || pool.requested() > pool.running()
                || (intent != null && Objects.equals(intent.targets().get(pool.id()), pool.requested()))) {
            return false;
        }
        Instant longEnoughAgo =
                situation.now().minus(situation.policy().orderTimeout()).plusSeconds(60);
        Wait wait = resizes.waits().get(pool.id());
        return orders().overdue(pool)
                || (wait != null && !wait.began().isAfter(longEnoughAgo))
                || (intent != null && growsFleetOf(pool, intent) && !intent.at().isAfter(longEnoughAgo));
    }

    /** An order for one market of a fleet sets the deadline of both. */
    private boolean growsFleetOf(Pool pool, Intent intent) {
        return intent.action() != Action.SCALE_IN
                && situation
                        .pools()
                        .anyMatch(other ->
                                intent.targets().containsKey(other.id()) && FleetMarkets.sameFleet(other, pool));
    }

    private void followOrders() {
        Map<String, Wait> waits = new HashMap<>();
        Instant now = situation.now();
        for (Pool pool : situation.pools().toList()) {
            Wait wait = resizes.waits().get(pool.id());
            boolean arrived = wait != null && pool.running() > wait.running();
            if (pool.booting()) {
                Instant since = wait == null || arrived ? now : wait.since();
                waits.put(pool.id(), new Wait(wait == null ? now : wait.began(), since, pool.running()));
            } else if (arrived) {
                resizes = resizes.withGrownAt(now).withSettledAt(now);
            }
            if (wait != null && arrived && wait.since().equals(wait.began())) {
                learnBootTime(Duration.between(wait.began(), now));
            }
        }
        resizes = resizes.withWaits(waits);
    }

    /** A running mean, in which one slow delivery counts for little. */
    private void learnBootTime(Duration seen) {
        long seconds = Math.max(60, Math.min(900, seen.toSeconds()));
        resizes = resizes.withBootTime(Duration.ofSeconds(
                resizes.bootTime() == null ? seconds : (3 * resizes.bootTime().toSeconds() + seconds) / 4));
    }

    private void followDrains() {
        if (situation.pools().noneMatch(Pool::draining)) {
            resizes = resizes.withSettledAt(resizes.drainDeadline() == null ? resizes.settledAt() : situation.now());
            resizes = resizes.withDrainDeadline(null).withDrainEnds(null);
        } else if (resizes.drainDeadline() == null) {
            resizes = resizes.withDrainDeadline(drainDeadline(situation.now(), Policy.LONGEST_DRAIN))
                    .withDrainEnds(situation.now().plus(Policy.LONGEST_DRAIN));
        }
    }

    private Instant drainDeadline(Instant start, Duration timeout) {
        boolean untimed = situation.pools().anyMatch(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN));
        return start.plus(untimed ? Policy.LONGEST_DRAIN : timeout).plus(DRAIN_GRACE);
    }

    /**
     * Closes an accepted intent once its own work is done, or is past its deadline. Growth does not wait for an older
     * drain to end.
     */
    private void finish(Intent intent) {
        boolean underWay = intent.action() == Action.SCALE_IN ? orders().draining() : orders().booting();
        if (situation.cluster().state() != Cluster.State.UPDATING && !underWay) {
            close(intent);
        }
    }

    private void close(Intent intent) {
        Instant end = situation.now().plus(intent.cooldown());
        resizes = resizes.withIntent(null).withSettledAt(situation.now());
        resizes = resizes.withShrinkCooldownEnd(later(resizes.shrinkCooldownEnd(), end));
        if (intent.action() != Action.SCALE_IN) {
            resizes = resizes.withGrownAt(situation.now());
            resizes = resizes.withGrowthCooldownEnd(later(resizes.growthCooldownEnd(), end));
        }
    }

    private static Instant later(@Nullable Instant first, Instant second) {
        return first != null && first.isAfter(second) ? first : second;
    }
}
