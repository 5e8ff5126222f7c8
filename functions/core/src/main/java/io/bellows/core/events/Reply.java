package io.bellows.core.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Warming;
import io.bellows.core.reports.Log;
import io.bellows.core.reports.Report;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a function makes of one event, on either cloud: an answer, or a fault that has the event delivered again. */
public final class Reply {
    /** The field that marks the answer to a request which can never take effect. */
    public static final String REFUSED = "refused";

    private final Log log;
    private final ObjectNode answer = Json.object();
    private @Nullable Fault passing;

    /** Whether a person or a pipeline asked for a change, and counts on it. */
    private boolean countedOn;

    private Reply(Log log) {
        this.log = log;
    }

    /** Returns for whatever a retry cannot mend, a malformed event included. Throws a {@link Fault} that may pass. */
    public static JsonNode to(String event, Log log, BiConsumer<JsonNode, Reply> handling) {
        Reply reply = new Reply(log);
        try {
            handling.accept(Json.parse(event), reply);
        } catch (BadInput malformed) {
            log.ignored(malformed.getMessage(), true);
            ObjectNode error =
                    Json.object().put("error", malformed.getMessage()).put("malformed", true);
            return reply.countedOn ? error.put(REFUSED, true) : error;
        } catch (Fault fault) {
            log.failure(fault);
            if (fault.mayPass()) {
                throw fault;
            }
            return Json.object()
                    .put("error", fault.getMessage())
                    .put("cause", fault.kind().code());
        }
        if (reply.passing != null) {
            throw reply.passing;
        }
        return reply.answer;
    }

    /** A pass over a cluster that the event named. */
    public void looked(Report report) {
        swept(List.of(report));
        retryFor(report);
    }

    /** Passes over many clusters. One that fails is not retried: the next tick is a minute away. */
    public void swept(List<Report> reports) {
        answer.withArrayProperty("decisions")
                .addAll(reports.stream().map(Report::summary).toList());
    }

    /** Carries out a manual invoke, whose decision is the whole answer. */
    public void manual(JsonNode payload, Supplier<Report> pass) {
        countedOn =
                payload.hasNonNull("warm") || payload.path("dryRun").asText().equalsIgnoreCase("false");
        Report report = pass.get();
        answer.setAll(report.summary());
        Warming.whyNever(report)
                .filter(unused -> report.mode() != Mode.DRY_RUN)
                .ifPresent(why -> answer.put("error", why).put(REFUSED, true));
        retryFor(report);
    }

    public void ignored(String why) {
        log.ignored(why, false);
        answer.put("ignored", why);
    }

    /** Adds a field that only one kind of event has. */
    public void put(String field, Object value) {
        answer.set(field, Json.MAPPER.valueToTree(value));
    }

    private void retryFor(Report report) {
        // A dry run's caller is there to read the error, and to try again.
        if (report.fault() != null && report.fault().mayPass() && report.mode() != Mode.DRY_RUN) {
            passing = report.fault();
        }
    }
}
