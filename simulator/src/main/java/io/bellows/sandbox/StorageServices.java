package io.bellows.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** As much of DynamoDB, S3, Cloud Storage, Secrets Manager and SQS as Bellows uses. S3 and Cloud Storage share their objects. */
final class StorageServices {
    static final Pattern CLOUD_STORAGE = Pattern.compile("/(?:upload/|download/)?storage/v1/b/([^/]+)/o(?:/(.+))?");

    private static final int LARGEST_ITEM_BYTES = 400 * 1024;

    private record Blob(String content, long generation) {}

    private record Message(Instant due, String body) {}

    private final Map<String, JsonNode> items = new HashMap<>();
    private final Map<String, Blob> objects = new HashMap<>();
    private final List<Message> queue = new ArrayList<>();
    private long generations;

    void put(String bucketAndName, String content) {
        objects.put(bucketAndName, new Blob(content, ++generations));
    }

    JsonNode dynamoDb(String operation, JsonNode request) {
        String key = request.path("TableName").asText() + "/"
                + request.path(operation.equals("GetItem") ? "Key" : "Item")
                        .path("id")
                        .path("S")
                        .asText();
        JsonNode present = items.getOrDefault(key, MissingNode.getInstance());
        if (operation.equals("GetItem")) {
            return present.isMissingNode() ? Json.object() : Json.object().set("Item", present);
        }
        Refusal.unless(
                request.path("Item").toString().length()
                                - request.at("/Item/document/B").asText().length() / 4
                        <= LARGEST_ITEM_BYTES,
                "ValidationException",
                "Item size has exceeded the maximum allowed size");
        Refusal.unless(
                !request.has("ConditionExpression") || conditionHolds(request, present),
                "ConditionalCheckFailedException",
                "The conditional request failed");
        items.put(key, request.path("Item"));
        return Json.object();
    }

    /** Understands {@code attribute_not_exists} and equality, joined by {@code OR}. */
    private static boolean conditionHolds(JsonNode request, JsonNode item) {
        JsonNode values = request.path("ExpressionAttributeValues");
        return Pattern.compile(" OR ")
                .splitAsStream(request.path("ConditionExpression").asText())
                .anyMatch(test -> test.startsWith("attribute_not_exists")
                        ? item.isMissingNode()
                        : item.path(test.replaceFirst(" = .*", "")).equals(values.get(test.replaceFirst(".* = ", ""))));
    }

    JsonNode secret(String arn) {
        return Json.object()
                .put(
                        "SecretString",
                        new String(download(arn, "ResourceNotFoundException").body(), UTF_8));
    }

    Answer s3(Call call) {
        return download(call.path().substring(1), "NoSuchKey");
    }

    Answer cloudStorage(Call call, Matcher path) {
        if (call.method().equals("GET")) {
            return download(path.group(1) + "/" + path.group(2), "NOT_FOUND");
        }
        String key = path.group(1) + "/" + call.parameter("name");
        String generation =
                String.valueOf(objects.getOrDefault(key, new Blob("", 0)).generation());
        if (!call.query().getOrDefault("ifGenerationMatch", generation).equals(generation)) {
            throw new Refusal(412, "FAILED_PRECONDITION", "A precondition did not hold.");
        }
        put(key, new String(call.body(), UTF_8));
        return Answer.json(Json.object().put("generation", String.valueOf(generations)));
    }

    private Answer download(String key, String missing) {
        Blob blob = Optional.ofNullable(objects.get(key))
                .orElseThrow(() -> new Refusal(404, missing, "No such object: " + key));
        return new Answer(
                200,
                Map.of("x-goog-generation", String.valueOf(blob.generation())),
                blob.content().getBytes(UTF_8));
    }

    JsonNode sqs(JsonNode request, Instant now) {
        Refusal.unless(
                request.path("Entries").size() <= 10,
                "TooManyEntriesInBatchRequest",
                "At most 10 entries are allowed.");
        ObjectNode answer = Json.object();
        for (JsonNode entry : request.path("Entries")) {
            String body = entry.path("MessageBody").asText();
            queue.add(new Message(now.plusSeconds(entry.path("DelaySeconds").asInt()), body));
            answer.withArrayProperty("Successful")
                    .addObject()
                    .put("Id", entry.path("Id").asText())
                    .put("MD5OfMessageBody", DigestUtils.md5Hex(body));
        }
        return answer;
    }

    List<String> receive(Instant now) {
        List<Message> due =
                queue.stream().filter(message -> !message.due().isAfter(now)).toList();
        queue.removeAll(due);
        return due.stream().map(Message::body).toList();
    }
}
