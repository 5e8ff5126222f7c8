package io.bellows.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Fault;
import io.bellows.core.settings.Secrets;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import software.amazon.awssdk.regions.Region;

/** A setting that holds a secret's ARN stands for the secret. It is read again every few minutes, in case it was rotated. */
final class SecretsManager implements Secrets {
    private static final Duration KEPT = Duration.ofMinutes(5);

    private record Known(String secret, Instant until) {}

    private final Aws aws;
    private final Clock clock;
    private final Map<String, Known> known = new HashMap<>();

    SecretsManager(Aws aws, Clock clock) {
        this.aws = aws;
        this.clock = clock;
    }

    @Override
    public synchronized String reveal(String value) throws IOException {
        if (!value.matches("arn:[\\w-]+:secretsmanager:[\\w-]+:.*")) {
            return value;
        }
        Known secret = known.get(value);
        if (secret == null || clock.instant().isAfter(secret.until())) {
            try {
                JsonNode reply = aws.to("secretsmanager", Region.of(value.split(":", -1)[3]))
                        .json("secretsmanager.GetSecretValue", Map.of("SecretId", value));
                secret = new Known(
                        reply.path("SecretString").asText(), clock.instant().plus(KEPT));
            } catch (Fault fault) {
                throw new IOException(fault.getMessage(), fault);
            }
            known.put(value, secret);
        }
        return secret.secret();
    }
}
