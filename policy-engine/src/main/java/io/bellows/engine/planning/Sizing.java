package io.bellows.engine.planning;

import static java.util.stream.Collectors.joining;

import io.bellows.engine.Action;
import io.bellows.engine.Reason;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.sizing.Proposal;
import io.bellows.engine.sizing.SizeProposer;
import io.bellows.engine.tracking.ResizeTracker;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Condition;
import io.bellows.policy.Rule;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ordinary path of a decision: propose, combine, guard, limit, allocate. */
public final class Sizing {
    /** Pools that are sized together, and the proposal that won among them. */
    private record Move(Predicate<ManagedPool> scope, int size, Proposal proposal) {
        int change() {
            return proposal.size() - size;
        }
    }

    private final DecisionContext context;
    private final Plan plan;
    private final List<Move> moves = new ArrayList<>();
    private final List<Proposal> waiting = new ArrayList<>();
    private String stepCap = "";

    private Sizing(DecisionContext context) {
        this.context = context;
        this.plan = new Plan(context);
    }

    public static Draft decide(DecisionContext context) {
        Sizing sizing = new Sizing(context);
        sizing.propose();
        List<Move> growth =
                sizing.moves.stream().filter(move -> move.change() > 0).toList();
        List<Move> shrinkage =
                sizing.moves.stream().filter(move -> move.change() < 0).toList();
        if (!growth.isEmpty()) {
            Draft grown = sizing.standBack().orElseGet(() -> sizing.grow(growth));
            // One group at its maximum does not keep another from shrinking.
            if (grown.action() != Action.HOLD || shrinkage.isEmpty()) {
                return grown;
            }
        }
        return shrinkage.isEmpty() ? sizing.rest() : sizing.standBack().orElseGet(() -> sizing.shrink(shrinkage));
    }

    private void propose() {
        combine(managed -> true, plan.total(), SizeProposer.ofCluster(context));
        context.managedPools.stream().map(ManagedPool::choice).distinct().forEach(choice -> {
            Predicate<ManagedPool> scope = managed -> managed.choice() == choice;
            combine(
                    scope,
                    plan.size(scope),
                    SizeProposer.ofRules(context.policy.pools().get(choice).rules()));
        });
    }

    /** The largest size wins. */
    private void combine(Predicate<ManagedPool> scope, int size, List<SizeProposer> proposers) {
        List<Proposal> proposals = proposers.stream()
                .flatMap(proposer -> proposer.propose(context, size).stream())
                .toList();
        proposals.forEach(proposal -> context.step("propose", size, proposal.size(), proposal.explanation()));
        proposals.stream()
                .filter(Proposal::binding)
                .max(Comparator.comparingInt(Proposal::size))
                .ifPresent(winner -> moves.add(new Move(scope, size, winner)));
        proposals.stream().filter(proposal -> !proposal.binding()).forEach(waiting::add);
    }

    private Optional<Draft> standBack() {
        List<Instant> reversals = context.memory.reversals;
        return !ResizeTracker.contested(context.memory)
                ? Optional.empty()
                : Optional.of(Draft.hold(
                                Reason.CONTESTED,
                                "someone else has overridden " + reversals.size()
                                        + " resizes within an hour, so Bellows stands back")
                        .until(reversals.get(0).plus(ResizeTracker.CONTEST_WINDOW)));
    }

    private Draft grow(List<Move> growth) {
        Optional<Plan.Obstacle> obstacle = Optional.empty();
        for (Move move : growth) {
            int goal = plan.total() + capped(move, context.policy.limits().maxStepOut(), "maxStepOut");
            obstacle = plan.growWhile(move.scope(), () -> plan.total() < goal);
            obstacle.ifPresent(stop -> context.step("limit", goal, plan.total(), stop.detail()));
        }
        return conclude(growth, obstacle);
    }

