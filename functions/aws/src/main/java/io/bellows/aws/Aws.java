package io.bellows.aws;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.Fault;
import io.bellows.core.settings.Settings;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.pagination.sync.SdkIterable;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.retries.DefaultRetryStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.emr.EmrClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.utils.Lazy;

/** The SDK clients, each built on first use, and the translation of their errors. */
public final class Aws {
    public static final String ENDPOINT = "AWS_ENDPOINT_URL";
    public static final String QUEUE = "BELLOWS_QUEUE_URL";
    private static final Duration CALL_DEADLINE = Duration.ofSeconds(10);

    public final Lazy<EmrClient> emr;
    public final Lazy<CloudWatchClient> cloudWatch;
    public final Lazy<DynamoDbClient> dynamoDb;
    public final Lazy<S3Client> s3;
    public final Lazy<SqsClient> sqs;

    private final Settings settings;
    private final Optional<URI> endpoint;
    private final Lazy<AwsCredentialsProvider> credentials = new Lazy<>(this::findCredentials);
    private final int emrAttempts;

    /** With a queue, a throttled cluster is sent round again, which costs less than sleeping inside the function. */
    Aws(Settings settings) {
        this(settings, settings.get(QUEUE).isPresent() ? 1 : 3);
    }

    /** The interceptors see each call to EMR. */
    public Aws(Settings settings, int emrAttempts, ExecutionInterceptor... interceptors) {
        this.settings = settings;
        this.emrAttempts = emrAttempts;
        endpoint = settings.endpoint(ENDPOINT);
        emr = new Lazy<>(() -> build(EmrClient.builder(), emrAttempts, interceptors));
        cloudWatch = new Lazy<>(() -> build(CloudWatchClient.builder(), 3));
        dynamoDb = new Lazy<>(() -> build(DynamoDbClient.builder(), 3));
        s3 = new Lazy<>(() -> build(S3Client.builder().forcePathStyle(endpoint.isPresent()), 3));
        sqs = new Lazy<>(() -> build(SqsClient.builder(), 3));
    }

    /** Builds the clients that every pass needs, so that a SnapStart snapshot holds them. No credentials are fetched. */
    public void prepare() {
        if (settings.get("AWS_REGION").isPresent()) {
            List.of(emr, dynamoDb, s3, cloudWatch).forEach(Lazy::getValue);
        }
    }

