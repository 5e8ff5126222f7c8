package io.bellows.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A loopback proxy in front of the sandbox, which spoils the replies to the requests that a test names. */
public final class UnreliableNetwork implements AutoCloseable {
    /** What becomes of a reply. The request has reached the sandbox in every case. */
    public enum Mishap {
        /** It ends three bytes short of its stated length. */
        CUT,
        /** It is a success with no body. */
        EMPTY,
        /** It never comes: the connection closes. */
        LOST,
        /** It is a 503. */
        UNAVAILABLE,
        /** It comes a byte at a time, too often for any timeout on one read. */
        DRIP
    }

    private static final Set<String> HOP_HEADERS =
            Set.of("host", "connection", "content-length", "expect", "date", "transfer-encoding");

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final String sandbox;
    private final AtomicInteger left = new AtomicInteger();
    private volatile String requests = "";
    private volatile Mishap mishap;
    private volatile Runnable afterwards = () -> {};
    private volatile UnaryOperator<String> edit = UnaryOperator.identity();

    UnreliableNetwork(String sandbox) throws IOException {
        this.sandbox = sandbox;
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::relay);
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Spoils every reply to a request whose method, path or AWS operation has this pattern. */
    public void spoil(String pattern, Mishap how) {
        spoil(pattern, how, Integer.MAX_VALUE, () -> {});
    }

    public void spoil(String pattern, Mishap how, int times, Runnable then) {
        requests = pattern;
        mishap = how;
        afterwards = then;
        left.set(times);
    }

    /** Changes the replies to such requests. Each character of the text is one byte of the reply. */
    public void rewrite(String pattern, UnaryOperator<String> change) {
        spoil(pattern, null);
        edit = change;
    }

    public void mend() {
        left.set(0);
        edit = UnaryOperator.identity();
    }

    private void relay(HttpExchange exchange) throws IOException {
        String request = exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                + exchange.getRequestHeaders().getFirst("X-Amz-Target");
        try (exchange) {
            HttpResponse<byte[]> reply = forward(exchange);
            reply.headers().map().forEach((name, values) -> {
                if (!HOP_HEADERS.contains(name)) {
                    exchange.getResponseHeaders().put(name, values);
                }
            });
            if (Pattern.compile(requests).matcher(request).find() && left.getAndDecrement() > 0) {
                afterwards.run();
                spoil(exchange, reply.statusCode(), reply.body());
            } else {
                send(exchange, reply.statusCode(), reply.body());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private HttpResponse<byte[]> forward(HttpExchange exchange) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(sandbox + exchange.getRequestURI()))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()));
        exchange.getRequestHeaders().forEach((name, values) -> {
            if (!HOP_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                request.header(name, values.get(0));
            }
        });
        return client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    private void spoil(HttpExchange exchange, int status, byte[] body) throws IOException, InterruptedException {
        if (mishap == null) {
            send(exchange, status, edit.apply(new String(body, ISO_8859_1)).getBytes(ISO_8859_1));
        } else if (mishap == Mishap.EMPTY || mishap == Mishap.UNAVAILABLE) {
            send(exchange, mishap == Mishap.EMPTY ? 200 : 503, new byte[0]);
        } else if (mishap == Mishap.CUT) {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body, 0, Math.max(0, body.length - 3));
            exchange.getResponseBody().flush();
        } else if (mishap == Mishap.DRIP) {
            exchange.sendResponseHeaders(status, 0);
            while (true) {
                exchange.getResponseBody().write(' ');
                exchange.getResponseBody().flush();
                Thread.sleep(100);
            }
        }
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
