package io.bellows.assess.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.failsafe.RateLimiter;
import io.bellows.assess.billing.Run;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Usage;
import io.bellows.aws.Aws;
import io.bellows.aws.CloudWatchMetrics;
import io.bellows.aws.EmrClusters;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.cloud.Property;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.engine.Pool;
import io.bellows.engine.metrics.Query;
import io.bellows.policy.Market;
import io.bellows.policy.Metric;
import io.bellows.policy.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.services.emr.model.Instance;
import software.amazon.awssdk.services.emr.model.InstanceTimeline;
import software.amazon.awssdk.services.emr.model.MarketType;

/** EMR's record of clusters and instances, and CloudWatch's of their load. */
public final class EmrHistory implements CloudHistory {
    /** EMR forgets an instance after this long, and lists at most this many that have ended. */
    private static final Duration INSTANCES_KEPT = Duration.ofDays(30);

    private static final int MOST_INSTANCES = 2000;
    private static final int ATTEMPTS = 6;

    private final Aws aws;

    private final EmrClusters clusters;
    private final AwsPrices prices;
    private final Map<ClusterRef, String> zones = new HashMap<>();
    private final Instant from;
    private final Instant to;

    /** Keeps each kind of call to half of the smallest of EMR's quotas, which a running deployment shares. */
    private static final class Pace implements ExecutionInterceptor {
        private final Map<String, RateLimiter<Object>> limits = new ConcurrentHashMap<>();

        private static RateLimiter<Object> limiter(String operation) {
            Duration period = Duration.ofSeconds(operation.matches("Describe.*|.*Groups|.*Fleets") ? 20 : 40);
            return RateLimiter.burstyBuilder(operation.contains("Fleets") ? 5 : 10, period)
                    .build();
        }

        @Override
        public void beforeExecution(Context.BeforeExecution call, ExecutionAttributes attributes) {
            String operation = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
            try {
                limits.computeIfAbsent(operation, Pace::limiter).acquirePermit();
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public EmrHistory(Settings settings, Instant from, Instant to) {
        this.aws = new Aws(settings, ATTEMPTS, new Pace());
        this.clusters = new EmrClusters(aws);
        this.prices = new AwsPrices(aws, from, to);
        this.from = from;
        this.to = to;
    }

    /** Only a cluster's description has its tags, and those calls are rationed. So they are made only if names do not settle it. */
    @Override
    public List<Run> runs(List<String> wanted) {
        List<Run> byName = clusters.everyCluster().stream()
                .filter(cluster -> cluster.status().timeline() == null
                        || requireNonNullElse(cluster.status().timeline().endDateTime(), to)
                                .isAfter(from))
                .sorted(Comparator.comparing(EmrClusters::created))
                .map(cluster -> new Run(
                        ClusterRef.parse("emr:" + cluster.id()),
                        String.valueOf(cluster.name()),
                        Description.jobOf(String.valueOf(cluster.name()))))
                .toList();
        boolean settled = !wanted.isEmpty()
                && wanted.stream()
                        .allMatch(name -> byName.stream()
                                .filter(run ->
                                        run.name().equals(name) || run.job().equals(name))
                                .reduce((older, newer) -> newer)
                                .filter(run -> jobTag(run).isEmpty())
                                .isPresent());
        return settled
                ? byName
                : byName.stream()
                        .map(run -> new Run(run.ref(), run.name(), jobTag(run).orElse(run.job())))
                        .toList();
    }

    private Optional<String> jobTag(Run run) {
        return clusters.endedOrNot(run.ref())
                .filter(cluster -> cluster.tags().containsKey(Description.JOB_TAG))
                .map(Description::job);
    }

    @Override
    public Usage usage(Group group) {
        Set<String> notes = new LinkedHashSet<>();
        List<Usage.Life> lives = new ArrayList<>();
        for (ClusterRef ref : group.refs()) {
            LoadHistory readings = readings(ref);
            // A cluster that failed to start may have no pools to describe.
            lives.add(
                    readings.isEmpty() && group.refs().size() > 1
                            ? new Usage.Life(ref.name(), true, readings, clusters.endedOrNot(ref), List.of())
                            : life(ref, readings, notes));
        }
        return new Usage(group.name(), Cloud.EMR, lives, List.copyOf(notes));
    }

    private Usage.Life life(ClusterRef ref, LoadHistory readings, Set<String> notes) {
        Description shape =
                clusters.asItWas(ref).orElseThrow(() -> new Fault(Fault.Cause.REJECTED, ref + " does not exist"));
        zones.compute(ref, (key, old) -> shape.properties().get(Property.ZONE));
        return new Usage.Life(
                ref.name(),
                String.valueOf(shape.cluster().detail()).contains("TERMINAT"),
                readings,
                Optional.of(shape),
                machines(shape, notes));
    }

    private LoadHistory readings(ClusterRef ref) {
        List<Query> queries = LoadHistory.OF_EMR.stream()
                .map(name -> new Query(Metric.own(name), Duration.ofMinutes(5), Duration.between(from, to)))
                .toList();
        MetricSource.Wish wish = new MetricSource.Wish(Description.unknown(ref), queries);
        LoadHistory readings = new LoadHistory();
        new CloudWatchMetrics(aws).read(List.of(wish), to).get(0).forEach((name, points) -> {
            // A series that has no points is absent. An empty one is one that CloudWatch cut short.
            if (points.isEmpty()) {
                throw new Fault(
                        Fault.Cause.UNAVAILABLE, "CloudWatch gave only a part of " + name + "; try fewer --days");
            }
            points.forEach(point -> readings.put(name, requireNonNull(point.time()), point.value()));
        });
        return readings;
    }

    private List<Usage.Machine> machines(Description cluster, Set<String> notes) {
        String instead = ", so the cost paid is estimated from the count of nodes.";
        List<Instance> instances;
        try {
            instances = aws.onEmr(
                    "ListInstances",
                    emr -> emr.listInstancesPaginator(request -> request.clusterId(cluster.id())).instances().stream()
                            .toList());
        } catch (Fault fault) {
            notes.add(fault.getMessage() + instead);
            return List.of();
        }
        if (instances.size() >= MOST_INSTANCES || from.isBefore(to.minus(INSTANCES_KEPT))) {
            notes.add("EMR no longer lists every instance of that time" + instead);
            return List.of();
        }
        Map<String, Role> roles =
                cluster.pools().stream().collect(Collectors.toMap(Pool::group, Pool::role, (one, other) -> one));
        List<Usage.Machine> machines = new ArrayList<>();
        for (Instance instance : instances) {
            Role role = roles.getOrDefault(
                    instance.instanceFleetId() == null ? instance.instanceGroupId() : instance.instanceFleetId(),
                    Role.TASK);
            InstanceTimeline life =
                    instance.status() == null ? null : instance.status().timeline();
            if (role != Role.MASTER && life != null && life.creationDateTime() != null) {
                Usage.Kind kind = new Usage.Kind(
                        instance.instanceType(), instance.market() == MarketType.SPOT ? Market.SPOT : Market.ON_DEMAND);
                machines.add(new Usage.Machine(
                        kind, role, life.creationDateTime(), requireNonNullElse(life.endDateTime(), to)));
            }
        }
        return machines;
    }

    @Override
    public Optional<Price> price(Usage.Kind kind, ClusterRef where) {
        return prices.of(kind, Optional.ofNullable(zones.get(where)));
    }
}
