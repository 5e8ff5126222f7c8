package io.bellows.core;

import static java.util.Objects.requireNonNull;

import io.bellows.aws.ScalingHandler;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Catalogue;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.emr.EmrClient;
import software.amazon.awssdk.services.emr.model.InstanceGroupConfig;
import software.amazon.awssdk.services.s3.S3Client;

/** The same contracts against moto, a stand-in that others wrote and that does not share our misreadings. */
@Tag("external")
class MotoTest implements StoreContract, PoliciesContract, ClustersContract {
    private final String url = requireNonNull(
            System.getenv("MOTO_URL"), "MOTO_URL must be the address of a moto server on loopback; .ci/run starts one");
    private final String name = "bellows-" + UUID.randomUUID();
    private final Deployment deployment = new ScalingHandler(
                    new Settings(Map.ofEntries(
                            Map.entry("AWS_ENDPOINT_URL", url),
                            Map.entry(Settings.STATE, "dynamodb://" + name),
                            Map.entry(Settings.POLICIES, "s3://" + name + "/prefix"))),
                    Clock.systemUTC(),
                    record -> {})
            .deployment();

    private <B extends AwsClientBuilder<B, C>, C> C client(B builder) {
        return builder.endpointOverride(URI.create(url))
                .region(Region.US_EAST_1)
                .credentialsProvider(() -> AwsBasicCredentials.create("test", "test"))
                .build();
    }

    @Override
    public Store store() {
        client(DynamoDbClient.builder())
                .createTable(table -> table.tableName(name)
                        .billingMode("PAY_PER_REQUEST")
                        .keySchema(key -> key.attributeName("id").keyType("HASH"))
                        .attributeDefinitions(id -> id.attributeName("id").attributeType("S")));
        return deployment.store().orElseThrow();
    }

    @Override
    public Catalogue storing(String fileName, String content) {
        S3Client s3 = client(S3Client.builder().forcePathStyle(true));
        s3.createBucket(bucket -> bucket.bucket(name));
        s3.putObject(object -> object.bucket(name).key("prefix/" + fileName), RequestBody.fromString(content));
        return deployment.policies();
    }

    @Override
    public Clusters clusters() {
        return deployment.clusters();
    }

    @Override
    public ClusterRef fullCluster() {
        List<InstanceGroupConfig> groups = Map.of("MASTER", 1, "CORE", 2, "TASK", 3).entrySet().stream()
                .map(group -> InstanceGroupConfig.builder()
                        .instanceRole(group.getKey())
                        .instanceCount(group.getValue())
                        .instanceType("m5.xlarge")
                        .build())
                .toList();
        return ClusterRef.parse("emr:"
                + client(EmrClient.builder())
                        .runJobFlow(flow -> flow.name(name)
                                .releaseLabel("emr-7.5.0")
                                .jobFlowRole("role")
                                .serviceRole("role")
                                .tags(tag -> tag.key(Description.POLICY_TAG).value("test"))
                                .instances(instances -> instances
                                        .keepJobFlowAliveWhenNoSteps(true)
                                        .instanceGroups(groups)))
                        .jobFlowId());
    }
}
