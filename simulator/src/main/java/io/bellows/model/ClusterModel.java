package io.bellows.model;

import io.bellows.engine.Cloud;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One cluster. Nothing happens in it until it is advanced. */
public final class ClusterModel {
    private static final Duration METRIC_RETENTION = Duration.ofHours(3);

    /** The cluster's figures at one moment, under EMR's names. */
    public record Sample(Instant time, Map<String, Double> figures) {}

    final Agenda agenda = new Agenda();
    final Scheduler scheduler = new Scheduler(agenda, this::finished);
    final List<Finished> queries = new ArrayList<>();

    private final String id;
    private final Profile profile;
    private final Instant start;
    private final List<WorkerPool> pools = new ArrayList<>();
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Map<String, String> tags = new TreeMap<>();
    private final Map<String, Double> published = new TreeMap<>(Map.of(Metrics.HDFS_UTILIZATION, 10.0));
    private final Updates updates = new Updates(this);
    private final Map<String, FleetResizes> fleets = new HashMap<>();
    private final List<Finished> jobs = new ArrayList<>();
    private int workers;
    private int submitted;
    private int sparkApplications;

    /** The node-seconds that Spark tasks have run, those that were lost or repeated too. */
    double workDone;

    double executorSeconds;

    private boolean reporting = true;

    public ClusterModel(String id, Profile profile, Instant start) {
        this.id = id;
        this.profile = profile;
        this.start = start;
        agenda.in(0, this::sample);
    }

    /** Two core nodes and one task pool, under the ids that the cloud would give them. */
    public static ClusterModel standard(String id, Profile profile, Instant start, int taskNodes) {
        boolean emr = profile.cloud() == Cloud.EMR;
        return new ClusterModel(id, profile, start)
                .withPool(emr ? "ig-CORE" : "primary", Role.CORE, Market.ON_DEMAND, 2, 1)
                .withPool(emr ? "ig-TASK" : "secondary", Role.TASK, Market.SPOT, taskNodes, 1);
    }

    public ClusterModel withPool(String poolId, Role role, Market market, int size, int weight) {
        pools.add(new WorkerPool(this, poolId, role, market, size, weight));
        return this;
    }

    public ClusterModel withTag(String key, String value) {
        tags.put(key, value);
        return this;
    }

    public String id() {
        return id;
    }

    public Instant start() {
        return start;
    }

    public Profile profile() {
        return profile;
    }

    public Map<String, String> tags() {
        return Collections.unmodifiableMap(tags);
    }

    public List<WorkerPool> pools() {
        return Collections.unmodifiableList(pools);
    }

    /** The machines that YARN has. */
    public Stream<Worker> joined() {
        return pools.stream().flatMap(pool -> pool.joined().stream());
    }

    /** Everything that is being paid for, booting nodes too. */
    public int nodes() {
        return pools.stream().mapToInt(WorkerPool::nodes).sum();
    }

    public WorkerPool pool(String poolId) {
        return pools.stream()
                .filter(pool -> pool.id().equals(poolId))
                .findFirst()
                .orElseThrow();
    }

    public Updates updates() {
        return updates;
    }

    /** The resizes of the fleet that this pool is a market of. */
    public FleetResizes fleetOf(WorkerPool pool) {
        return fleets.computeIfAbsent(pool.group(), unused -> new FleetResizes(this));
    }

    private Instant now() {
        return start.plusMillis(agenda.now());
    }

    int nextWorkerNumber() {
        return ++workers;
    }

    public void submit(Job job) {
        submitted++;
        agenda.in(Math.round(job.submitSeconds() * 1000) - agenda.now(), () -> scheduler.arrive(job));
    }

    /** Submits jobs that are in order of arrival, each this much later than it says. Only the next one is held. */
    public void submitInOrder(List<Job> jobs, Duration later) {
        submitted += jobs.size();
        submitNext(jobs.iterator(), later);
    }

    private void submitNext(Iterator<Job> jobs, Duration later) {
        if (jobs.hasNext()) {
            Job job = jobs.next().later((double) later.toSeconds());
            agenda.first(Math.round(job.submitSeconds() * 1000), () -> {
                scheduler.arrive(job);
                submitNext(jobs, later);
            });
        }
    }

    public void submit(SparkApp app) {
        submitted += app.queries().size();
        int number = ++sparkApplications;
        agenda.in(Math.round(app.submitSeconds() * 1000) - agenda.now(), () -> new SparkDriver(this, app, number));
    }

    /** A job is delayed by as much as it took longer than one of its tasks. */
    private void finished(Job job) {
        double now = agenda.now() / 1000.0;
        jobs.add(new Finished(
                now, Math.max(0, now - job.submitSeconds() - job.taskSeconds()), job.nodeSeconds(profile)));
    }

    /** The jobs and queries that have ended. */
    public List<Finished> ended() {
        return Stream.concat(jobs.stream(), queries.stream()).toList();
    }

