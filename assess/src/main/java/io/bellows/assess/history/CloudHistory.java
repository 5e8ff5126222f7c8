package io.bellows.assess.history;

import io.bellows.assess.usage.Usage;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.engine.Cloud;
import java.util.List;
import java.util.Optional;

/** What a cloud remembers of its clusters, and what it charges for them. Each method throws a {@link Fault} if a call fails. */
public interface CloudHistory {
    /** One cluster, and the job of which it is a run. */
    record Run(ClusterRef ref, String name, String job) {}

    /** The clusters that are assessed together, the newest last. */
    record Group(String name, List<ClusterRef> refs) {
        public ClusterRef newest() {
            return refs.get(refs.size() - 1);
        }

        public static Group of(String name, List<Run> runs) {
            Run first = runs.get(0);
            return new Group(
                    runs.size() > 1
                            ? name
                            : first.ref().cloud() == Cloud.EMR
                                    ? first.name() + " (" + first.ref() + ")"
                                    : first.ref().toString(),
                    runs.stream().map(Run::ref).toList());
        }
    }

    /** What an hour of one machine costs with the service's fee, and where that figure came from. */
    record Price(double hourly, String source) {}

    /** Every cluster that ran in the period, oldest first. Their jobs are right at least for those that these names may mean, or for all if there is none. */
    List<Run> runs(List<String> wanted);

    Usage usage(Group group);

    /** Nothing if the cloud lists no price for the machine. */
    Optional<Price> price(Usage.Kind kind, ClusterRef where);
}