    private Draft shrink(List<Move> shrinkage) {
        Proposal first = shrinkage.get(0).proposal();
        Optional<Draft> guard = Guards.againstScaleIn(context);
        if (guard.isPresent()) {
            context.step(
                    "guard", first.size(), shrinkage.get(0).size(), guard.get().explanation());
            return guard.get()
                    .instead(
                            Action.HOLD,
                            guard.get().reason(),
                            first.explanation() + ", but " + guard.get().explanation());
        }
        plan.keep(Guards.keeps(context, false));
        Optional<Plan.Obstacle> obstacle = Optional.empty();
        for (Move move : shrinkage) {
            int before = plan.total();
            int goal = before - capped(move, context.policy.limits().maxStepIn(), "maxStepIn");
            // A rule's step is at least one node, also where the bounds count vCPUs.
            obstacle = plan.shrinkWhile(
                    move.scope(),
                    managed -> plan.total() - managed.cost() >= goal
                            || (move.proposal().step() && plan.total() == before && goal < before));
            obstacle.ifPresent(stop -> context.step("limit", goal, plan.total(), stop.detail()));
        }
        return conclude(shrinkage, obstacle);
    }

    /** The size of the step, without its sign. The moves of one decision share the cap. */
    private int capped(Move move, @Nullable Integer cap, String key) {
        int step = Math.abs(move.change());
        int left = cap == null ? step : Math.max(0, cap - Math.abs(plan.total() - plan.startingTotal()));
        if (step > left) {
            context.step(
                    "limit",
                    move.proposal().size(),
                    move.size() + Integer.signum(move.change()) * left,
                    key + " is " + cap);
            stepCap = ", but " + key + " is " + cap;
        }
        return Math.min(step, left);
    }

    private Draft conclude(List<Move> made, Optional<Plan.Obstacle> obstacle) {
        List<Proposal> winners = made.stream().map(Move::proposal).toList();
        String why = winners.stream().map(Proposal::explanation).collect(joining("; "))
                + obstacle.map(stop -> ", but " + stop.detail()).orElse(stepCap);
        if (plan.targets().isEmpty()) {
            return Draft.hold(obstacle.map(Plan.Obstacle::reason).orElse(Reason.STEADY), why)
                    .until(obstacle.map(Plan.Obstacle::until).orElse(null));
        }
        context.step("allocate", plan.startingTotal(), plan.total(), Text.targets(plan.targets()));
        return Draft.resize(winners.get(0).reason(), why, plan)
                .byRule(
                        winners.stream()
                                .map(Proposal::cooldown)
                                .max(Comparator.naturalOrder())
                                .orElseThrow(),
                        winners.stream()
                                .map(Proposal::evidenceAt)
                                .filter(Objects::nonNull)
                                .max(Comparator.naturalOrder())
                                .orElse(null));
    }

    /** No change is proposed: give the most telling reason. */
    private Draft rest() {
        List<Proposal> all = Stream.concat(moves.stream().map(Move::proposal), waiting.stream())
                .toList();
        Optional<Proposal> telling = all.stream()
                .filter(proposal -> proposal.reason() != Reason.STEADY)
                .findFirst();
        if (telling.isPresent()) {
            return telling.get().asHold();
        }
        Optional<String> doubt = DataQuality.doubt(context);
        if (doubt.isPresent()) {
            return Draft.hold(Reason.STALE_DATA, doubt.get());
        }
        if (context.booting() || context.draining()) {
            return Draft.hold(Reason.RESIZE_IN_PROGRESS, context.progress());
        }
        return all.isEmpty()
                ? Draft.hold(Reason.STEADY, "no rule fires at size " + plan.total() + readings())
                : all.get(0).asHold();
    }

    /** The values that the rules were held against. */
    private String readings() {
        return context.policy.allRules().stream()
                .map(Rule::when)
                .flatMap(when -> reading(when).stream())
                .distinct()
                .limit(3)
                .collect(joining());
    }

    private Optional<String> reading(Condition when) {
        Series series = context.series(when.metric());
        String is = "; " + when.metric().key() + " is ";
        return series.window(when)
                .map(window -> is + Text.number(window.values().get(0)))
                .or(() -> series.current()
                        .map(newest -> is + Text.number(newest.value()) + ", but does not yet cover "
                                + Text.duration(when.span())));
    }
}
