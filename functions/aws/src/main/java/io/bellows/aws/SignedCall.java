package io.bellows.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** A request that the SDK signs and sends, without the service's generated client. Each method throws a {@link Fault}. */
public record SignedCall(URI url, String service, Region region, AwsCredentialsProvider credentials) {
    private static final int LARGEST_BYTES = 16 << 20;

    /** For the services that speak JSON. The target ends in the operation's name. */
    public JsonNode json(String target, Object request) {
        String action = service + ":" + target.replaceFirst(".*\\.", "");
        String reply = post(
                action,
                SdkHttpRequest.builder()
                        .putHeader("Content-Type", "application/x-amz-json-1.1")
                        .putHeader("X-Amz-Target", target),
                Json.write(request));
        try {
            return Json.parse(reply);
        } catch (BadInput cut) {
            throw Aws.incomplete(action);
        }
    }

    /** For the services that take a form, and answer in XML. */
    public String form(String operation, String version, Map<String, String> parameters) {
        Map<String, List<String>> fields =
                new TreeMap<>(Map.of("Action", List.of(operation), "Version", List.of(version)));
        parameters.forEach((name, value) -> fields.put(name, List.of(value)));
        return post(
                service + ":" + operation,
                SdkHttpRequest.builder().putHeader("Content-Type", "application/x-www-form-urlencoded; charset=utf-8"),
                SdkHttpUtils.encodeAndFlattenFormData(fields).orElseThrow());
    }

    private String post(String action, SdkHttpRequest.Builder request, String body) {
        ContentStreamProvider payload = ContentStreamProvider.fromUtf8String(body);
        return Aws.call(action, () -> {
            SdkHttpRequest signed = AwsV4HttpSigner.create()
                    .sign(unsigned -> unsigned.identity(credentials.resolveCredentials())
                            .request(request.method(SdkHttpMethod.POST)
                                    .uri(url)
                                    .encodedPath("/")
                                    .build())
                            .payload(payload)
                            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                            .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()))
                    .request();
            try (SdkHttpClient http = UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(2))
                    .socketTimeout(Duration.ofSeconds(4))
                    .build()) {
                return read(
                        action,
                        http.prepareRequest(HttpExecuteRequest.builder()
                                        .request(signed)
                                        .contentStreamProvider(payload)
                                        .build())
                                .call());
            } catch (IOException broken) {
                throw new UncheckedIOException(broken);
            }
        });
    }

    private static String read(String action, HttpExecuteResponse reply) throws IOException {
        try (InputStream body =
                reply.responseBody().isPresent() ? reply.responseBody().get() : InputStream.nullInputStream()) {
            String text = new String(body.readNBytes(LARGEST_BYTES), UTF_8);
            if (!reply.httpResponse().isSuccessful()) {
                throw Fault.ofStatus(
                        text.contains("AccessDenied")
                                ? 403
                                : reply.httpResponse().statusCode(),
                        action,
                        text.substring(0, Math.min(300, text.length())));
            }
            if (text.isEmpty()) {
                throw Aws.incomplete(action);
            }
            return text;
        }
    }
}
