package io.bellows.engine.tracking;

import static java.util.Objects.requireNonNull;

import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Intent;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.planning.Draft;
import io.bellows.engine.planning.PoolFallback;
import io.bellows.engine.planning.WorkingMemory;
import io.bellows.engine.pools.FleetMarkets;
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
    private static final int REVERSALS_TO_STAND_BACK = 3;
    private static final Duration DRAIN_GRACE = Duration.ofMinutes(30);
    public static final Duration CONTEST_WINDOW = Duration.ofHours(1);

    private final DecisionContext context;
    private final WorkingMemory memory;

    /** Units that a fleet struck from its own target when its provisioning timed out. */
    public final Map<String, Integer> lapsed = new TreeMap<>();

    public ResizeTracker(DecisionContext context) {
        this.context = context;
        this.memory = context.memory;
    }

    /** Whether someone else has overridden so many resizes of late that Bellows stands back. */
    public static boolean contested(WorkingMemory memory) {
        return memory.reversals.size() >= REVERSALS_TO_STAND_BACK;
    }
    /** The memory to save before the intent's call is made. */
    public static WorkingMemory beforeCall(WorkingMemory memory, Intent intent) {
        WorkingMemory next = memory.copy();
        next.intent = intent;
        return next;
    }

    public static WorkingMemory afterAcceptedCall(WorkingMemory memory) {
        WorkingMemory next = memory.copy();
        spendEvidence(next);
        return next;
    }

    /** A rule fires once for each datapoint. */
    private static void spendEvidence(WorkingMemory memory) {
        if (memory.intent != null && memory.intent.evidenceAt() != null) {
            memory.firedOn = memory.intent.evidenceAt();
        }
    }

    /** Returns a hold if the last intent is still in doubt, or has failed. */
    public Optional<Draft> settle() {
        Intent intent = memory.intent;
        Optional<Draft> hold = intent == null ? Optional.empty() : confirm(intent);
        noticeOutsideChanges();
        followOrders();
        followDrains();
        if (memory.intent != null && shown(memory.intent) && hold.isEmpty()) {
            finish(memory.intent);
        }
        return hold;
    }

    private Optional<Draft> confirm(Intent intent) {
        Cluster.Operation operation = context.cluster.operation();
        if (intent.action() == Action.CANCEL_DRAIN) {
            return confirmCancel(intent);
        }
        if (operation != null && operation.failure() != null) {
            forget();
            return Optional.of(Draft.hold(
                    Reason.RESIZE_FAILED,
                    "the resize of " + Text.targets(intent.targets()) + " failed: " + operation.failure()));
        }
        if (shown(intent)) {
            if (!memory.requested.entrySet().containsAll(intent.targets().entrySet())) {
                adopt(intent);
            }
        } else if (changedPools().stream().anyMatch(pool -> timedOutUnseen(pool, intent))) {
            adopt(intent);
        } else if (changedPools().isEmpty()) {
            if (context.now.isBefore(intent.leaseEnd())) {
                return Optional.of(Draft.hold(
                                Reason.RESIZE_UNCONFIRMED,
                                "the resize of " + Text.targets(intent.targets()) + " does not show yet")
                        .until(intent.leaseEnd()));
            }
            context.notes.add("The resize of " + Text.targets(intent.targets())
                    + " never showed, so this decision is made afresh");
            if (intent.action() == Action.SCALE_IN) {
                spendEvidence(memory);
            }
            memory.intent = null;
        }
        return Optional.empty();
    }

    private Optional<Draft> confirmCancel(Intent intent) {
        boolean stillDraining = context.cluster.state() == Cluster.State.UPDATING
                && changedPools().isEmpty();
        if (stillDraining && context.now.isBefore(intent.leaseEnd())) {
            return Optional.of(Draft.hold(Reason.RESIZE_UNCONFIRMED, "the drain is being cancelled")
                    .until(intent.leaseEnd()));
        }
        context.notes.add(stillDraining ? "The cancel had no effect" : "The drain was cancelled");
        spendEvidence(memory);
        forget();
        return Optional.empty();
    }

    /** Closes the intent without a cooldown, and takes the live sizes as explained. */
    private void forget() {
        memory.intent = null;
        memory.requested = Map.of();
    }

    private boolean shown(Intent intent) {
        return context.snapshot.pools().stream()
                        .filter(pool -> Objects.equals(intent.targets().get(pool.id()), pool.requested()))
                        .count()
                == intent.targets().size();
    }

    /** A fleet can take an order and strike off its unmet part, all between two looks. No one else has resized it. */
    private boolean timedOutUnseen(Pool pool, Intent intent) {
        int before = requireNonNull(memory.requested.get(pool.id()));
        return intent.targets().getOrDefault(pool.id(), 0) > Math.max(before, pool.requested())
                && timedOut(pool, intent);
    }

    private void adopt(Intent intent) {
        spendEvidence(memory);
        memory.resizedAt = intent.at();
        Map<String, Integer> requested = new HashMap<>(memory.requested);
        requested.putAll(intent.targets());
        memory.requested = WorkingMemory.frozen(requested);
        Map<String, WorkingMemory.Wait> waits = new HashMap<>(memory.waits);
        context.pools()
                .filter(pool -> pool.booting() && intent.targets().containsKey(pool.id()))
                .forEach(pool -> waits.putIfAbsent(
                        pool.id(), new WorkingMemory.Wait(turn(pool, intent), turn(pool, intent), pool.running())));
        memory.waits = WorkingMemory.frozen(waits);
        if (intent.drainTimeout() != null) {
            memory.grownAt = intent.at();
            memory.drainDeadline = drainDeadline(intent.at(), intent.drainTimeout());
        }
        if (intent.fallbacks() != null) {
            PoolFallback.adopt(context, intent.fallbacks());
        }
    }

    /** When the pool's order begins. A fleet takes it up only once the order that it replaces has timed out. */
    private Instant turn(Pool pool, Intent intent) {
        return context.pools()
                .filter(other -> intent.action() == Action.REROUTE && FleetMarkets.sameFleet(other, pool))
                .flatMap(other -> Stream.ofNullable(memory.waits.get(other.id())))
                .map(wait -> wait.began().plus(context.policy.orderTimeout()))
                .reduce(intent.at(), ResizeTracker::later);
    }

    private List<Pool> changedPools() {
        return context.pools()
                .filter(pool -> memory.requested.getOrDefault(pool.id(), pool.requested()) != pool.requested())
                .toList();
    }

    private void noticeOutsideChanges() {
        List<Instant> reversals = new ArrayList<>(memory.reversals);
        reversals.removeIf(time -> time.plus(CONTEST_WINDOW).isBefore(context.now));
        Intent intent = memory.intent;
        for (Pool pool : changedPools()) {
            int before = requireNonNull(memory.requested.get(pool.id()));
            memory.intent = null;
            if (pool.requested() < before && timedOut(pool, intent)) {
                lapsed.put(pool.id(), before - pool.requested());
                if (intent != null) {
                    close(intent);
                }
            } else if (context.cluster.nativeAutoscaler() == null) {
                context.notes.add("Someone else resized " + pool.id() + " from " + before + " to " + pool.requested());
                if (memory.resizedAt != null
                        && (memory.outsideChangeAt == null || !memory.resizedAt.isBefore(memory.outsideChangeAt))
                        && !reversals.contains(context.now)) {
                    reversals.add(context.now);
                }
                memory.outsideChangeAt = context.now;
                PoolFallback.forget(context, pool.id());
            }
        }
        memory.reversals = List.copyOf(reversals);
        memory.requested = WorkingMemory.frozen(context.pools().collect(Collectors.toMap(Pool::id, Pool::requested)));
    }

    /** Whether a fleet has cut its target to what it has, at about the deadline that it was given. */
    private boolean timedOut(Pool pool, @Nullable Intent intent) {
        if (!pool.has(Pool.Trait.UNTIMED_DRAIN)
                || pool.requested() > pool.running()
                || (intent != null && Objects.equals(intent.targets().get(pool.id()), pool.requested()))) {
            return false;
        }
        Instant longEnoughAgo = context.now.minus(context.policy.orderTimeout()).plusSeconds(60);
        WorkingMemory.Wait wait = memory.waits.get(pool.id());
        return context.overdue(pool)
                || (wait != null && !wait.began().isAfter(longEnoughAgo))
                || (intent != null && growsFleetOf(pool, intent) && !intent.at().isAfter(longEnoughAgo));
    }

    /** An order for one market of a fleet sets the deadline of both. */
    private boolean growsFleetOf(Pool pool, Intent intent) {
        return intent.action() != Action.SCALE_IN
                && context.pools()
                        .anyMatch(other ->
                                intent.targets().containsKey(other.id()) && FleetMarkets.sameFleet(other, pool));
    }

    private void followOrders() {
        Map<String, WorkingMemory.Wait> before = memory.waits;
        Map<String, WorkingMemory.Wait> waits = new HashMap<>();
        context.pools().filter(Pool::booting).forEach(pool -> {
            WorkingMemory.Wait wait = before.get(pool.id());
            waits.put(
                    pool.id(),
                    new WorkingMemory.Wait(
                            wait == null ? context.now : wait.began(),
                            wait == null || pool.running() > wait.running() ? context.now : wait.since(),
                            pool.running()));
        });
        memory.waits = WorkingMemory.frozen(waits);
        for (Pool pool : context.pools().toList()) {
            WorkingMemory.Wait wait = before.get(pool.id());
            if (wait != null && pool.running() > wait.running() && wait.since().equals(wait.began())) {
                learnBootTime(Duration.between(wait.began(), context.now));
            }
        }
        if (context.pools()
                .anyMatch(pool -> !pool.booting()
                        && before.containsKey(pool.id())
                        && pool.running() > before.get(pool.id()).running())) {
            memory.grownAt = context.now;
            memory.settledAt = context.now;
        }
    }

    /** A running mean, in which one slow delivery counts for little. */
    private void learnBootTime(Duration seen) {
        long seconds = Math.max(60, Math.min(900, seen.toSeconds()));
        memory.bootTime =
                Duration.ofSeconds(memory.bootTime == null ? seconds : (3 * memory.bootTime.toSeconds() + seconds) / 4);
    }

    private void followDrains() {
        if (context.pools().noneMatch(Pool::draining)) {
            memory.settledAt = memory.drainDeadline == null ? memory.settledAt : context.now;
            memory.drainDeadline = null;
        } else if (memory.drainDeadline == null) {
            memory.drainDeadline = drainDeadline(context.now, Policy.LONGEST_DRAIN);
        }
    }

    private Instant drainDeadline(Instant start, Duration timeout) {
        return start.plus(
                        context.pools().anyMatch(pool -> pool.has(Pool.Trait.UNTIMED_DRAIN))
                                ? Policy.LONGEST_DRAIN
                                : timeout)
                .plus(DRAIN_GRACE);
    }

    /**
     * Closes an accepted intent once its own work is done, or is past its deadline. Growth does not wait for an older
     * drain to end.
     */
    private void finish(Intent intent) {
        boolean underWay = intent.action() == Action.SCALE_IN ? context.draining() : context.booting();
        if (context.cluster.state() != Cluster.State.UPDATING && !underWay) {
            close(intent);
        }
    }

    private void close(Intent intent) {
        memory.intent = null;
        Instant end = context.now.plus(intent.cooldown());
        memory.settledAt = context.now;
        memory.shrinkCooldownEnd = later(memory.shrinkCooldownEnd, end);
        if (intent.action() != Action.SCALE_IN) {
            memory.grownAt = context.now;
            memory.growthCooldownEnd = later(memory.growthCooldownEnd, end);
        }
    }

    private static Instant later(@Nullable Instant first, Instant second) {
        return first != null && first.isAfter(second) ? first : second;
    }
}
