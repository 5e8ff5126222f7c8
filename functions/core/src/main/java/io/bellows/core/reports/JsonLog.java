package io.bellows.core.reports;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.Release;
import io.bellows.core.json.Json;
import io.bellows.engine.Decision;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One JSON object a line, which both clouds index by field. The health figures stand at the top level, for metrics to
 * be cut from.
 */
public record JsonLog(Consumer<ObjectNode> sink) implements Log {
    public static final int VERSION = 1;

    /** Counts the failures that no cluster's condition can record, and that therefore need an alarm of their own. */
    public static final String UNTRACKED = "untracked";

    /** Cloud Logging takes 256 KiB an entry, and a record that it refused would take its health figures with it. */
    private static final int MOST_EVIDENCE_CHARACTERS = 200_000;

    @Override
    public void decision(Report report) {
        Decision decision = report.decision();
        Decision.Sizes sizes = decision.sizes();
        String calm = (sizes != null && sizes.stuck()) || !report.conditions().isEmpty() ? "WARNING" : "INFO";
        String severity = report.fault() != null ? "ERROR" : calm;
        ObjectNode record = start(
                severity, "decision", report.ref() + " " + decision.action().code() + ": " + decision.explanation());
        record.put("trigger", report.trigger()).setAll(report.summary());
        if (report.mode() != Mode.DRY_RUN) {
            record.put("errors", report.fault() == null ? 0 : 1);
            if (report.fault() != null && report.fault().kind() == Fault.Cause.STATE) {
                record.put(UNTRACKED, 1);
            }
            if (sizes != null) {
                record.put("wanted", sizes.wanted())
                        .put("running", sizes.running())
                        .put("stuck", sizes.stuck() ? 1 : 0)
                        .put("atMaximum", sizes.requested() >= sizes.max() ? 1 : 0);
            }
        }
        if (report.snapshot() != null && report.memory() != null) {
            attach(record, Json.write(report.snapshot()), Json.write(report.memory()));
        }
        sink.accept(record);
    }

    private static void attach(ObjectNode record, String snapshot, String memory) {
        if (snapshot.length() + memory.length() > MOST_EVIDENCE_CHARACTERS) {
            record.put("snapshotOmitted", true);
        } else {
            record.putRawValue("snapshot", new RawValue(snapshot)).putRawValue("memory", new RawValue(memory));
        }
    }

    @Override
    public void heartbeat(int clusters, Optional<String> project) {
        ObjectNode record = start(
                        "INFO", "heartbeat", "tick over " + clusters + (clusters == 1 ? " cluster" : " clusters"))
                .put("heartbeat", 1)
                .put("clusters", clusters);
        project.ifPresent(id -> record.put("project", id));
        sink.accept(record);
    }

    @Override
    public void lasting(ObjectNode condition) {
        sink.accept(start("ERROR", "condition", condition.remove("text").asText())
                .put("lasting", 1)
                .setAll(condition));
    }

    @Override
    public void ignored(String why, boolean malformed) {
        sink.accept(start(malformed ? "WARNING" : "INFO", malformed ? "malformed-event" : "ignored-event", why));
    }

    @Override
    public void failure(Fault fault) {
        sink.accept(start("ERROR", "failure", fault.getMessage())
                .put("errors", 1)
                .put(UNTRACKED, 1)
                .put("cause", fault.kind().code()));
    }

    private static ObjectNode start(String severity, String type, String message) {
        return Json.object()
                .put("severity", severity)
                .put("type", type)
                .put("logVersion", VERSION)
                .put("release", Release.VERSION)
                .put("message", message);
    }
}
