package io.bellows.engine.planning;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.bellows.engine.Action;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.Resizes;
import io.bellows.engine.metrics.Series;
import io.bellows.engine.pools.ManagedPool;
import io.bellows.engine.pools.Obstacle;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Plan;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.sizing.Proposal;
import io.bellows.engine.sizing.Proposers;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Condition;
import io.bellows.policy.Rule;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ordinary path of a decision: propose, combine, guard, limit, allocate. */
final class Sizing {
    /** Pools that are sized together, and the proposal that won among them. */
    private record Move(Predicate<ManagedPool> scope, int size, Proposal proposal) {
        int change() {
            return proposal.size() - size;
        }
    }

    private final Situation situation;
    private final Orders orders;
    private final List<Decision.Step> steps = new ArrayList<>();
    private Memory memory;
    private final Plan plan;
    private final List<Move> moves = new ArrayList<>();
    private final List<Proposal> waiting = new ArrayList<>();
    private String stepCap = "";
    private @Nullable Integer need;

    private Sizing(Situation situation, Memory memory) {
        this.situation = situation;
        this.memory = memory;
        orders = Orders.of(situation, memory);
        plan = new Plan(orders);
    }

    static Staged decide(Situation situation, Memory memory) {
        Sizing sizing = new Sizing(situation, memory);
        Draft draft = sizing.decide().withSteps(sizing.steps).withNeed(sizing.need);
        return Staged.of(draft, sizing.memory);
    }

    private Draft decide() {
        propose();
        List<Move> growth = moves.stream().filter(move -> move.change() > 0).toList();
        List<Move> shrinkage = moves.stream().filter(move -> move.change() < 0).toList();
        if (!growth.isEmpty()) {
            Draft grown = standBack().orElseGet(() -> grow(growth));
            // One group at its maximum does not keep another from shrinking.
            if (grown.action() != Action.HOLD || shrinkage.isEmpty()) {
                return grown;
            }
        }
        return shrinkage.isEmpty() ? rest() : standBack().orElseGet(() -> shrink(shrinkage));
    }

    private void step(String stage, int before, int after, String detail) {
        steps.add(new Decision.Step(stage, before, after, detail));
    }

    private void propose() {
        Proposers asked = Proposers.ofCluster(situation, memory, plan.total());
        memory = memory.withExperience(asked.learnt());
        asked.proposals().stream()
                .filter(Proposal::binding)
                .mapToInt(proposal -> requireNonNullElse(proposal.need(), proposal.size()))
                .max()
                .ifPresent(largest -> need = Math.max(situation.min(), Math.min(situation.max(), largest)));
        combine(managed -> true, plan.total(), asked.proposals());
        situation.managedPools().stream().map(ManagedPool::choice).distinct().forEach(choice -> {
            Predicate<ManagedPool> scope = managed -> managed.choice() == choice;
            List<Rule> rules = situation.policy().pools().get(choice).rules();
            combine(scope, plan.size(scope), Proposers.ofRules(orders, rules, plan.size(scope)));
        });
    }

    /** The largest size wins. */
    private void combine(Predicate<ManagedPool> scope, int size, List<Proposal> proposals) {
        proposals.forEach(proposal -> step("propose", size, proposal.size(), proposal.explanation()));
        proposals.stream()
                .filter(Proposal::binding)
                .max(Comparator.comparingInt(Proposal::size))
                .ifPresent(winner -> moves.add(new Move(scope, size, winner)));
        proposals.stream().filter(proposal -> !proposal.binding()).forEach(waiting::add);
    }

    private Optional<Draft> standBack() {
        List<Instant> reversals = memory.resizes().reversals();
        String why =
                "someone else has overridden " + reversals.size() + " resizes within an hour, so Bellows stands back";
        return memory.resizes().contested()
                ? Optional.of(Draft.hold(Reason.CONTESTED, why)
                        .withNextActionAt(reversals.get(0).plus(Resizes.CONTEST_WINDOW)))
                : Optional.empty();
    }

