package io.bellows.faults;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Announcement;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.reports.Log;
import io.bellows.core.reports.Report;
import io.bellows.core.sources.Readings;
import io.bellows.core.store.Store;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.engine.readings.YarnNode;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What must hold at every write and every resize, judged from the true state of the world. */
final class Invariants implements Log {
    private final World world;
    private final List<Object> trail = new ArrayList<>();
    private Instant noGrowthBefore = Instant.EPOCH;
    private Instant noShrinkBefore = Instant.EPOCH;
    private Instant disturbedAt = Instant.EPOCH;
    private Instant yarnSeenAt = Instant.EPOCH;
    private boolean othersQueued;
    private int lastTotal;

    /** The conditions whose beginning the channel has heard of, and not their end. */
    final Set<Trouble> announced = EnumSet.noneOf(Trouble.class);

    /** The Spark applications that a pass has heard from, and has stored what it learnt. Nothing can be known of the others. */
    private final Set<String> heardFrom = new HashSet<>();

    private final List<WarmFloor> raises = new ArrayList<>();

    /** Those of the decisions that acted. */
    final Set<Reason> reasons = EnumSet.noneOf(Reason.class);

    int resizes;
    int reroutes;

    Invariants(World world) {
        this.world = world;
    }

    /** After an outside change, Bellows rightly works from the live size with no cooldown. */
    void disturbed() {
        disturbedAt = world.clock.instant();
        othersQueued = true;
        noGrowthBefore = Instant.EPOCH;
        noShrinkBefore = Instant.EPOCH;
    }

    void asked(WarmFloor floor) {
        note("an operator asks for " + floor, floor.raisesLimits() && raises.add(floor));
    }

    /** The policy's maximum, or a higher one that had not run out when the pass began. */
    private int maximum(FaultyPass pass) {
        return raises.stream()
                .filter(raise -> raise.until().plusSeconds(World.SKEW_SECONDS).isAfter(pass.began))
                .mapToInt(raise -> Math.min(raise.max(), World.OVERRIDE_UP_TO))
                .reduce(World.MAX, Math::max);
    }

    void sawYarn() {
        yarnSeenAt = world.clock.instant();
    }

    boolean heard(Announcement news) {
        return note(news.title(), news.ended() ? announced.remove(news.trouble()) : announced.add(news.trouble()));
    }

    boolean note(String event, boolean outcome) {
        trail.add(world.clock.instant() + " " + event);
        return outcome;
    }

    Optional<String> write(FaultyPass pass, String key, Optional<String> basis, Supplier<Optional<String>> write) {
        require(pass.mode != Mode.DRY_RUN, "a dry run wrote");
        Optional<String> replaced = world.store.read(key).map(Store.Stored::revision);
        Readings shown = pass.services.shown;
        boolean heard = shown.spark() != null && shown.nodes() != null;
        JsonNode lastLook = heard ? lookedAt() : null;
        Optional<String> revision = write.get();
        require(
                revision.isEmpty() || replaced.equals(basis),
                "state was lost: a write replaced a document that its pass had not read");
        // A pass that fails stores only its failure, and nothing that it has read.
        if (heard && !lastLook.equals(lookedAt())) {
            shown.spark().forEach(application -> heardFrom.add(application.id()));
        }
        return revision;
    }

    private JsonNode lookedAt() {
        return world.state().at("/memory/nodesSeenAt");
    }

