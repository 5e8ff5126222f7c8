package io.bellows.core.ticks;

import static java.util.Objects.requireNonNull;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.passes.Deployment;
import io.bellows.core.reports.Report;
import io.bellows.core.store.Repository;
import io.bellows.engine.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The live clusters of an account, remembered so that most ticks need not list them. Events add to it; a slow sweep
 * corrects it.
 */
public final class Roster {
    private static final Duration SWEEP = Duration.ofMinutes(5);
    private static final String ID = "roster";

    public record Listing(Instant sweptAt, List<ClusterRef> clusters) {
        public Listing {
            requireNonNull(sweptAt);
            clusters = List.copyOf(clusters);
        }

        boolean swept() {
            return sweptAt.isAfter(Instant.EPOCH);
        }

        Listing with(ClusterRef ref, boolean live) {
            Stream<ClusterRef> others = clusters.stream().filter(other -> !other.equals(ref));
            return new Listing(
                    sweptAt,
                    Stream.concat(others, live ? Stream.of(ref) : Stream.empty())
                            .toList());
        }
    }

    private final Deployment deployment;
    private final Repository<Listing> listings;

    public Roster(Deployment deployment) {
        this.deployment = deployment;
        this.listings =
                Repository.in(deployment.store(), "index/", Listing.class, new Listing(Instant.EPOCH, List.of()));
    }

    public List<ClusterRef> clusters() {
        Instant now = deployment.clock().instant();
        Repository.Held<Listing> held;
        try {
            held = listings.load(ID);
        } catch (Fault unreadable) {
            deployment.log().failure(unreadable);
            return deployment.clusters().list();
        }
        if (Duration.between(held.value().sweptAt(), now).abs().compareTo(SWEEP) < 0) {
            return held.value().clusters();
        }
        try {
            List<ClusterRef> live = deployment.clusters().list().stream()
                    .sorted(Comparator.comparing(ClusterRef::name))
                    .toList();
            held.save(new Listing(now, live), now);
            return live;
        } catch (Fault fault) {
            // A failed sweep forgets no one.
            if (!held.value().swept()) {
                throw fault;
            }
            deployment.log().failure(fault);
            return held.value().clusters();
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