    private Draft grow(List<Move> growth) {
        Optional<Obstacle> obstacle = Optional.empty();
        for (Move move : growth) {
            int goal = plan.total() + capped(move, situation.policy().limits().maxStepOut(), "maxStepOut");
            obstacle = plan.growWhile(move.scope(), () -> plan.total() < goal);
            obstacle.ifPresent(stop -> step("limit", goal, plan.total(), stop.detail()));
        }
        return conclude(growth, obstacle);
    }

    private Draft shrink(List<Move> shrinkage) {
        Proposal first = shrinkage.get(0).proposal();
        Optional<Obstacle> guard = new Guards(situation, memory).againstScaleIn();
        if (guard.isPresent()) {
            step("guard", first.size(), shrinkage.get(0).size(), guard.get().detail());
            return Draft.hold(guard.get())
                    .withExplanation(
                            first.explanation() + ", but " + guard.get().detail());
        }
        plan.keep(new Guards(situation, memory).keeps(false));
        Optional<Obstacle> obstacle = Optional.empty();
        for (Move move : shrinkage) {
            int before = plan.total();
            int goal = before - capped(move, situation.policy().limits().maxStepIn(), "maxStepIn");
            // A rule's step is at least one node, also where the bounds count vCPUs.
            obstacle = plan.shrinkWhile(
                    move.scope(),
                    managed -> plan.total() - managed.cost() >= goal
                            || (move.proposal().step() && plan.total() == before && goal < before));
            obstacle.ifPresent(stop -> step("limit", goal, plan.total(), stop.detail()));
        }
        return conclude(shrinkage, obstacle);
    }

    /** The size of the step, without its sign. The moves of one decision share the cap. */
    private int capped(Move move, @Nullable Integer cap, String key) {
        int step = Math.abs(move.change());
        int left = cap == null ? step : Math.max(0, cap - Math.abs(plan.total() - plan.startingTotal()));
        if (step > left) {
            int allowed = move.size() + Integer.signum(move.change()) * left;
            step("limit", move.proposal().size(), allowed, key + " is " + cap);
            stepCap = ", but " + key + " is " + cap;
        }
        return Math.min(step, left);
    }

    private Draft conclude(List<Move> made, Optional<Obstacle> obstacle) {
        List<Proposal> winners = made.stream().map(Move::proposal).toList();
        String why = winners.stream().map(Proposal::explanation).collect(joining("; "))
                + obstacle.map(stop -> ", but " + stop.detail()).orElse(stepCap);
        if (plan.targets().isEmpty()) {
            return Draft.hold(obstacle.map(Obstacle::reason).orElse(Reason.STEADY), why)
                    .withNextActionAt(obstacle.map(Obstacle::until).orElse(null));
        }
        step("allocate", plan.startingTotal(), plan.total(), Text.targets(plan.targets()));
        return Draft.resize(winners.get(0).reason(), why, plan)
                .withCooldown(
                        Collections.max(winners.stream().map(Proposal::cooldown).toList()))
                .withEvidenceAt(winners.stream()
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
            return hold(telling.get());
        }
        Optional<String> doubt = new DataQuality(situation, memory).doubt();
        if (doubt.isPresent()) {
            return Draft.hold(Reason.STALE_DATA, doubt.get());
        }
        if (orders.booting() || orders.draining()) {
            return Draft.hold(Reason.RESIZE_IN_PROGRESS, orders.progress());
        }
        return all.isEmpty()
                ? Draft.hold(Reason.STEADY, "no rule fires at size " + plan.total() + readings())
                : hold(all.get(0));
    }

    private static Draft hold(Proposal proposal) {
        return Draft.hold(proposal.reason(), proposal.explanation()).withNextActionAt(proposal.until());
    }

    /** The values that the rules were held against. */
    private String readings() {
        return situation.policy().allRules().stream()
                .map(Rule::when)
                .flatMap(when -> reading(when).stream())
                .distinct()
                .limit(3)
                .collect(joining());
    }

    private Optional<String> reading(Condition when) {
        Series series = situation.series(when.metric());
        String is = "; " + when.metric().key() + " is ";
        return series.window(when)
                .map(window -> is + Text.number(window.values().get(0)))
                .or(() -> series.current()
                        .map(newest -> is + Text.number(newest.value()) + ", but does not yet cover "
                                + Text.duration(when.span())));
    }
}