    Clusters.Receipt resize(FaultyPass pass, Clusters.Order order, Supplier<Clusters.Receipt> call) {
        trail.add(world.clock.instant() + " call " + order.targets() + " " + order.nodes());
        require(pass.mode == Mode.LIVE, "a " + pass.mode + " pass resized");
        if (order.cancelsDrain()) {
            noShrinkBefore = Instant.EPOCH;
            return call.get();
        }
        List<Pool> seen = pass.seen.stream()
                .filter(pool -> pool.role() == Role.TASK || world.has(Kind.CORE))
                .toList();
        int before = seen.stream().mapToInt(Pool::requested).sum();
        int after = seen.stream().mapToInt(pool -> target(order, pool)).sum();
        boolean undisturbed = disturbedAt.isBefore(pass.began);
        JsonNode state = world.state();
        boolean byRule = undisturbed && state.at("/memory/intent").has("evidenceAt");
        Instant now = world.clock.instant();

        // Trino's workers go as they finish draining, and needed nodes stay, so a maximum may be reached in steps.
        requireWithinBounds(order, seen, after < before ? Math.min(after, World.MAX) : after, maximum(pass));
        require(
                !undisturbed || state.at("/call/id").asText().equals(order.id()),
                "a call was made for an intent that is not the one live intent");
        require(
                !order.drainTimeout().isZero()
                        || world.managed().stream().allMatch(pool -> target(order, pool) >= pool.requested()),
                "a shrink went without its timeout");
        boolean removes = after < before
                || seen.stream().anyMatch(pool -> target(order, pool) < Math.min(pool.requested(), pool.running()));
        boolean mayShrinkBlind = !removes || before > World.MAX || pass.services.shown.nodes() != null;
        // A cluster that has only ever shown Trino's load is sized by that alone.
        boolean trinoAlone = world.has(Kind.TRINO)
                && pass.services.shown.trino() != null
                && !state.path("memory").has("trend");
        require(mayShrinkBlind || trinoAlone || hadFreshData(pass), "stale data shrank the cluster");
        require(
                mayShrinkBlind || trinoAlone || !pass.misled || yarnSeenAt.isAfter(freshSince(pass)),
                "a doubtful reply shrank the cluster: " + state.at("/memory/intent"));
        order.nodes()
                .values()
                .forEach(choice -> choice.remove()
                        .forEach(id -> requireSpare(id, pass.services.shown, undisturbed, before > World.MAX)));
        // A fleet may strike off an order whose answer was lost, and nothing then shows that it was ever made.
        boolean struckOff = world.has(Kind.FLEET) && after > before && before < lastTotal;
        lastTotal = after;
        require(
                !byRule || struckOff || !now.isBefore(after > before ? noGrowthBefore : noShrinkBefore),
                "a cooldown was broken");

        boolean boots = world.managed().stream()
                .anyMatch(pool -> order.targets().containsKey(pool.id()) && target(order, pool) > pool.running());
        if (order.targets().keySet().stream().anyMatch(id -> id.startsWith("if-TASK"))
                && undisturbed
                && before <= World.MAX) {
            requireOneOrderAtATime(state.at("/memory/intent"));
        }
        List<Worker> needed = neededThroughout(pass, before > World.MAX);
        Clusters.Receipt receipt = call.get();
        for (Worker worker : needed) {
            require(!undisturbed || world.staying(worker.id()), "a node that a job needs was removed: " + worker.id());
        }
        if (!undisturbed) {
            // A call that raced an outside change is itself one, to whoever looks next.
            disturbed();
        } else if (byRule && receipt.status() == Clusters.Receipt.Status.ACCEPTED) {
            Instant end =
                    boots && after > before ? now.plus(world.model.profile().boot()) : now;
            noShrinkBefore = end.plus(World.COOLDOWN).minusSeconds(World.SLACK_SECONDS);
            noGrowthBefore = after > before ? noShrinkBefore : Instant.EPOCH;
        }
        resizes++;
        reroutes += state.at("/memory/intent/action").asText().equals("reroute") ? 1 : 0;
        return receipt;
    }

    /** Only growth may wait behind a drain. A fleet does not show its queue, so the orders of others are not held against Bellows. */
    private void requireOneOrderAtATime(JsonNode intent) {
        int queued = world.model.fleetOf(world.model.pool("if-TASK/spot")).queued();
        othersQueued &= queued > 0;
        String action = intent.path("action").asText();
        require(
                othersQueued
                        || action.equals("reroute")
                        || queued == 0
                        || (action.equals("scale-out")
                                && (queued == 1
                                        || world.managed().stream()
                                                .anyMatch(pool -> pool.running() > pool.requested()))),
                "a fleet's orders queued up: " + intent);
    }

    /** The nodes that must survive this call: a job has needed them all through the pass, and a drain would not wait for it. */
    private List<Worker> neededThroughout(FaultyPass pass, boolean overMaximum) {
        Map<Worker, String> now = world.neededNodes();
        return pass.needed.keySet().stream()
                .filter(worker -> world.model.profile().drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS)
                .filter(worker ->
                        pass.needed.get(worker).equals(now.get(worker)) && pass.heardFrom.contains(now.get(worker)))
                .filter(worker -> world.staying(worker.id()) && !(overMaximum && pass.services.showedBusy(worker.id())))
                .filter(worker -> !inAFleetThatChangedUnseen(worker, pass))
                .toList();
    }

