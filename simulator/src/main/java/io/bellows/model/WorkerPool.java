package io.bellows.model;

import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.policy.Market;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Like machines, and the size that was asked of them. Sizes are in units; one machine counts for {@code weight}. */
public final class WorkerPool {
    private static final long SHUTDOWN_MILLIS = 60_000;

    final int memoryMb;
    final int vcores;
    final List<Worker> workers = new ArrayList<>();

    private final ClusterModel cluster;
    private final String id;
    private final Role role;
    private final Market market;
    private final int weight;

    private int requested;
    private int supply = Integer.MAX_VALUE;
    private long billedMillis;
    /** Where real machines stand behind the model's, whether each has come up, and whether a draining one may go. */
    private Predicate<Worker> hasBooted = worker -> true;

    private Predicate<Worker> hasDrained = worker -> true;
    private long changedAt = Long.MIN_VALUE;

    WorkerPool(ClusterModel cluster, String id, Role role, Market market, int size, int weight) {
        this.cluster = cluster;
        this.id = id;
        this.role = role;
        this.market = market;
        this.weight = weight;
        memoryMb = cluster.profile().nodeMemoryMb() * weight;
        vcores = cluster.profile().nodeVcores() * weight;
        requested = size;
        fill();
        workers.forEach(worker -> enter(worker, Worker.Phase.ACTIVE));
        changedAt = Long.MIN_VALUE;
    }

    public String id() {
        return id;
    }

    /** The id of its instance group, or of the fleet of which it is one market. */
    public String group() {
        return id.replaceFirst("/.*", "");
    }

    public boolean inFleet() {
        return id.contains("/");
    }

    public Role role() {
        return role;
    }

    public Market market() {
        return market;
    }

    public int weight() {
        return weight;
    }

    public int requested() {
        return requested;
    }

    public int running() {
        return (count(Worker.Phase.ACTIVE) + count(Worker.Phase.DRAINING)) * weight;
    }

    public List<Worker> joined() {
        return workers.stream().filter(Worker::joined).toList();
    }

    /** Everything that is being paid for, booting nodes too. */
    public int nodes() {
        return workers.size();
    }

    public boolean resizing() {
        return staying() < requested || count(Worker.Phase.ACTIVE) < workers.size();
    }

    /** Whether a node has booted, begun to drain or left in this much time. */
    public boolean changedWithin(Duration time) {
        return changedAt > cluster.agenda.now() - time.toMillis();
    }

    /**
     * Sets the target. Growth takes draining nodes back first; a shrink drops booting nodes, then the named ones, then
     * the least busy.
     */
    public void resize(int target, Duration drainTimeout, Decision.NodeChoice choice) {
        requested = target;
        Comparator<Worker> leavingFirst = Comparator.<Worker, Boolean>comparing(
                        worker -> worker.phase != Worker.Phase.BOOTING)
                .thenComparing(
                        worker -> !choice.remove().isEmpty() && !choice.remove().contains(worker.id()))
                .thenComparing(worker ->
                        !choice.protect().isEmpty() && choice.protect().contains(worker.id()))
                .thenComparingInt(Worker::usedMemoryMb)
                .thenComparingInt(worker -> worker.phase == Worker.Phase.BOOTING ? -worker.number : worker.number);
        int surplus = Math.max(0, (staying() - target) / weight);
        workers.stream()
                .filter(worker -> !worker.draining())
                .sorted(leavingFirst)
                .limit(surplus)
                .toList()
                .forEach(worker -> drain(worker, drainTimeout));
        workers.stream()
                .filter(Worker::draining)
                .sorted(leavingFirst.reversed())
                .toList()
                .forEach(worker -> {
                    if (staying() < target) {
                        enter(worker, Worker.Phase.ACTIVE);
                    }
                });
        fill();
        cluster.scheduler.dispatch();
    }

    /** For a scaler that drains for as long as it takes. False if that is the size already. */
    public boolean resizeTo(int target) {
        boolean changes = target != requested;
        if (changes) {
            resize(target, Policy.LONGEST_DRAIN);
        }
        return changes;
    }

    public void resize(int target, Duration drainTimeout) {
        resize(target, drainTimeout, Decision.NodeChoice.NONE);
    }

    /**
     * Makes the pool follow real machines: a node joins, or leaves after its drain, only when its machine does. Call it again
     * whenever the answers may have changed.
     *
     * @return every machine that should exist now
     */
    public List<Worker> follow(Predicate<Worker> booted, Predicate<Worker> drained) {
        hasBooted = booted;
        hasDrained = drained;
        List.copyOf(workers).forEach(this::joinIfBooted);
        List.copyOf(workers).forEach(this::leaveIfDrained);
        return List.copyOf(workers);
    }

    /** How many machines the market will hold for this pool. Lowering it interrupts those above it. */
    public void supply(int machines) {
        supply = machines;
        while (workers.size() > supply) {
            remove(workers.get(workers.size() - 1));
        }
        fill();
        cluster.scheduler.dispatch();
    }

    private int staying() {
        return (workers.size() - count(Worker.Phase.DRAINING)) * weight;
    }

    private int count(Worker.Phase phase) {
        int count = 0;
        for (Worker worker : workers) {
            count += worker.phase == phase ? 1 : 0;
        }
        return count;
    }

    private void fill() {
        for (int units = staying(); units < requested && workers.size() < supply; units += weight) {
            Worker worker = new Worker(cluster.nextWorkerNumber(), this, cluster.agenda.now());
            workers.add(worker);
            cluster.agenda.in(cluster.profile().boot().toMillis(), () -> joinIfBooted(worker));
        }
    }

    private void joinIfBooted(Worker worker) {
        if (worker.phase == Worker.Phase.BOOTING && hasBooted.test(worker)) {
            enter(worker, Worker.Phase.ACTIVE);
        }
    }

    private void drain(Worker worker, Duration timeout) {
        if (worker.phase == Worker.Phase.BOOTING) {
            remove(worker);
            return;
        }
        enter(worker, Worker.Phase.DRAINING);
        int drain = ++worker.drains;
        leaveIfDrained(worker);
        if (worker.draining()) {
            cluster.agenda.in(timeout.toMillis(), () -> {
                if (worker.draining() && worker.drains == drain) {
                    remove(worker);
                }
            });
        }
    }

    /**
     * A node waits for its containers, and on some platforms also for the applications that ran on it.
     */
    void leaveIfDrained(Worker worker) {
        if (worker.draining()
                && worker.tasks.isEmpty()
                && hasDrained.test(worker)
                && (cluster.profile().drainWaitsFor() == Cluster.DrainWaitsFor.CONTAINERS
                        || worker.visitors.isEmpty())) {
            remove(worker);
        }
    }

    private void remove(Worker worker) {
        enter(worker, Worker.Phase.GONE);
        workers.remove(worker);
        cluster.scheduler.evict(worker);
        billedMillis += cluster.agenda.now() - worker.orderedAt + SHUTDOWN_MILLIS;
    }

    private void enter(Worker worker, Worker.Phase phase) {
        worker.phase = phase;
        changedAt = cluster.agenda.now();
        cluster.scheduler.offer(worker);
    }

    double nodeSeconds() {
        return (billedMillis
                        + workers.stream()
                                .mapToLong(worker -> cluster.agenda.now() - worker.orderedAt)
                                .sum())
                / 1000.0;
    }
}