    private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
            B builder, int attempts, ExecutionInterceptor... further) {
        builder.httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(3))
                        .socketTimeout(Duration.ofSeconds(8)))
                .overrideConfiguration(overrides -> overrides
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(attempts)
                                .build())
                        .apiCallTimeout(CALL_DEADLINE)
                        .executionInterceptors(Stream.concat(Stream.of(new WholeReplies()), Stream.of(further))
                                .toList())
                        .defaultProfileName(settings.get("AWS_PROFILE").orElse(null)));
        endpoint.ifPresent(builder::endpointOverride);
        return builder.region(region())
                .credentialsProvider(credentials.getValue())
                .build();
    }

    private boolean standIn() {
        return endpoint.filter(Settings::onLoopback).isPresent();
    }

    public Region region() {
        return settings.get("AWS_REGION")
                .map(Region::of)
                .orElseGet(() -> standIn()
                        ? Region.US_EAST_1
                        : DefaultAwsRegionProviderChain.builder()
                                .profileName(settings.get("AWS_PROFILE").orElse(null))
                                .build()
                                .getRegion());
    }

    /**
     * A stand-in needs no identity, and looking for one could reach the instance metadata service. Otherwise the SDK's own
     * providers are asked at each call, so a SnapStart snapshot fixes no credentials. The SDK cannot see a profile that came from a flag or a file, so that is passed on.
     */
    private AwsCredentialsProvider findCredentials() {
        if (standIn()) {
            return StaticCredentialsProvider.create(AwsBasicCredentials.create(
                    settings.get("AWS_ACCESS_KEY_ID").orElse("local"),
                    settings.get("AWS_SECRET_ACCESS_KEY").orElse("local")));
        }
        return settings.get("AWS_PROFILE")
                .filter(profile -> settings.get("AWS_ACCESS_KEY_ID").isEmpty())
                .<AwsCredentialsProvider>map(ProfileCredentialsProvider::create)
                .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    }

    /** One call to a service whose SDK module is too large to ship for that call alone. */
    public SignedCall to(String service, Region region) {
        String host = (service.equals("pricing") ? "api.pricing" : service) + "." + region.id() + "."
                + PartitionMetadata.of(region).dnsSuffix();
        return new SignedCall(
                endpoint.orElseGet(() -> URI.create("https://" + host)), service, region, credentials.getValue());
    }

    /**
     * For a resize, which is tried again only when it was throttled. After any other failure it may have been applied,
     * and the refusal of a later attempt would hide that.
     */
    public AwsRequestOverrideConfiguration onlyRetriedIfThrottled() {
        RetryStrategy retries = DefaultRetryStrategy.standardStrategyBuilder()
                .maxAttempts(emrAttempts)
                .retryOnException(
                        failure -> failure instanceof AwsServiceException refusal && refusal.isThrottlingException())
                .useClientDefaults(false)
                .build();
        return AwsRequestOverrideConfiguration.builder()
                .addPlugin(client -> client.overrideConfiguration(overrides -> overrides.retryStrategy(retries)))
                .build();
    }

    /** Calls one operation of EMR, as {@link #call} does. */
    public <T> T onEmr(String operation, Function<EmrClient, T> work) {
        return call("elasticmapreduce:" + operation, () -> work.apply(emr.getValue()));
    }

    /** Reads every page of a list that a true answer never leaves empty. */
    static <T> List<T> some(String action, Supplier<SdkIterable<T>> items) {
        List<T> all = call(action, () -> items.get().stream().toList());
        if (all.isEmpty()) {
            throw incomplete(action);
        }
        return all;
    }

    public static Fault incomplete(String action) {
        return Fault.ofStatus(0, action, "the reply lacks what was asked for");
    }

    /** Makes a call, and turns a failure into a {@link Fault} that names the IAM action. */
    public static <T> T call(String action, Supplier<T> call) {
        try {
            return call.get();
        } catch (AwsServiceException refusal) {
            String code = code(refusal);
            String detail = code.isEmpty()
                    ? refusal.getMessage()
                    : code + ": " + refusal.awsErrorDetails().errorMessage();
            throw Fault.ofStatus(status(refusal), action, detail);
        } catch (SdkException | UncheckedIOException failure) {
            String message = String.valueOf(failure.getMessage());
            if (message.startsWith("Unable to load")) {
                throw new Fault(
                        Fault.Cause.PERMISSION,
                        message.contains("region from")
                                ? "no AWS region is set; set AWS_REGION"
                                : "no AWS credentials were found; set AWS_PROFILE, or sign in");
            }
            throw Fault.ofStatus(0, action, message);
        }
    }

    /** Cuts a list into pieces that a call may carry. */
    public static <T> List<List<T>> inBatches(List<T> items, int size) {
        return IntStream.iterate(0, from -> from < items.size(), from -> from + size)
                .mapToObj(from -> items.subList(from, Math.min(items.size(), from + size)))
                .toList();
    }

    public static String code(AwsServiceException refusal) {
        return refusal.awsErrorDetails() == null
                ? ""
                : requireNonNullElse(refusal.awsErrorDetails().errorCode(), "");
    }

    /** The JSON protocols answer 400 to throttling and to denial alike. */
    private static int status(AwsServiceException refusal) {
        if (refusal.isThrottlingException()) {
            return 429;
        }
        if (code(refusal).matches("AccessDenied.*|UnrecognizedClient.*|ExpiredToken.*|InvalidSignature.*")) {
            return 403;
        }
        return code(refusal).startsWith("InternalServer") ? 500 : refusal.statusCode();
    }
}
