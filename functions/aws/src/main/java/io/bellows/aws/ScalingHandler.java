package io.bellows.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.Fault;
import io.bellows.core.alerts.Announcement;
import io.bellows.core.alerts.Audience;
import io.bellows.core.cloud.Description;
import io.bellows.core.events.Platform;
import io.bellows.core.events.Reply;
import io.bellows.core.events.WarmUp;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.policy.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The Lambda function. It returns for whatever a retry cannot mend, and throws for a passing fault, so that Lambda
 * tries again. It takes a stream because one function receives many shapes of event.
 */
public final class ScalingHandler implements RequestStreamHandler, Platform {
    private static final String ACCOUNT = "BELLOWS_ACCOUNT";
    private static final int RESERVE_MILLIS = 15_000;

    private final Aws aws;

    private final Deployment deployment;
    private final Events events;

    /** For Lambda: settings from the environment, the log on standard output. */
    public ScalingHandler() {
        this(WarmUp.andSettings(), Clock.systemUTC(), Json::print);
        aws.prepare();
        if ("snap-start".equals(System.getenv("AWS_LAMBDA_INITIALIZATION_TYPE"))) {
            Priming.run();
        }
    }

    public ScalingHandler(Settings settings, Clock clock, Consumer<ObjectNode> log) {
        aws = new Aws(settings);
        Secrets secrets = new SecretsManager(aws, clock);
        String name = settings.get("AWS_LAMBDA_FUNCTION_NAME").orElse("bellows");
        deployment = Deployment.of(
                        settings,
                        new EmrClusters(aws),
                        new CloudWatchMetrics(aws),
                        settings.state("dynamodb", table -> new DynamoDbStore(aws, table.container())),
                        settings.policies("s3", bucket -> new S3Policies(aws, bucket)),
                        clock,
                        record -> log.accept(HealthMetrics.embed(record, name, clock.instant())))
                .reading(settings, ClusterHttp.Credentials.NONE, secrets)
                .withAudience(Audience.of(
                        settings,
                        secrets,
                        settings.get(ACCOUNT).orElse(Audience.NONE.account()),
                        settings.get(ChatTopic.SETTING).stream()
                                .<Announcement.Channel>map(arn -> new ChatTopic(aws, arn))
                                .toList()));
        events = new Events(deployment, settings.get(Aws.QUEUE).map(url -> new VisitQueue(aws, url)));
    }

    @Override
    public void handleRequest(InputStream input, OutputStream output, @Nullable Context context) throws IOException {
        BooleanSupplier outOfTime = () -> context != null && context.getRemainingTimeInMillis() < RESERVE_MILLIS;
        JsonNode answer = handle(Text.decode(input.readAllBytes()), outOfTime);
        if (answer.has(Reply.REFUSED)) {
            // Only a function error turns the caller's task red.
            throw new Fault(Fault.Cause.REJECTED, answer.path("error").asText());
        }
        output.write(Json.write(answer).getBytes(UTF_8));
    }

    @Override
    public JsonNode handle(String event) {
        return handle(event, () -> false);
    }

    private JsonNode handle(String text, BooleanSupplier outOfTime) {
        deployment.policies().refresh();
        return Reply.to(text, deployment.log(), (event, reply) -> {
            if (event.at("/Records/0/eventSource").asText().equals("aws:sqs")) {
                reply.put("batchItemFailures", failures(event.path("Records"), outOfTime));
            } else {
                events.handle(event, 0, reply, outOfTime);
            }
        });
    }

    /** Handles a queue's messages. Only those that met a passing fault go back to it. */
    private List<SQSBatchResponse.BatchItemFailure> failures(JsonNode messages, BooleanSupplier outOfTime) {
        List<SQSBatchResponse.BatchItemFailure> failures = new ArrayList<>();
        for (JsonNode message : messages) {
            try {
                String body = message.path("body").asText();
                Reply.to(body, deployment.log(), (event, reply) -> events.handle(event, 0, reply, outOfTime));
            } catch (Fault passing) {
                failures.add(new SQSBatchResponse.BatchItemFailure(
                        message.path("messageId").asText()));
            }
        }
        return failures;
    }

    @Override
    public Deployment deployment() {
        return deployment;
    }

    @Override
    public Optional<String> nativePolicy(Description cluster) {
        return new NativePolicies(aws).document(cluster);
    }
}