    /** A fleet takes no names, and chooses by what runs at the time of the call. That may not be what the pass saw. */
    private boolean inAFleetThatChangedUnseen(Worker worker, FaultyPass pass) {
        Map<String, Integer> shown = Stream.ofNullable(pass.services.shown.nodes())
                .flatMap(List::stream)
                .collect(toMap(YarnNode::id, YarnNode::containers));
        return pass.seen.stream().filter(Pool::inFleet).anyMatch(seen -> {
            List<Worker> now = world.model.pool(seen.id()).joined();
            return now.contains(worker)
                    && (now.size() > seen.running()
                            || now.stream()
                                    .anyMatch(
                                            one -> shown.getOrDefault(one.id(), one.containers()) != one.containers()));
        });
    }

    Set<String> heardFrom() {
        return Set.copyOf(heardFrom);
    }

    private void requireSpare(String id, Readings shown, boolean undisturbed, boolean overMaximum) {
        boolean losesData = world.model.profile().drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS;
        require(
                Stream.ofNullable(shown.nodes())
                        .flatMap(List::stream)
                        .filter(node -> node.id().equals(id) && !node.draining())
                        .noneMatch(node -> node.applicationMaster()
                                || (losesData
                                        && !(overMaximum && node.containers() > 0)
                                        && node.shuffleMb() != null
                                        && node.shuffleMb() > 0)),
                "a node in use was named for removal: " + id);
        require(
                shown.trino() == null
                        || !undisturbed
                        || !world.staying(id)
                        || world.trino
                                .in(TrinoLoad.State.DRAINED, TrinoLoad.State.STOPPED)
                                .contains(id),
                "a node in use was named for removal: Trino still runs on " + id);
    }

    private static void requireWithinBounds(Clusters.Order order, List<Pool> seen, int total, int maximum) {
        require(
                seen.stream().map(Pool::id).toList().containsAll(order.targets().keySet())
                        && total >= World.MIN
                        && total <= maximum
                        && seen.stream()
                                .noneMatch(pool ->
                                        pool.market() == Market.ON_DEMAND && target(order, pool) > World.MAX_ON_DEMAND
                                                || pool.role() == Role.CORE && target(order, pool) < 1),
                "the target " + order.targets() + " is out of bounds");
    }

    private boolean hadFreshData(FaultyPass pass) {
        return !world.model.visibleSince(freshSince(pass)).isEmpty() || yarnSeenAt.isAfter(freshSince(pass));
    }

    private Instant freshSince(FaultyPass pass) {
        return pass.began.minus(world.model
                .profile()
                .metricInterval()
                .multipliedBy(2)
                .plusMinutes(5)
                .plusSeconds(World.SKEW_SECONDS + 1));
    }

    private static int target(Clusters.Order order, Pool pool) {
        return order.targets().getOrDefault(pool.id(), pool.requested());
    }

    private static int target(Clusters.Order order, WorkerPool pool) {
        return order.targets().getOrDefault(pool.id(), pool.requested());
    }

    /** The calls and decisions so far, one to a line. */
    String trail() {
        return trail.stream()
                .map(step -> step instanceof Report report ? told(report) : step.toString())
                .collect(joining("\n"));
    }

    private static String told(Report report) {
        String pools = Stream.ofNullable(report.snapshot())
                .flatMap(snapshot -> snapshot.pools().stream())
                .map(pool -> pool.id() + " " + pool.running() + "/" + pool.requested())
                .collect(joining(", ", " [", "] "));
        Decision decision = report.decision();
        return decision.time() + pools + decision.action().code() + ": " + decision.explanation() + " "
                + decision.notes();
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    @Override
    public void decision(Report report) {
        trail.add(report);
        require(
                !report.decision().explanation().contains("NaN"),
                "a size was worked out from something that is no number");
        if (report.decision().acts()) {
            reasons.add(report.decision().reason());
        }
        if (report.fault() != null) {
            failure(report.fault());
        }
    }

    @Override
    public void failure(Fault fault) {
        require(fault.kind() != Fault.Cause.INTERNAL && fault.kind() != Fault.Cause.STATE, fault.getMessage());
    }
}
