package io.bellows.core.internal.json;

import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import io.bellows.core.Clusters;
import io.bellows.core.Mode;
import io.bellows.engine.Action;
import io.bellows.engine.Cluster;
import io.bellows.engine.Pool;
import io.bellows.engine.Reason;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.util.List;

/**
 * Lets a document open that a later release wrote with codes which this one does not know, so that a rollback is no
 * outage. Each unknown code is read as the known one under which Bellows does least.
 */
final class UnknownCodes extends DeserializationProblemHandler {
    private static final List<Enum<?>> STAND_INS = List.of(
            Reason.UNKNOWN,
            Action.UNKNOWN,
            Clusters.Receipt.Status.UNKNOWN,
            Mode.SHADOW,
            Cluster.State.UNAVAILABLE,
            Cluster.DrainWaitsFor.CONTAINERS,
            Role.MASTER,
            Market.ON_DEMAND,
            Pool.Trait.UNKNOWN);

    @Override
    public Object handleWeirdStringValue(DeserializationContext context, Class<?> type, String value, String problem) {
        return STAND_INS.stream()
                .filter(type::isInstance)
                .<Object>map(code -> code)
                .findFirst()
                .orElse(NOT_HANDLED);
    }
}
