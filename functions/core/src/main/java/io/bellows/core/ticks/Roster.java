package io.bellows.core.ticks;

import static java.util.Objects.requireNonNull;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.passes.Deployment;
import io.bellows.core.reports.Report;
import io.bellows.core.store.Repository;
import io.bellows.engine.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live clusters of an account, remembered so that most ticks need not list them. Events add to it; a slow sweep
 * corrects it.
 */
public final class Roster {
    private static final Duration SWEEP = Duration.ofMinutes(5);
    private static final String ID = "roster";

    /**
     * The clusters, and when they were last listed.
     *
     * @param unfinished what a sweep has found so far, in an account that is too large to list in one tick
     */
    public record Listing(Instant sweptAt, List<ClusterRef> clusters, Clusters.@Nullable Page unfinished) {
        public Listing {
            requireNonNull(sweptAt);
            clusters = List.copyOf(clusters);
        }

        boolean swept() {
            return sweptAt.isAfter(Instant.EPOCH);
        }

        /** Until a sweep is finished, it only adds clusters. */
        Listing after(Clusters.Page page, Instant now) {
            List<ClusterRef> found = union(unfinished == null ? List.of() : unfinished.clusters(), page.clusters());
            return page.next() == null
                    ? new Listing(now, found, null)
                    : new Listing(now, union(clusters, found), new Clusters.Page(found, page.next()));
        }

        Listing with(ClusterRef ref, boolean live) {
            UnaryOperator<List<ClusterRef>> change = known -> live
                    ? union(known, List.of(ref))
                    : known.stream().filter(other -> !other.equals(ref)).toList();
            return new Listing(
                    sweptAt,
                    change.apply(clusters),
                    unfinished == null
                            ? null
                            : new Clusters.Page(change.apply(unfinished.clusters()), unfinished.next()));
        }

        private static List<ClusterRef> union(List<ClusterRef> some, List<ClusterRef> others) {
            return Stream.concat(some.stream(), others.stream())
                    .distinct()
                    .sorted(Comparator.comparing(ClusterRef::name))
                    .toList();
        }
    }

    private final Deployment deployment;
    private final Repository<Listing> listings;

    public Roster(Deployment deployment) {
        this.deployment = deployment;
        this.listings =
                Repository.in(deployment.store(), "index/", Listing.class, new Listing(Instant.EPOCH, List.of(), null));
    }

    public List<ClusterRef> clusters() {
        if (deployment.store().isEmpty()) {
            return deployment.clusters().list();
        }
        Instant now = deployment.clock().instant();
        Repository.Held<Listing> held;
        try {
            held = listings.load(ID);
        } catch (Fault unreadable) {
            deployment.log().failure(unreadable);
            return deployment.clusters().list();
        }
        Listing known = held.value();
        Clusters.Page unfinished = known.unfinished();
        if (unfinished == null && Duration.between(known.sweptAt(), now).abs().compareTo(SWEEP) < 0) {
            return known.clusters();
        }
        try {
            Listing next =
                    known.after(deployment.clusters().listFrom(unfinished == null ? null : unfinished.next()), now);
            held.save(next, now);
            return next.clusters();
        } catch (Fault fault) {
            // A failed sweep forgets no one.
            if (!known.swept()) {
                throw fault;
            }
            deployment.log().failure(fault);
            if (unfinished != null && !fault.mayPass()) {
                // The marker may have expired, so the next sweep starts from the beginning.
                held.save(new Listing(known.sweptAt(), known.clusters(), null), now);
            }
            return known.clusters();
        }
    }

    /** Learns from a pass that an event prompted. */
    public void learn(Report report) {
        boolean gone = report.decision().reason() == Reason.CLUSTER_GONE;
        if (report.mode() == Mode.DRY_RUN || (!gone && report.policy() == null)) {
            return;
        }
        try {
            Listing known = listings.load(ID).value();
            // Before the first sweep there is nothing to correct.
            if (known.swept() && known.clusters().contains(report.ref()) == gone) {
                listings.update(ID, listing -> listing.with(report.ref(), !gone), deployment.now());
            }
        } catch (Fault fault) {
            deployment.log().failure(fault);
        }
    }
}
