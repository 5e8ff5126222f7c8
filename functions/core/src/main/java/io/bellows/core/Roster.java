package io.bellows.core;

import java.util.List;

/**
 * The live clusters of an account.
 *
 * @deprecated This was public only for Bellows' own handler. Use {@link Clusters#list}.
 */
@Deprecated
public final class Roster {
    private final io.bellows.core.internal.ticks.Roster roster;

    public Roster(Deployment deployment) {
        roster = new io.bellows.core.internal.ticks.Roster(deployment);
    }

    public List<ClusterRef> clusters() {
        return roster.clusters();
    }

    public void learn(Report report) {
        roster.learn(report);
    }
}
