package io.bellows.core.operator;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Drains;
import io.bellows.core.cloud.EmrRelease;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.policy.Policy;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells what a cluster's drain protects, and which lines would make it protect more. */
final class DrainCheck {
    private static final String NAME = "drain";
    private static final Duration USUAL_DENY_LIST = Duration.ofHours(1);

    private DrainCheck() {}

    static List<Doctor.Check> of(Description cluster, Policy policy, boolean readsYarn) {
        Cluster.DrainWaitsFor waitsFor = cluster.cluster().drainWaitsFor();
        if (policy.shuffle() == Shuffle.REMOTE
                || cluster.pools().stream().anyMatch(pool -> pool.has(Pool.Trait.IMMEDIATE_REMOVAL))) {
            return List.of(ok(
                    "the workers that Bellows removes hold no shuffle data, so a drain need wait only for containers"));
        }
        if (waitsFor == Cluster.DrainWaitsFor.CONTAINERS) {
            return List.of(unprotected(cluster, readsYarn));
        }
        Doctor.Check protects = ok("a draining node waits for its containers and "
                + (waitsFor == Cluster.DrainWaitsFor.SHUFFLE
                        ? "its shuffle data"
                        : "the applications that ran on it, which keeps their shuffle data"));
        return Stream.concat(Stream.of(protects), denyList(cluster, policy).stream())
                .toList();
    }

    private static Doctor.Check unprotected(Description cluster, boolean readsYarn) {
        String loss = "a draining node waits only for its containers, so ";
        return readsYarn
                ? ok(loss + "Bellows keeps the nodes that may hold shuffle data")
                : new Doctor.Check(
                        NAME,
                        Doctor.Status.OK,
                        loss + "Bellows shrinks the cluster only when it is quiet",
                        "To release nodes sooner, let the function reach YARN" + linesToAdd(cluster));
    }

    private static String linesToAdd(Description cluster) {
        EmrRelease release = EmrRelease.of(cluster.properties());
        if (release.atLeast(7, 4)) {
            return ", or add " + Drains.WAIT_FOR_SHUFFLE
                    + "=true to yarn-site and spark.shuffle.service.removeShuffle=true to spark-defaults";
        }
        if (cluster.ref().cloud() == Cloud.DATAPROC) {
            return ", or set the cluster property yarn:" + Drains.WAIT_FOR_APPLICATIONS + "=true";
        }
        return release.atLeast(6, 8) ? ", or add " + Drains.WAIT_FOR_APPLICATIONS + "=true to yarn-site" : "";
    }

    /** Once EMR's Spark stops avoiding a draining node it gives it tasks again, which die when the drain times out. */
    private static Optional<Doctor.Check> denyList(Description cluster, Policy policy) {
        Duration drain = requireNonNullElse(
                policy.gracefulDecommissionTimeout(), cluster.cluster().usualDrain());
        Duration avoided = Text.parseDuration(cluster.properties().getOrDefault(Drains.DENY_LIST_TIMEOUT, ""))
                .orElse(USUAL_DENY_LIST);
        return cluster.ref().cloud() != Cloud.EMR || avoided.compareTo(drain) >= 0
                ? Optional.empty()
                : Optional.of(new Doctor.Check(
                        NAME,
                        Doctor.Status.WARNING,
                        "Spark avoids a draining node for " + Text.duration(avoided) + ", but a drain may last "
                                + Text.duration(drain),
                        "Add " + Drains.DENY_LIST_TIMEOUT + "=" + drain.toSeconds() + "s to spark-defaults"));
    }

    private static Doctor.Check ok(String message) {
        return new Doctor.Check(NAME, Doctor.Status.OK, message, null);
    }
}