    public int endedCount() {
        return jobs.size() + queries.size();
    }

    /** The time that Spark tasks have run over the time that the ended queries needed, less one. */
    public double workRedone() {
        double needed = queries.stream().mapToDouble(Finished::nodeSeconds).sum();
        return needed == 0 ? 0 : Math.max(0, Math.rint(1e9 * (workDone / needed - 1)) / 1e9);
    }

    /** The Spark applications that are running, each with its queries that run or have ended within this long. */
    public List<SparkView> spark(Duration endedWithin) {
        return scheduler.live.stream()
                .flatMap(app -> app.driver instanceof SparkDriver driver
                        ? Stream.of(driver.view(start, endedWithin))
                        : Stream.empty())
                .toList();
    }

    /** Submits tasks of an eighth of a node, now. */
    public void load(int tasks, Duration each) {
        submit(new Job(
                agenda.now() / 1000.0,
                tasks,
                (double) each.toSeconds(),
                profile.nodeMemoryMb() / 8,
                Math.max(1, profile.nodeVcores() / 8)));
    }

    /** Adds a figure, such as a custom metric, to every later sample. */
    public void publish(String name, double value) {
        published.put(name, value);
    }

    /** While a cluster is not reporting, its metrics have a gap. */
    public void reporting(boolean on) {
        reporting = on;
    }

    public void advanceTo(Instant time) {
        agenda.runUntil(Duration.between(start, time).toMillis(), scheduler::dispatch);
    }

    private void sample() {
        // Behind everything else that happens at this instant, and after what that sets off.
        agenda.in(0, () -> {
            scheduler.dispatch();
            if (reporting) {
                samples.addLast(new Sample(now(), figures()));
            }
        });
        while (!samples.isEmpty()
                && samples.getFirst().time().plus(METRIC_RETENTION).isBefore(now())) {
            samples.removeFirst();
        }
        agenda.in(profile.metricInterval().toMillis(), this::sample);
    }

    /** The samples since a time that have reached the monitoring service, oldest first. */
    public List<Sample> visibleSince(Instant time) {
        Instant newest = now().minus(profile.metricDelay());
        Deque<Sample> visible = new ArrayDeque<>();
        for (Iterator<Sample> back = samples.descendingIterator(); back.hasNext(); ) {
            Sample sample = back.next();
            if (sample.time().isBefore(time)) {
                break;
            }
            if (!sample.time().isAfter(newest)) {
                visible.addFirst(sample);
            }
        }
        return List.copyOf(visible);
    }

    /** The present figures, under EMR's names. */
    public Map<String, Double> figures() {
        Map<String, Double> figures = new HashMap<>(published);
        Census.ofWorkers(pools, figures);
        Census.ofJobs(scheduler.live, figures);
        return Metrics.withDerived(figures);
    }

    /** The nodes that all running and waiting tasks would fill. */
    public double demandInNodes() {
        double nodes = 0;
        for (Scheduler.Application app : scheduler.live) {
            nodes += (app.waiting + app.running) * app.job.share(profile);
        }
        return nodes;
    }

    /** The nodes that the waiting containers would fill. */
    public double waitingNodes() {
        return scheduler.live.stream()
                .mapToDouble(app -> app.waiting * app.job.share(profile))
                .sum();
    }

    /** Those with output that an unfinished stage will read. No real scaler can know this so exactly. */
    public Set<Worker> nodesWithUnreadOutput() {
        return scheduler.live.stream()
                .flatMap(app -> app.driver instanceof SparkDriver driver
                        ? driver.nodesWithUnreadOutput()
                        : Stream.<Worker>empty())
                .collect(Collectors.toSet());
    }

    /** The jobs and the Spark applications, as YARN would list them. The node of a job's first task stands for its master's. */
    public List<YarnApplication> applications() {
        List<YarnApplication> all = new ArrayList<>();
        for (Scheduler.Application app : scheduler.live) {
            if (app.driver == null) {
                Instant began = start.plusMillis(Math.round(app.job.submitSeconds() * 1000));
                String master = app.visited.stream()
                        .filter(Worker::joined)
                        .findFirst()
                        .map(Worker::id)
                        .orElse(null);
                all.add(new YarnApplication(
                        "application_0_" + app.number,
                        "MAPREDUCE",
                        began,
                        app.running,
                        (long) app.running * app.job.taskMemoryMb(),
                        master,
                        null,
                        false));
            }
        }
        spark(Duration.ZERO).forEach(app -> all.add(app.inYarn()));
        return all;
    }

    public boolean finished() {
        return endedCount() == submitted;
    }

    /** Of the executors that have been released. */
    public double executorHours() {
        return executorSeconds / 3600;
    }

    public int tasksKilled() {
        return scheduler.killed;
    }

    public double billedNodeSeconds() {
        return pools.stream().mapToDouble(WorkerPool::nodeSeconds).sum();
    }
}
