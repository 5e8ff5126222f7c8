package io.bellows.aws;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.reports.JsonLog;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** Marks the figures in a log record as CloudWatch metrics, in the Embedded Metric Format. */
final class HealthMetrics {
    static final String NAMESPACE = "Bellows";

    private HealthMetrics() {}

    static ObjectNode embed(ObjectNode record, String deployment, Instant now) {
        ArrayNode directives = record.arrayNode();
        if (record.has("heartbeat")) {
            declare(directives, List.of("deployment"), "heartbeat", "clusters");
        }
        if (record.path("errors").asInt() > 0) {
            declare(directives, List.of("deployment", "cause"), "errors");
        }
        if (record.has(JsonLog.UNTRACKED)) {
            declare(directives, List.of("deployment"), JsonLog.UNTRACKED);
        }
        if (record.has("lasting")) {
            declare(directives, List.of("deployment", "condition"), "lasting");
        }
        if (record.has("wanted")) {
            declare(directives, List.of("deployment"), "stuck", "atMaximum");
            declare(directives, List.of("deployment", "cluster"), "wanted", "running");
        }
        if (!directives.isEmpty()) {
            record.put("deployment", deployment)
                    .putObject("_aws")
                    .put("Timestamp", now.toEpochMilli())
                    .set("CloudWatchMetrics", directives);
        }
        return record;
    }

    private static void declare(ArrayNode directives, List<String> dimensions, String... names) {
        ObjectNode directive = directives.addObject().put("Namespace", NAMESPACE);
        dimensions.forEach(directive.putArray("Dimensions").addArray()::add);
        ArrayNode metrics = directive.putArray("Metrics");
        Arrays.stream(names)
                .forEach(name -> metrics.addObject().put("Name", name).put("Unit", "Count"));
    }
}
