package io.bellows.testing;

import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.simulator.traces.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Made-up work for tests and benchmarks. */
public final class SyntheticJobs {
    private SyntheticJobs() {}

    /** A day of jobs without shuffle data: small queries that follow office hours, hourly pipelines and a heavy batch at night. */
    public static Trace day(long seed, Profile profile) {
        Random random = new Random(seed);
        int memoryMb = profile.nodeMemoryMb() / profile.nodeVcores();
        List<Job> jobs = new ArrayList<>();
        for (double time = 0; time < 86_400; time -= Math.log(1 - random.nextDouble()) * 60) {
            double activity = 0.1 + 0.9 * Math.pow(Math.sin(Math.PI * time / 86_400), 4);
            if (random.nextDouble() < activity) {
                jobs.add(new Job(
                        time, (int) Math.ceil(logNormal(random, 15, 1.2)), logNormal(random, 90, 0.8), memoryMb, 1));
            }
        }
        for (int hour = 0; hour < 24; hour++) {
            jobs.add(new Job(
                    hour * 3600 + 300,
                    (int) logNormal(random, hour == 2 || hour == 3 ? 1500 : 120, 0.3),
                    logNormal(random, 420, 0.3),
                    memoryMb,
                    1));
        }
        return new Trace(
                "synthetic day",
                jobs,
                Optional.of("This is a synthetic day (seed " + seed + "), not your workload."),
                Trace.UNDATED_START,
                List.of(),
                Optional.empty());
    }

    private static double logNormal(Random random, double median, double sigma) {
        return median * Math.exp(sigma * random.nextGaussian());
    }
}
