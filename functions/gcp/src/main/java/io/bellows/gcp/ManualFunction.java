package io.bellows.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import io.bellows.core.BadInput;
import io.bellows.core.Mode;
import io.bellows.core.events.Payloads;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.passes.Reconciler;
import io.bellows.core.passes.Warming;
import io.bellows.core.reports.Report;
import io.bellows.engine.Cloud;
import io.bellows.engine.Reason;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import java.io.IOException;

/** The manual invoke over HTTP: a dry run unless the body says otherwise. */
public final class ManualFunction implements HttpFunction {
    private static final int LARGEST_BODY_BYTES = 2 * PolicyReader.LARGEST_BYTES;

    private final Deployment deployment = new PubSubFunction().deployment();
    private final Reconciler reconciler = new Reconciler(deployment);

    @Override
    public void service(HttpRequest request, HttpResponse response) throws IOException {
        byte[] body = request.getInputStream().readNBytes(LARGEST_BODY_BYTES + 1);
        if (!request.getMethod().equals("POST")) {
            response.appendHeader("Allow", "POST");
            respond(response, 405, error("POST a body such as {\"cluster\": \"dataproc:PROJECT/REGION/NAME\"}"));
        } else if (body.length > LARGEST_BODY_BYTES) {
            respond(response, 413, error("the body is larger than 2 MB"));
        } else {
            try {
                deployment.policies().refresh();
                Report report = reconciler.pass(
                        Payloads.manual(Json.parse(Text.decode(body)), Cloud.DATAPROC, deployment.now()));
                respond(response, status(report), report.summary());
            } catch (BadInput malformed) {
                respond(response, 400, error(malformed.getMessage()));
            }
        }
    }

    /** A decision is a success even if it had to be made without metrics; it says so itself. */
    private static int status(Report report) {
        if (report.decision().reason() == Reason.CLUSTER_GONE) {
            return 404;
        }
        if (report.fault() == null
                && report.mode() != Mode.DRY_RUN
                && Warming.whyNever(report).isPresent()) {
            return 422;
        }
        if (report.fault() == null || (report.snapshot() != null && report.receipt() == null)) {
            return 200;
        }
        return switch (report.fault().kind()) {
            case THROTTLED, UNAVAILABLE -> 503;
            case PERMISSION, REJECTED -> 502;
            case POLICY -> 422;
            case STATE, INTERNAL -> 500;
        };
    }

    private static JsonNode error(String message) {
        return Json.object().put("error", message);
    }

    private static void respond(HttpResponse response, int status, JsonNode body) throws IOException {
        response.setStatusCode(status);
        response.setContentType("application/json; charset=utf-8");
        response.getOutputStream().write((Json.write(body) + "\n").getBytes(UTF_8));
    }
}
