package io.bellows.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;

/** Google's function invoker. */
public final class InvokerHost implements FunctionHost {
    public static final String JAR = "functions/gcp/target/bellows-gcp.jar";
    public static final String EVENT_TYPE = "google.cloud.pubsub.topic.v1.messagePublished";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final int port;
    private final Jvm jvm;

    public InvokerHost(Map<String, String> settings, String version, String classPath, String target)
            throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        jvm = new Jvm(
                settings,
                Jvm.FUNCTION_FLAGS,
                "-jar",
                "tests/target/runtimes/google/java-function-invoker-" + version + ".jar",
                "--classpath",
                classPath,
                "--target",
                target,
                "--port",
                String.valueOf(port));
    }

    public static ObjectNode envelope(String message) {
        ObjectNode data = Json.object().put("subscription", "projects/sandbox/subscriptions/bellows");
        data.putObject("message")
                .put("messageId", "1")
                .put("data", Base64.getEncoder().encodeToString(message.getBytes(UTF_8)));
        return data;
    }

    /** A CloudEvent in binary mode. The answer is the status. */
    @Override
    public String invoke(String event) throws IOException, InterruptedException {
        return String.valueOf(send(
                        "POST",
                        envelope(event).toString(),
                        "Content-Type",
                        "application/json",
                        "ce-specversion",
                        "1.0",
                        "ce-id",
                        "1",
                        "ce-source",
                        "//pubsub",
                        "ce-type",
                        EVENT_TYPE)
                .statusCode());
    }

    /** Waits for the invoker to listen. */
    public HttpResponse<String> send(String method, String body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .headers(headers)
                .timeout(Duration.ofSeconds(60))
                .build();
        for (int attempt = 0; attempt < 3000 && jvm.process().isAlive(); attempt++) {
            try {
                return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            } catch (ConnectException starting) {
                Thread.sleep(20);
            }
        }
        throw new AssertionError("the invoker did not start:\n" + jvm.output());
    }

    @Override
    public Jvm jvm() {
        return jvm;
    }

    @Override
    public void close() throws IOException {
        jvm.close();
    }
}
