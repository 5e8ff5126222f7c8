package io.bellows.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on loopback that gives the answers which a test has written, and 404 for anything else. */
public final class ScriptedServer implements AutoCloseable {
    public final List<String> bodies = new CopyOnWriteArrayList<>();
    public volatile Headers headers;
    private final Map<String, Object> answers = new ConcurrentHashMap<>();
    private final HttpServer server = start(exchange -> {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            headers = exchange.getRequestHeaders();
            bodies.addAll(body.isEmpty() ? List.of() : List.of(body));
            Object answer = answers.getOrDefault(
                    (exchange.getRequestMethod() + " "
                                    + exchange.getRequestURI().getPath() + " " + body)
                            .strip(),
                    404);
            exchange.sendResponseHeaders(answer instanceof Integer status ? status : 200, answer.equals(204) ? -1 : 0);
            exchange.getResponseBody().write(answer instanceof String text ? text.getBytes(UTF_8) : new byte[0]);
        }
    });

    public static HttpServer start(HttpHandler handler) {
        // The first server of a process reads this for all of them. Without it each answer waits 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            server.createContext("/", handler);
            server.start();
            return server;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A request is its method, its path and any body, with spaces between. An answer is a text or a status. */
    public ScriptedServer on(String request, Object answer) {
        answers.put(request, answer);
        return this;
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
