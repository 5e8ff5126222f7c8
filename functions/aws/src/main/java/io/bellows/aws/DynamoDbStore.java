package io.bellows.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.bellows.core.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

/**
 * State in a DynamoDB table whose partition key is the string {@code id}, and whose time to live is {@code expiresAt}.
 */
record DynamoDbStore(Aws aws, String table) implements Store {
    /** An item holds 400 KB. A longer document than this is compressed, and a usual one stays readable in the console. */
    private static final int LONGEST_PLAIN = 64_000;

    @Override
    public Optional<Stored> read(String key) {
        GetItemRequest request = GetItemRequest.builder()
                .tableName(table)
                .key(Map.of("id", AttributeValue.fromS(key)))
                .consistentRead(true)
                .build();
        Map<String, AttributeValue> item = Aws.call(
                        "dynamodb:GetItem", () -> aws.dynamoDb.getValue().getItem(request))
                .item();
        return item.isEmpty()
                ? Optional.empty()
                : Optional.of(new Stored(text(item, "document"), text(item, "revision")));
    }

    private static String text(Map<String, AttributeValue> item, String name) {
        AttributeValue value = item.getOrDefault(name, AttributeValue.fromS(""));
        if (value.b() == null) {
            return requireNonNullElse(value.s(), "");
        }
        try (InputStream text = new GZIPInputStream(value.b().asInputStream())) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException damaged) {
            // It then counts as any other corrupt document.
            return "";
        }
    }

    private static AttributeValue packed(String document) {
        if (document.length() <= LONGEST_PLAIN) {
            return AttributeValue.fromS(document);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream text = new GZIPOutputStream(bytes)) {
            text.write(document.getBytes(UTF_8));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return AttributeValue.fromB(SdkBytes.fromByteArray(bytes.toByteArray()));
    }

    @Override
    public Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
        String revision = UUID.randomUUID().toString();
        String expiry = Long.toString(now.plus(RETENTION).getEpochSecond());
        Map<String, AttributeValue> values = new HashMap<>(Map.of(":new", AttributeValue.fromS(revision)));
        expected.ifPresent(old -> values.put(":old", AttributeValue.fromS(old)));
        // If the SDK repeats a write whose answer was lost, it meets its own revision, which is a success.
        PutItemRequest request = PutItemRequest.builder()
                .tableName(table)
                .item(Map.ofEntries(
                        Map.entry("id", AttributeValue.fromS(key)),
                        Map.entry("document", packed(document)),
                        Map.entry("revision", AttributeValue.fromS(revision)),
                        Map.entry("expiresAt", AttributeValue.fromN(expiry))))
                .conditionExpression(
                        (expected.isPresent() ? "revision = :old" : "attribute_not_exists(id)") + " OR revision = :new")
                .expressionAttributeValues(values)
                .build();
        return Aws.call("dynamodb:PutItem", () -> {
            try {
                aws.dynamoDb.getValue().putItem(request);
                return Optional.of(revision);
            } catch (ConditionalCheckFailedException lost) {
                return Optional.empty();
            }
        });
    }
}
