package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.engine.Memory;
import io.bellows.engine.Pool;
import java.time.Instant;
import java.util.Optional;

/**
 * What a person who has just paused a cluster should know.
 *
 * @param drain says that nodes go on leaving, and until when
 * @param handBack the command that gives the cluster to the cloud's own scaler
 */
public record Paused(Optional<String> drain, Optional<String> handBack) {
    /** The pause stands already, so whatever cannot be read is left out. */
    public static Paused of(Deployment deployment, ClusterRef ref) {
        Optional<String> drain = Optional.empty();
        try {
            Description cluster = new Operator(deployment).inspect(ref);
            Memory memory = deployment.records().state(cluster.id()).memory();
            Optional<Instant> end = memory.inFlight()
                    .flatMap(
                            intent -> Optional.ofNullable(intent.drainTimeout()).map(intent.at()::plus))
                    .or(() -> Optional.ofNullable(memory.resizes().drainEnds()));
            drain = cluster.pools().stream()
                    .filter(Pool::draining)
                    .findFirst()
                    .map(pool -> drainOf(cluster, pool, end));
            String region = deployment.audience().region();
            return new Paused(
                    drain, deployment.policyOf(cluster).flatMap(policy -> HandBack.command(cluster, policy, region)));
        } catch (Fault unreadable) {
            return new Paused(drain, Optional.empty());
        }
    }

    private static String drainOf(Description cluster, Pool pool, Optional<Instant> end) {
        boolean timed = !pool.has(Pool.Trait.UNTIMED_DRAIN);
        return "The drain of " + pool.id() + " from " + pool.running() + " to " + pool.requested() + " goes on "
                + end.filter(unused -> timed)
                        .map(time -> "until " + time + " at the latest")
                        .orElse("until its timeout, which may be 24 hours")
                + ". Whatever still runs on those nodes then is ended."
                + (timed && cluster.cluster().canTakeBack()
                        ? " To keep them, run 'bellows resize " + cluster.ref() + " --pool " + pool.id() + " --to "
                                + pool.running() + "'."
                        : "");
    }
}
