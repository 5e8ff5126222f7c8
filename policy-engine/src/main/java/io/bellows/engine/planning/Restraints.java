package io.bellows.engine.planning;

import static java.util.stream.Collectors.joining;

import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.engine.pools.Situation;
import io.bellows.policy.PoolChoice;
import java.time.Instant;
import java.util.Optional;

/** What holds a cluster whatever its load: an operator, a freeze window, or a policy that does not fit it. */
record Restraints(Situation situation) {
    Optional<Draft> hold() {
        return byRequest().or(this::unmanageable);
    }

    private Optional<Draft> byRequest() {
        String paused = situation.cluster().paused();
        Optional<Instant> frozen = situation.timetable().frozenUntil();
        return paused != null
                ? Optional.of(Draft.hold(Reason.PAUSED, paused))
                : frozen.map(Draft.hold(Reason.FROZEN, "a freeze window is open")::withNextActionAt);
    }

    private Optional<Draft> unmanageable() {
        if (situation.managedPools().isEmpty()) {
            String fixed = situation.snapshot().pools().stream()
                    .filter(pool -> pool.has(Pool.Trait.FIXED))
                    .map(pool -> "; " + pool.id() + " must not be resized")
                    .collect(joining());
            String choice =
                    situation.policy().pools().stream().map(PoolChoice::label).collect(joining(", "));
            String why = "no pool matches the policy's choice (" + choice + ")" + fixed
                    + "; name one of the cluster's own under 'pools'";
            return Optional.of(Draft.hold(Reason.NO_MANAGED_POOLS, why));
        }
        return situation.managedPools().stream()
                .filter(managed -> managed.cost() == 0)
                .findFirst()
                .map(managed -> Draft.hold(
                        Reason.NODE_SIZE_UNKNOWN,
                        "the bounds count vCPUs, and those of " + managed.id()
                                + " are not known; add nodeVcores to its entry under 'pools'"));
    }
}
