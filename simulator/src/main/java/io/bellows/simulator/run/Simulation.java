package io.bellows.simulator.run;

import io.bellows.core.BadInput;
import io.bellows.core.Mode;
import io.bellows.core.alerts.Audience;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.reports.Request;
import io.bellows.core.settings.Catalogue;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import io.bellows.model.ClusterModel;
import io.bellows.model.Finished;
import io.bellows.model.ModelCloud;
import io.bellows.model.ModelWork;
import io.bellows.model.Profile;
import io.bellows.model.SteppedClock;
import io.bellows.policy.Limits;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Source;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** One policy on one trace: the real reconciler looks, a minute passes, and the figures are noted. */
public final class Simulation {
    /** How long before a dated trace's first job a schedule may begin to warm the cluster. */
    private static final Duration LEAD_IN = Duration.ofHours(1);

    private static final Duration TICK = Duration.ofMinutes(1);
    private static final int MOST_MINUTES = 500 * 24 * 60;

    /**
     * The cluster that a simulation runs on.
     *
     * @param pools at the sizes that they start with, the core pool first
     * @param leastMinutes how long the cluster lives even if its work ends sooner
     */
    public record Setup(List<Pool> pools, int leastMinutes, Watcher watcher) {
        public static Setup standard(Profile profile) {
            boolean emr = profile.cloud() == Cloud.EMR;
            return new Setup(
                    List.of(
                            Pool.of(emr ? "ig-CORE" : "primary", Role.CORE, Market.ON_DEMAND, 2, 2),
                            Pool.of(emr ? "ig-TASK" : "secondary", Role.TASK, Market.SPOT, 0, 0)),
                    0,
                    (minute, model) -> {});
        }
    }

    /** Sees the model once a minute. */
    public interface Watcher {
        void at(int minute, ClusterModel model);
    }

    private Simulation() {}

    /** A run on the standard cluster. */
    public static Result run(Contender contender, Trace trace, Profile profile) {
        return run(contender, trace, profile, Setup.standard(profile));
    }

    public static Result run(Contender contender, Trace trace, Profile profile, Setup setup) {
        boolean leadsIn =
                !contender.policy().schedules().isEmpty() && !trace.start().equals(Trace.UNDATED_START);
        Duration lead = leadsIn ? LEAD_IN : Duration.ZERO;
        SteppedClock clock = new SteppedClock(trace.start().minus(lead));
        ClusterModel model =
                new ClusterModel(profile.cloud() == Cloud.EMR ? "j-SIMULATED" : "simulated", profile, clock.instant());
        setup.pools().forEach(pool -> model.withPool(pool.id(), pool.role(), pool.market(), pool.requested(), 1));
        ModelCloud cloud = new ModelCloud(clock);
        Optional<Baseline> other = contender.scaler().map(maker -> maker.apply(model));
        Request tick = Request.look(cloud.add(model), "tick").withPolicy(asRun(contender, trace, profile));
        Tally tally = new Tally();
        Reconciler reconciler = Reconciler.alone(new Deployment(
                cloud,
                cloud,
                Optional.empty(),
                new Catalogue(Optional.empty()),
                Mode.LIVE,
                clock,
                tally,
                ModelWork.of(model, clock),
                Audience.NONE));
        while (clock.instant().isBefore(trace.start())) {
            reconciler.pass(tick);
            clock.advance(TICK);
        }
        model.submitInOrder(trace.jobs(), lead);
        trace.spark().forEach(app -> model.submit(app.later((double) lead.toSeconds())));

        List<Result.Moment> timeline = new ArrayList<>();
        int unit = contender.policy().limits().unit() == Limits.Unit.VCPUS ? profile.unitsANode() : 1;
        while (!model.finished() || timeline.size() < setup.leastMinutes()) {
            if (timeline.size() > MOST_MINUTES) {
                throw new BadInput(
                        contender.name() + " has not finished " + trace.name() + " after 500 simulated days");
            }
            other.ifPresentOrElse(scaler -> tally.note(scaler.look(clock.instant())), () -> reconciler.pass(tick));
            setup.watcher().at(timeline.size(), model);
            timeline.add(new Result.Moment(
                    (float) model.demandInNodes(),
                    model.nodes(),
                    tally.floor == 0
                            ? 0
                            : tally.floor / unit + model.pools().get(0).nodes()));
            Instant next = clock.instant().plus(TICK);
            other.ifPresent(scaler -> {
                for (Instant time = clock.instant().plus(Baseline.INTERVAL);
                        time.isBefore(next);
                        time = time.plus(Baseline.INTERVAL)) {
                    model.advanceTo(time);
                    tally.note(scaler.look(time));
                }
            });
            clock.advance(TICK);
            model.advanceTo(next);
        }
        return result(contender, model, tally, timeline, lead);
    }

    private static Result result(
            Contender contender, ClusterModel model, Tally tally, List<Result.Moment> timeline, Duration lead) {
        List<Finished> jobs = model.ended();
        double end = jobs.stream().mapToDouble(Finished::finishSeconds).max().orElseThrow() - lead.toSeconds();
        // The run ends with the last job, not with the minute in which that happened.
        // Of the lead-in, only the nodes that a schedule added are charged.
        double billed = model.billedNodeSeconds()
                - (double) lead.toSeconds() * model.pools().get(0).nodes()
                - (timeline.size() * 60.0 - end) * model.nodes();
        double work =
                Math.max(1e-9, jobs.stream().mapToDouble(Finished::nodeSeconds).sum());
        double[] delays =
                jobs.stream().mapToDouble(Finished::delaySeconds).sorted().toArray();
        return new Result(
                contender.name(),
                contender.baseline(),
                end / 3600,
                billed / 3600,
                billed / work - 1,
                Arrays.stream(delays).average().orElseThrow(),
                jobs.stream()
                                .mapToDouble(done -> done.delaySeconds() * done.nodeSeconds())
                                .sum()
                        / work,
                delays[(int) Math.ceil(delays.length * 0.95) - 1],
                model.tasksKilled(),
                tally.resizes(),
                tally.warning(),
                timeline,
                model.workRedone(),
                model.executorHours());
    }

    /**
     * Jobs have no shuffle data, and a cloud's own scaler looks after none. Bellows has a route to the cluster only on the
     * platform that stands for one, or if the policy demands a source.
     */
    private static Policy asRun(Contender contender, Trace trace, Profile profile) {
        Policy policy = contender.policy();
        boolean protects = !trace.spark().isEmpty() && !contender.baseline();
        boolean route =
                policy.readYarn() == Source.Use.DEMANDED || profile.name().equals(Profile.EMR_YARN.name());
        Policy seeing = protects && route
                ? policy
                : policy.withReadSpark(Source.Use.OFF).withReadYarn(Source.Use.OFF);
        return seeing.withReadTrino(Source.Use.OFF).withShuffle(protects ? policy.shuffle() : Shuffle.REMOTE);
    }
}
