package io.bellows.assess.history;

import io.bellows.assess.usage.Usage;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What a cloud remembers of its clusters, and what it charges for them. Each method throws a {@link Fault} if a call fails. */
public interface CloudHistory {
    /** The clusters that had one name, the newest last. Their history is read only when it is asked for. */
    record Group(String name, List<ClusterRef> refs, Supplier<Usage> usage) {
        public ClusterRef newest() {
            return refs.get(refs.size() - 1);
        }

        public boolean isCalled(String wanted) {
            return name.equals(wanted)
                    || name.equals(wanted + " (" + newest() + ")")
                    || newest().name().equals(wanted);
        }
    }

    /** What an hour of one machine costs with the service's fee, and where that figure came from. */
    record Price(double hourly, String source) {}

    /** Every cluster that ran in the period, ended ones too. */
    List<Group> all();

    Group of(ClusterRef ref);

    /** Nothing if the cloud lists no price for the machine. */
    Optional<Price> price(Usage.Kind kind, ClusterRef where);
}
