package io.bellows.aws;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;

/** Spreads a tick over SQS, so that Lambda distributes the work and EMR's calls are spread over the minute. */
record VisitQueue(Aws aws, String url) {
    static final String KEY = "bellowsVisit";

    private static final int CLUSTERS_A_MESSAGE = 20;
    private static final int MESSAGES_A_CALL = 10;
    private static final int SPREAD_SECONDS = 55;
    private static final int RETRY_SECONDS = 10;
    private static final int MOST_RETRIES = 3;

    /** A batch of clusters, out of a fleet of this many. */
    record Visit(@JsonProperty(required = true) List<ClusterRef> clusters, int fleet, int retries) {
        Visit {
            clusters = List.copyOf(clusters);
        }
    }

    void fanOut(List<ClusterRef> clusters) {
        List<List<ClusterRef>> batches = Aws.inBatches(clusters, CLUSTERS_A_MESSAGE);
        List<SendMessageBatchRequestEntry> entries = IntStream.range(0, batches.size())
                .mapToObj(index -> entry(
                        index,
                        new Visit(batches.get(index), clusters.size(), 0),
                        index * SPREAD_SECONDS / batches.size()))
                .toList();
        Aws.inBatches(entries, MESSAGES_A_CALL).forEach(this::send);
    }

    /** Gives clusters that were throttled another turn before the next tick. */
    void retry(Visit visit, List<ClusterRef> starved) {
        if (!starved.isEmpty() && visit.retries() < MOST_RETRIES) {
            send(List.of(entry(0, new Visit(starved, visit.fleet(), visit.retries() + 1), RETRY_SECONDS)));
        }
    }

    private static SendMessageBatchRequestEntry entry(int index, Visit visit, int delaySeconds) {
        return SendMessageBatchRequestEntry.builder()
                .id("m" + index)
                .delaySeconds(delaySeconds)
                .messageBody(Json.write(Map.of(KEY, visit)))
                .build();
    }

    private void send(List<SendMessageBatchRequestEntry> entries) {
        Supplier<SendMessageBatchResponse> send = () -> aws.sqs
                .getValue()
                .sendMessageBatch(request -> request.queueUrl(url).entries(entries));
        List<BatchResultErrorEntry> failed = Aws.call("sqs:SendMessage", send).failed();
        if (!failed.isEmpty()) {
            throw Fault.ofStatus(500, "sqs:SendMessage", failed.get(0).message());
        }
    }
}
