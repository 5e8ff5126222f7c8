package io.bellows.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.HttpResponse;
import com.google.api.services.storage.Storage;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.PolicyFiles;
import io.bellows.core.store.Store;
import io.bellows.policy.read.PolicyReader;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;

/** State or policies in Cloud Storage. An object's generation is its revision. */
record Bucket(Google google, Settings.Location location) {
    private static final int PRECONDITION_FAILED = 412;

    private static final int LARGEST_DOCUMENT_BYTES = 16 << 20;

    PolicyFiles asPolicies() {
        return fileName -> download(fileName, PolicyReader.LARGEST_BYTES + 1, (content, generation) -> content);
    }

    Store asStore() {
        return new Store() {
            @Override
            public Optional<Stored> read(String key) {
                return download(
                        key + ".json",
                        LARGEST_DOCUMENT_BYTES,
                        (content, generation) -> new Stored(new String(content, UTF_8), generation));
            }

            @Override
            public Optional<String> write(String key, String document, Optional<String> expected, Instant now) {
                long generation = expected.map(Long::valueOf).orElse(0L);
                String permission = "storage.objects.create (with storage.objects.delete)";
                return Google.unless(
                        PRECONDITION_FAILED, permission, () -> upload(key + ".json", document, generation));
            }
        };
    }

    /** Generation zero matches only where there is no object. */
    private String upload(String name, String document, long generation) throws IOException {
        Storage.Objects.Insert insert = google.storage()
                .objects()
                .insert(location.container(), null, ByteArrayContent.fromString("application/json", document))
                .setName(location.prefix() + name)
                .setIfGenerationMatch(generation);
        insert.setDisableGZipContent(true).getMediaHttpUploader().setDirectUploadEnabled(true);
        return insert.execute().getGeneration().toString();
    }

    private <T> Optional<T> download(String name, int largest, BiFunction<byte[], String, T> withGeneration) {
        return Google.unless(Google.NOT_FOUND, "storage.objects.get", () -> {
            HttpResponse response = google.storage()
                    .objects()
                    .get(location.container(), location.prefix() + name)
                    .executeMedia();
            try (InputStream body = response.getContent()) {
                byte[] content = body == null ? new byte[0] : body.readNBytes(largest);
                if (content.length == 0) {
                    throw new IOException("the reply was empty");
                }
                return withGeneration.apply(
                        content, String.valueOf(response.getHeaders().getFirstHeaderStringValue("x-goog-generation")));
            }
        });
    }
}
