package io.bellows.gcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.client.util.ExponentialBackOff;
import com.google.api.gax.core.CredentialsProvider;
import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.retrying.RetrySettings;
import com.google.api.gax.rpc.ClientSettings;
import com.google.api.services.storage.Storage;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.dataproc.v1.AutoscalingPolicyServiceClient;
import com.google.cloud.dataproc.v1.AutoscalingPolicyServiceSettings;
import com.google.cloud.dataproc.v1.ClusterControllerClient;
import com.google.cloud.dataproc.v1.ClusterControllerSettings;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.TimeLimiter;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.Property;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.policy.Text;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Google's clients, each built on first use, and the translation of their errors. */
public final class Google {
    public static final String ENDPOINT = "BELLOWS_GCP_ENDPOINT";

    static final int NOT_FOUND = 404;
    static final int NO_STATUS = -1;

    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

    /** The REST clients limit each read, but not the whole of a call. */
    private static final TimeLimiter DEADLINES = SimpleTimeLimiter.create(Executors.newCachedThreadPool(
            new ThreadFactoryBuilder().setDaemon(true).build()));

    private static final Duration CALL_DEADLINE = CALL_TIMEOUT.plusSeconds(2);
    private static final RetrySettings RETRIES = RetrySettings.newBuilder()
            .setMaxAttempts(3)
            .setInitialRetryDelayDuration(Duration.ofMillis(200))
            .setRetryDelayMultiplier(2)
            .setMaxRetryDelayDuration(Duration.ofSeconds(1))
            .setInitialRpcTimeoutDuration(CALL_TIMEOUT)
            .setMaxRpcTimeoutDuration(CALL_TIMEOUT)
            .setTotalTimeoutDuration(CALL_TIMEOUT.multipliedBy(2))
            .build();

    private final Optional<String> endpoint;
    private final Supplier<Optional<GoogleCredentials>> credentials;
    private final Supplier<ClusterControllerClient> dataproc = Suppliers.memoize(this::buildDataproc);
    private final Supplier<Storage> storage = Suppliers.memoize(this::buildStorage);

    /** A call to one of the clients. */
    public interface Call<T> {
        T run() throws IOException;
    }

    public Google(Settings settings) {
        Optional<URI> url = settings.endpoint(ENDPOINT);
        endpoint = url.map(URI::toString);
        // A stand-in needs no identity, and looking for one would reach for the metadata server.
        credentials = url.filter(Settings::onLoopback).isPresent()
                ? Optional::empty
                : Suppliers.memoize(Google::defaultCredentials);
    }

    private static Optional<GoogleCredentials> defaultCredentials() {
        try {
            return Optional.of(GoogleCredentials.getApplicationDefault()
                    .createScoped("https://www.googleapis.com/auth/cloud-platform"));
        } catch (IOException none) {
            throw new Fault(
                    Fault.Cause.PERMISSION,
                    "no Google credentials were found; run 'gcloud auth application-default login'");
        }
    }

    public ClusterControllerClient dataproc() {
        return dataproc.get();
    }

    public Storage storage() {
        return storage.get();
    }

    /** Every page of a list. */
    public List<JsonNode> pages(String permission, String api, String path, Map<String, String> query) {
        return pagesUnless(NO_STATUS, permission, api, path, query);
    }

    /** The same, where one HTTP status on the first page means that there is no such list. */
    List<JsonNode> pagesUnless(
            int expectedStatus, String permission, String api, String path, Map<String, String> query) {
        List<JsonNode> pages = new ArrayList<>();
        Map<String, String> next = new TreeMap<>(query);
        do {
            Optional<JsonNode> page =
                    unless(pages.isEmpty() ? expectedStatus : NO_STATUS, permission, () -> json(api, path, next));
            page.ifPresent(pages::add);
            next.put(
                    "pageToken",
                    page.map(one -> one.path("nextPageToken").asText("")).orElse(""));
        } while (!"".equals(next.get("pageToken")));
        return pages;
    }

    /** Reads a resource of any of Google's APIs as plain JSON, which unlike Dataproc's own client takes any error's details. */
    public JsonNode json(String api, String path, Map<String, String> query) throws IOException {
        GenericUrl url = new GenericUrl(endpoint.orElse("https://" + api + ".googleapis.com") + path);
        url.putAll(query);
        JsonNode reply = Json.MAPPER.readTree(new NetHttpTransport()
                .createRequestFactory(this::prepare)
                .buildGetRequest(url)
                .execute()
                .parseAsString());
        if (!reply.isObject()) {
            throw new IOException("the reply was empty");
        }
        return reply;
    }

