package io.bellows.simulator;

import io.bellows.core.BadInput;
import io.bellows.core.Catalogue;
import io.bellows.core.Deployment;
import io.bellows.core.Mode;
import io.bellows.core.Reconciler;
import io.bellows.core.Request;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Profile;
import io.bellows.model.SteppedClock;
import io.bellows.model.WorkerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;

/** One policy on one trace, with a pass of the real reconciler every simulated minute. */
public final class Simulation {
    /** How long before a dated trace's first job a schedule may begin to warm the cluster. */
    private static final Duration LEAD_IN = Duration.ofHours(1);

    private static final Duration TICK = Duration.ofMinutes(1);
    private static final int MOST_MINUTES = 500 * 24 * 60;

    private Simulation() {}

    /** {@code progress} hears of the number of jobs that have ended. */
    public static Result run(Contender contender, Trace trace, Profile profile, IntConsumer progress) {
        boolean leadsIn =
                !contender.policy().schedules().isEmpty() && !trace.start().equals(Trace.UNDATED_START);
        Duration lead = leadsIn ? LEAD_IN : Duration.ZERO;
        SteppedClock clock = new SteppedClock(trace.start().minus(lead));
        ClusterModel model = ClusterModel.standard(
                profile.cloud() == Cloud.EMR ? "j-SIMULATED" : "simulated", profile, clock.instant(), 0);
        ModelCloud cloud = new ModelCloud(clock);
        cloud.lockOut(contender.lockout());
        Request tick = new Request(cloud.add(model), "tick", false, contender.policy(), Map.of(), Map.of());
        Tally tally = new Tally();
        Reconciler reconciler = Reconciler.alone(new Deployment(
                cloud, cloud, Optional.empty(), new Catalogue(Optional.empty()), Mode.LIVE, List.of(), clock, tally));
        while (clock.instant().isBefore(trace.start())) {
            reconciler.pass(tick);
            clock.advance(TICK);
        }
        model.submitInOrder(trace.jobs(), lead);

        List<Result.Moment> timeline = new ArrayList<>();
        while (!model.finished()) {
            if (timeline.size() > MOST_MINUTES) {
                throw new BadInput(
                        contender.name() + " has not finished " + trace.name() + " after 500 simulated days");
            }
            reconciler.pass(tick);
            timeline.add(new Result.Moment(
                    (float) model.demandInNodes(),
                    model.pools().stream().mapToInt(WorkerPool::nodes).sum()));
            clock.advance(TICK);
            model.advanceTo(clock.instant());

            progress.accept(model.completions().size());
        }
        return result(contender, model, tally, timeline, lead);
    }

    private static Result result(
            Contender contender, ClusterModel model, Tally tally, List<Result.Moment> timeline, Duration lead) {
        List<ClusterModel.Completion> jobs = model.completions();
        double end = jobs.get(jobs.size() - 1).finishSeconds() - lead.toSeconds();
        // The run ends with the last job, not with the minute in which that happened.
        // Of the lead-in, only the nodes that a schedule added are charged.
        double billed = model.billedNodeSeconds()
                - (double) lead.toSeconds() * model.pools().get(0).nodes()
                - (timeline.size() * 60.0 - end)
                        * model.pools().stream().mapToInt(WorkerPool::nodes).sum();
        double work = Math.max(
                1e-9,
                jobs.stream()
                        .mapToDouble(done -> done.job().nodeSeconds(model.profile()))
                        .sum());
        double[] delays = jobs.stream()
                .mapToDouble(ClusterModel.Completion::delaySeconds)
                .sorted()
                .toArray();
        return new Result(
                contender.name(),
                contender.baseline(),
                end / 3600,
                billed / 3600,
                billed / work - 1,
                Arrays.stream(delays).average().orElseThrow(),
                jobs.stream()
                                .mapToDouble(
                                        done -> done.delaySeconds() * done.job().nodeSeconds(model.profile()))
                                .sum()
                        / work,
                delays[(int) Math.ceil(delays.length * 0.95) - 1],
                model.tasksKilled(),
                tally.resizes(),
                tally.warning(),
                timeline);
    }
}
