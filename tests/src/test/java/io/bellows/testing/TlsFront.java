package io.bellows.testing;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Optional;
import org.apache.hc.core5.ssl.SSLContexts;

/** Serves a loopback server's answers over TLS, under a certificate that it has just made. */
public final class TlsFront implements AutoCloseable {
    private static final String PASSWORD = "only-a-test";

    private final HttpsServer server;
    private final String certificate;

    public TlsFront(Path folder, String behind) throws Exception {
        Path store = folder.resolve("keys.p12");
        new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "key",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "SAN=ip:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        store.toString())
                .start()
                .waitFor();
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        certificate = "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder()
                        .encodeToString(keys.getCertificate("key").getEncoded()) + "\n-----END CERTIFICATE-----\n";
        server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(SSLContexts.custom()
                .loadKeyMaterial(keys, PASSWORD.toCharArray())
                .build()));
        server.createContext("/", exchange -> {
            try (exchange) {
                HttpURLConnection call = (HttpURLConnection)
                        URI.create(behind + exchange.getRequestURI()).toURL().openConnection();
                Optional.ofNullable(exchange.getRequestHeaders().getFirst("Authorization"))
                        .ifPresent(value -> call.setRequestProperty("Authorization", value));
                exchange.sendResponseHeaders(call.getResponseCode(), 0);
                call.getInputStream().transferTo(exchange.getResponseBody());
            }
        });
        server.start();
    }

    public String url() {
        return "https://127.0.0.1:" + server.getAddress().getPort();
    }

    public String certificate() {
        return certificate;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
