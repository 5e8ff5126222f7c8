package io.bellows.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import io.bellows.testing.BareYarn;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.emr.EmrClient;

/**
 * The yardstick for cold starts: the calls of one scale-out, through the same clients, with no policy, JSON or
 * decision.
 */
public final class BareLambda implements RequestStreamHandler {
    private final Aws aws = new Aws(new Settings(System.getenv()));

    private final BareYarn yarn = new BareYarn();

    @Override
    public void handleRequest(InputStream input, OutputStream output, Context context) throws IOException {
        String id = new String(input.readAllBytes(), UTF_8).replaceFirst(".*(j-\\d+).*", "$1");
        EmrClient emr = aws.emr.getValue();
        Store store = new DynamoDbStore(aws, "state");
        Instant now = Instant.now();
        emr.describeCluster(request -> request.clusterId(id));
        store.read(id);
        new S3Policies(aws, new Settings.Location("bucket", "policies/")).read("test.yaml");
        store.read("index/all");
        emr.listInstanceGroups(request -> request.clusterId(id));
        store.read("jobs/" + id);
        store.read("jobs/" + id);
        store.write("jobs/" + id, "{}", Optional.empty(), now);
        aws.cloudWatch
                .getValue()
                .getMetricData(request -> request.startTime(now.minusSeconds(1200))
                        .endTime(now)
                        .metricDataQueries(
                                query(id, "YARNMemoryAvailablePercentage"),
                                query(id, "ContainerPending"),
                                query(id, "ContainerAllocated"),
                                query(id, "MRActiveNodes"),
                                query(id, "MRUnhealthyNodes"),
                                query(id, "MRLostNodes")));
        yarn.answers(id);
        emr.getManagedScalingPolicy(request -> request.clusterId(id));
        Optional<String> revision = store.write(id, "{}", Optional.empty(), now);
        store.read("index/all");
        emr.modifyInstanceGroups(request -> request.clusterId(id)
                .instanceGroups(group -> group.instanceGroupId("ig-TASK").instanceCount(4)));
        store.write(id, "{}", revision, now);
        store.read("history/" + id);
        store.write("history/" + id, "{}", Optional.empty(), now);
        store.read("index/roster");
    }

    private static MetricDataQuery query(String id, String name) {
        return MetricDataQuery.builder()
                .id("m" + name)
                .metricStat(stat -> stat.period(300)
                        .stat("Average")
                        .metric(metric -> metric.namespace("AWS/ElasticMapReduce")
                                .metricName(name)
                                .dimensions(
                                        dimension -> dimension.name("JobFlowId").value(id))))
                .build();
    }
}
