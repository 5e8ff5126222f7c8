package io.bellows.core.state;

import static java.util.Objects.requireNonNull;

import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.store.Repository;
import io.bellows.core.store.Store;
import io.bellows.engine.readings.Checks;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The clusters that have been runs of each job. What a run has learnt, and how long it was watched, stays in its own state. */
public final class Jobs {
    private static final int MOST_RUNS = 62;

    /** One cluster. {@code id} is the cloud's, under which its state is filed. */
    public record Run(ClusterRef ref, String id, String name, String job, List<String> instanceTypes) {
        public Run {
            requireNonNull(ref);
            requireNonNull(id);
            requireNonNull(name);
            requireNonNull(job);
            instanceTypes = Checks.list(instanceTypes);
        }

        public static Run of(Description cluster) {
            return new Run(
                    cluster.ref(),
                    cluster.id(),
                    cluster.name(),
                    cluster.job(),
                    cluster.pools().stream()
                            .flatMap(pool -> pool.instanceTypes().stream())
                            .distinct()
                            .sorted()
                            .toList());
        }
    }

    /** Oldest first. */
    record Runs(List<Run> runs) {
        Runs {
            runs = Checks.list(runs);
        }
    }

    private final Repository<Runs> filed;

    Jobs(Optional<Store> store) {
        filed = Repository.in(store, "jobs/", Runs.class, new Runs(List.of()));
    }

    /** A run is filed under its job, and under its name too, so that it can be found by that after its tags have gone. */
    public void add(Run run, Instant now) {
        for (String key : new TreeSet<>(List.of(run.job(), Description.jobOf(run.name())))) {
            filed.update(
                    key,
                    known -> {
                        List<Run> all = Stream.concat(
                                        known.runs().stream()
                                                .filter(other -> !other.id().equals(run.id())),
                                        Stream.of(run))
                                .toList();
                        return new Runs(all.subList(Math.max(0, all.size() - MOST_RUNS), all.size()));
                    },
                    now);
        }
    }

    /** Oldest first. */
    public List<Run> runsOf(String job) {
        return filed.load(job).value().runs().stream()
                .filter(run -> run.job().equals(job))
                .toList();
    }

    /** The runs that had this name, oldest first. */
    public List<Run> named(String name) {
        return filed.load(Description.jobOf(name)).value().runs().stream()
                .filter(run -> run.name().equals(name))
                .toList();
    }

    /** The newest run that had this name, or else the newest of this job. */
    public Optional<Run> latest(String nameOrJob) {
        return Stream.concat(runsOf(nameOrJob).stream(), named(nameOrJob).stream())
                .reduce((older, newer) -> newer);
    }
}
