package io.bellows.core.reports;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.json.Json;
import io.bellows.core.state.History;
import io.bellows.engine.Decision;
import io.bellows.engine.Memory;
import io.bellows.engine.Snapshot;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The whole of one pass: what was seen, decided and done.
 *
 * @param memory what the engine was given, so that the decision can be replayed exactly
 */
@RecordBuilder
public record Report(
        ClusterRef ref,
        String trigger,
        Mode mode,
        @Nullable String policy,
        Decision decision,
        Clusters.@Nullable Receipt receipt,
        @Nullable Fault fault,
        @Nullable Snapshot snapshot,
        @Nullable Memory memory)
        implements ReportBuilder.With {
    /** The answer to a manual invoke: the decision, and what came of it. */
    public ObjectNode summary() {
        ObjectNode summary = Json.MAPPER.valueToTree(decision);
        summary.put("ref", ref.toString()).put("mode", mode.code()).put("dryRun", mode == Mode.DRY_RUN);
        Reports.conditions(this).forEach(summary.putArray("conditions")::add);
        if (policy != null) {
            summary.put("policy", policy);
        }
        if (receipt != null) {
            summary.put("outcome", receipt.status().code());
        }
        if (fault != null) {
            summary.put("error", fault.getMessage()).put("cause", fault.kind().code());
        }
        return summary;
    }

    /** The pass as the history keeps it. */
    public History.Entry entry() {
        return new History.Entry(
                decision,
                mode,
                policy,
                receipt == null ? null : receipt.status(),
                fault == null ? null : fault.getMessage());
    }
}
