package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.http.Deadline;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.store.Repository;
import io.bellows.core.store.Store;
import io.bellows.engine.Cloud;
import io.bellows.engine.metrics.Query;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Metric;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.testing.Rig;
import io.bellows.testing.UnreliableNetwork.Mishap;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What every port must make of a reply that is cut short, empty, lost or endless, on every adapter. */
class BadRepliesContractTest {
    @AutoClose
    final Rig aws = new Rig(Cloud.EMR);

    @AutoClose
    final Rig google = new Rig(Cloud.DATAPROC);

    /** Each read that a port offers, made ready while the network still works. */
    private static Map<String, Callable<?>> reads(Rig rig, String id) {
        rig.network();
        ClusterRef ref = rig.cluster(id, 3, 50).ref();
        Deployment ports = rig.handler().deployment();
        Description cluster = ports.clusters().describe(ref).orElseThrow();
        Store store = ports.store().orElseThrow();
        store.write("key", "{\"a\": 100}", Optional.empty(), rig.clock.instant());
        List<Query> queries =
                List.of(new Query(Metric.own(Metrics.MEMORY_ALLOCATED), Duration.ofMinutes(5), Duration.ofHours(1)));
        Policy policy = PolicyReader.read("p", "{max: 9, readYarn: true}").orElseThrow();
        return Map.of(
                id + " list",
                () -> ports.clusters().list(),
                id + " describe",
                () -> ports.clusters().describe(ref),
                id + " inspect",
                () -> ports.clusters().inspect(cluster, Clusters.Interest.POOLS_ONLY),
                id + " metrics",
                () -> ports.metrics().read(List.of(new MetricSource.Wish(cluster, queries)), rig.clock.instant()),
                id + " state",
                () -> store.read("key"),
                id + " policy",
                () -> ports.policies().reading("test"),
                id + " yarn",
                () -> ports.workSources()
                        .get(0)
                        .read(
                                cluster,
                                Readings.NONE,
                                new WorkSource.Look(policy, false, Instant.EPOCH, Deadline.forCluster())));
    }

    /** The reads are made all at once, since an endless reply takes each of them its whole deadline. */
    @ParameterizedTest
    @EnumSource(names = {"CUT", "EMPTY", "LOST", "DRIP"})
    @Timeout(60)
    void aSpoiledReplyIsAFailedReadAndNeverAFact(Mishap mishap) {
        Map<String, Callable<?>> reads = new TreeMap<>(reads(aws, "j-A"));
        reads.putAll(reads(google, "a"));
        Stream.of(aws, google).forEach(rig -> rig.network().spoil("", mishap));
        ExecutorService threads = Executors.newCachedThreadPool();
        Map<String, Future<?>> results = new TreeMap<>();
        reads.forEach((name, read) -> results.put(name, threads.submit(read)));
        threads.shutdown();
        results.forEach((name, result) -> assertThatThrownBy(result::get, name)
                .as(name)
                .cause()
                .matches(failure -> failure instanceof IOException
                        || (failure instanceof Fault fault && fault.kind() == Fault.Cause.UNAVAILABLE)));
    }

    @ParameterizedTest
    @CsvSource({
        "j-A,ModifyInstanceGroups,elasticmapreduce:ModifyInstanceGroups,LOST",
        "j-A,ModifyInstanceGroups,elasticmapreduce:ModifyInstanceGroups,UNAVAILABLE",
        "a,updateMask,dataproc.clusters.update,LOST",
        "a,updateMask,dataproc.clusters.update,UNAVAILABLE"
    })
    void aResizeWhoseReplyIsLostAndWhoseRetriesAreThrottledIsUnknownAndKeepsItsCooldown(
            String id, String request, String action, Mishap mishap) {
        Rig rig = id.equals("a") ? google : aws;
        rig.policy(Rig.RULES.replace("add: 2", "add: 2, cooldown: 20m"));
        WorkerPool tasks = rig.cluster(id, 2, 999).model().pools().get(1);
        rig.network().spoil(request, mishap, 1, () -> rig.sandbox.fail(action, 429, "ThrottlingException"));
        assertThatThrownBy(() -> rig.alarm(id)).isInstanceOf(Fault.class);
        assertThat(rig.log.get(0).path("outcome").asText()).isEqualTo("unknown");
        rig.sandbox.mend();
        IntStream.range(0, 5).forEach(look -> rig.after(3).alarm(id));
        assertThat(tasks.requested()).isEqualTo(4);
        assertThat(rig.log.toString()).doesNotContain("Someone else");
    }

    @ParameterizedTest
    @CsvSource({
        "j-A,PutItem,dynamodb:PutItem,LOST",
        "a,/upload/,storage.objects.create,LOST",
        "a,/upload/,nothing,UNAVAILABLE"
    })
    void aWriteWhoseReplyIsLostIsReadBack(String id, String request, String throttled, Mishap mishap) {
        Rig rig = id.equals("a") ? google : aws;
        rig.network().spoil(request, mishap, 1, () -> rig.sandbox.fail(throttled, 429, "ThrottlingException"));
        Repository<JsonNode> documents =
                Repository.in(rig.handler().deployment().store(), "", JsonNode.class, Json.object());
        assertThat(documents.load("key").save(Json.object().put("a", 1), rig.clock.instant()))
                .isPresent();
    }
}