    /** The function's token goes to a cluster's own Component Gateway, and nowhere else. */
    public Map<String, String> gatewayHeaders(Description cluster, URI url) throws IOException {
        URI gateway = URI.create(cluster.properties().getOrDefault(Property.GATEWAY, ""));
        if (!url.getScheme().equals(gateway.getScheme()) || !url.getAuthority().equals(gateway.getAuthority())) {
            return Map.of();
        }
        Optional<GoogleCredentials> identity = credentials.get();
        if (identity.isEmpty()) {
            return Map.of("Proxy-Authorization", "Bearer stand-in");
        }
        if (!url.getScheme().equals("https") || !url.getHost().endsWith(".dataproc.googleusercontent.com")) {
            throw new IOException("the gateway's address is not one of Google's");
        }
        identity.get().refreshIfExpired();
        return Map.of(
                "Proxy-Authorization",
                "Bearer " + requireNonNull(identity.get().getAccessToken()).getTokenValue());
    }

    public AutoscalingPolicyServiceClient openPolicies() throws IOException {
        return AutoscalingPolicyServiceClient.create(
                configure(AutoscalingPolicyServiceSettings.newHttpJsonBuilder()).build());
    }

    private ClusterControllerClient buildDataproc() {
        ClusterControllerSettings.Builder builder = configure(ClusterControllerSettings.newHttpJsonBuilder());
        List.of(builder.getClusterSettings(), builder.listClustersSettings())
                .forEach(call -> call.setRetrySettings(RETRIES));
        // The adapter must know the fate of each attempt at a resize, so it makes any second one itself.
        builder.updateClusterSettings().setSimpleTimeoutNoRetriesDuration(CALL_TIMEOUT);
        return call("dataproc.clusters.get", () -> ClusterControllerClient.create(builder.build()));
    }

    private <B extends ClientSettings.Builder<?, ?>> B configure(B builder) {
        endpoint.ifPresent(builder::setEndpoint);
        builder.setCredentialsProvider(credentials
                .get()
                .<CredentialsProvider>map(FixedCredentialsProvider::create)
                .orElseGet(NoCredentialsProvider::create));
        return builder;
    }

    private Storage buildStorage() {
        return new Storage.Builder(new NetHttpTransport(), GsonFactory.getDefaultInstance(), this::prepare)
                .setApplicationName("bellows")
                .setRootUrl(endpoint.orElse(Storage.DEFAULT_ROOT_URL))
                .build();
    }

    private void prepare(HttpRequest request) throws IOException {
        Optional<GoogleCredentials> identity = credentials.get();
        if (identity.isPresent()) {
            new HttpCredentialsAdapter(identity.get()).initialize(request);
        }
        // Cloud Storage takes one write a second to an object, and a resize makes two, so 429 is worth a short wait.
        request.setConnectTimeout(3000)
                .setReadTimeout((int) CALL_TIMEOUT.toMillis())
                .setNumberOfRetries(3)
                .setUnsuccessfulResponseHandler(
                        new HttpBackOffUnsuccessfulResponseHandler(new ExponentialBackOff.Builder()
                                        .setInitialIntervalMillis(300)
                                        .setMultiplier(2)
                                        .build())
                                .setBackOffRequired(response ->
                                        response.getStatusCode() == 429 || response.getStatusCode() >= 500));
    }

    /** Makes a call, and turns a failure into a {@link Fault} that names the permission. */
    public static <T> T call(String permission, Call<T> call) {
        return unless(NO_STATUS, permission, call).orElseThrow();
    }

    /** The same, for a call to which one HTTP status is an ordinary answer. */
    public static <T> Optional<T> unless(int expectedStatus, String permission, Call<T> call) {
        try {
            Callable<T> reply = () -> requireNonNull(call.run(), "the reply was empty");
            return Optional.ofNullable(DEADLINES.callUninterruptiblyWithTimeout(reply, CALL_DEADLINE));
        } catch (TimeoutException slow) {
            throw Fault.ofStatus(0, permission, "no whole reply came within " + Text.duration(CALL_DEADLINE));
        } catch (ExecutionException | UncheckedExecutionException wrapped) {
            // The clients signal a malformed reply with several unrelated exception types.
            Throwable failure = requireNonNull(wrapped.getCause());
            Throwables.throwIfInstanceOf(failure, Fault.class);
            Optional<HttpResponseException> answer = Throwables.getCausalChain(failure).stream()
                    .filter(HttpResponseException.class::isInstance)
                    .map(HttpResponseException.class::cast)
                    .findFirst();
            int status = answer.map(HttpResponseException::getStatusCode).orElse(0);
            if (status == expectedStatus) {
                return Optional.empty();
            }
            throw Fault.ofStatus(
                    status,
                    permission,
                    answer.map(HttpResponseException::getContent).orElse(failure.getMessage()));
        }
    }
}
