package io.bellows.aws;

import io.bellows.core.settings.Settings;
import io.bellows.core.store.PolicyFiles;
import io.bellows.policy.read.PolicyReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Policies in an S3 bucket. */
record S3Policies(Aws aws, Settings.Location location) implements PolicyFiles {
    @Override
    public Optional<byte[]> read(String fileName) {
        // Without s3:ListBucket, S3 answers "denied" for a key that does not exist.
        return Aws.call("s3:GetObject (with s3:ListBucket)", () -> {
            try (ResponseInputStream<GetObjectResponse> object = aws.s3
                    .getValue()
                    .getObject(request -> request.bucket(location.container()).key(location.prefix() + fileName))) {
                return Optional.of(object.readNBytes(PolicyReader.LARGEST_BYTES + 1));
            } catch (NoSuchKeyException absent) {
                return Optional.empty();
            } catch (IOException broken) {
                throw new UncheckedIOException(broken);
            }
        });
    }
}
