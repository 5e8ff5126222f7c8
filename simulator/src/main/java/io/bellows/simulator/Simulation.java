package io.bellows.simulator;

import io.bellows.model.Profile;
import io.bellows.simulator.internal.Runner;
import java.util.function.IntConsumer;

/** One policy on one trace, with a pass of the real reconciler every simulated minute. */
public final class Simulation {
    private Simulation() {}

    /** {@code progress} hears of the number of jobs that have ended. */
    public static Result run(Contender contender, Trace trace, Profile profile, IntConsumer progress) {
        return Runner.run(contender, trace, profile, Runner.Setup.standard(profile), progress);
    }
}
