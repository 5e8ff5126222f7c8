package io.bellows.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Calls a cluster's services. It follows no redirect, uses no proxy, and gives up on a call at its deadline. */
public final class ClusterHttp {
    /** The certificates of the authorities that sign the clusters' own, as PEM text or the path of a PEM file. */
    public static final String CA_BUNDLE = "BELLOWS_CA_BUNDLE";

    private static final Timeout CONNECT = Timeout.ofMilliseconds(1500);
    private static final Timeout SILENCE = Timeout.ofSeconds(4);
    private static final long LARGEST_ANSWER_BYTES = 16 << 20;

    /** The headers that a call to this address of this cluster must carry. */
    public interface Credentials {
        Credentials NONE = (cluster, url) -> Map.of();

        Map<String, String> headers(Description cluster, URI url) throws IOException;
    }

    /** Makes something of an answer's body while it arrives. */
    public interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    /** An answer other than 200. */
    public static final class Refused extends IOException {
        public final int status;
        public final @Nullable String location;

        Refused(int status, @Nullable String location) {
            super(status == 401 ? "it demands authentication, such as Kerberos" : "it answered " + status);
            this.status = status;
            this.location = location;
        }
    }

    private final Optional<String> caBundle;
    private final Credentials credentials;
    private @Nullable CloseableHttpClient client;

    public ClusterHttp(Optional<String> caBundle, Credentials credentials) {
        this.caBundle = caBundle;
        this.credentials = credentials;
    }

    public JsonNode getJson(Description cluster, URI url, Deadline deadline) throws IOException {
        return call(cluster, request("GET", url), deadline, Json.MAPPER::readTree);
    }

    public static HttpUriRequestBase request(String method, URI url) {
        HttpUriRequestBase request = new HttpUriRequestBase(method, url);
        request.setHeader("Accept", "application/json");
        return request;
    }

    public <T> T call(Description cluster, HttpUriRequestBase request, Deadline deadline, BodyReader<T> reader)
            throws IOException {
        credentials
                .headers(cluster, URI.create(request.getScheme() + "://" + request.getAuthority() + request.getPath()))
                .forEach(request::setHeader);
        CloseableHttpClient http = client();
        CompletableFuture<Void> timer = CompletableFuture.runAsync(
                request::cancel,
                CompletableFuture.delayedExecutor(deadline.millisLeft(), TimeUnit.MILLISECONDS, Runnable::run));
        try {
            if (deadline.millisLeft() <= 0) {
                throw new IOException(deadline.missed());
            }
            return http.execute(request, response -> read(request, response, reader));
        } catch (JsonProcessingException notJson) {
            throw new IOException("its answer is not whole JSON", notJson);
        } catch (IOException | IllegalStateException failure) {
            throw deadline.millisLeft() > 0 && failure instanceof IOException plain
                    ? plain
                    : new IOException(deadline.missed(), failure);
        } finally {
            timer.cancel(false);
        }
    }

    private static <T> T read(HttpUriRequestBase request, ClassicHttpResponse response, BodyReader<T> reader)
            throws IOException {
        boolean whole = false;
        try {
            if (response.getCode() != 200 || response.getEntity() == null) {
                Header location = response.getFirstHeader("Location");
                throw new Refused(response.getCode(), location == null ? null : location.getValue());
            }
            T answer = reader.read(BoundedInputStream.builder()
                    .setInputStream(response.getEntity().getContent())
                    .setMaxCount(LARGEST_ANSWER_BYTES)
                    .setPropagateClose(false)
                    .get());
            whole = true;
            return answer;
        } finally {
            // Otherwise the client would read the rest of a bad answer, in order to use its connection again.
            if (!whole) {
                request.cancel();
            }
        }
    }

    /** Built on first use, since most policies read nothing from the cluster. */
    private synchronized CloseableHttpClient client() throws IOException {
        if (client == null) {
            client = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                    .setMaxConnTotal(64)
                    .setMaxConnPerRoute(16)
                    .setTlsSocketStrategy(tls())
                    .setDefaultConnectionConfig(ConnectionConfig.custom()
                            .setConnectTimeout(CONNECT)
                            .setSocketTimeout(SILENCE)
                            // A function is frozen between events, and its connections do not survive that.
                            .setTimeToLive(TimeValue.ofSeconds(10))
                            .build())
                    .build());
        }
        return client;
    }

    private DefaultClientTlsStrategy tls() throws IOException {
        if (caBundle.isEmpty()) {
            return new DefaultClientTlsStrategy(SSLContexts.createDefault());
        }
        try {
            byte[] pem = caBundle.get().contains("-----")
                    ? caBundle.get().getBytes(UTF_8)
                    : Files.readAllBytes(Path.of(caBundle.get()));
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate authority :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                trusted.setCertificateEntry("authority-" + trusted.size(), authority);
            }
            return new DefaultClientTlsStrategy(
                    SSLContexts.custom().loadTrustMaterial(trusted, null).build());
        } catch (GeneralSecurityException | IOException unreadable) {
            throw new IOException(CA_BUNDLE + " is neither PEM certificates nor a file of them", unreadable);
        }
    }
}
