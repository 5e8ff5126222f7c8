package io.bellows.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Catalogue;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.Jobs;
import io.bellows.core.store.Store;
import io.bellows.engine.Memory;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.memory.PastNeeds;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.model.SteppedClock;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.MemoryStore;
import io.bellows.testing.TrinoWorkers;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * One seed's history: a storm of faults over the real reconciler, then calm, in which the cluster must come to rest. In
 * every third history capacity is scarce too: spot nodes vanish, EMR has an on-demand pool to fall back on, and
 * Dataproc's updates fail.
 */
public final class World {
    static final int MIN = 2;
    static final int MAX = 12;
    static final int MAX_ON_DEMAND = 6;
    static final int OVERRIDE_UP_TO = 15;
    static final int SKEW_SECONDS = 20;
    static final Duration COOLDOWN = Duration.ofMinutes(12);

    /** Two clocks may be skewed in opposite directions, and a slow pass dates what it sees by the time that it began. */
    static final long SLACK_SECONDS = 2 * SKEW_SECONDS + 2 + FaultyPass.FUNCTION_TIMEOUT.toSeconds();

    private static final Instant START = Instant.parse("2026-03-02T09:00:00Z");
    private static final int STORM_STEPS = 24;
    private static final int CALM_STEPS = 60;
    private static final String POLICY = """
            min: %d
            max: %d
            maxOnDemand: %d
            overrideUpTo: %d
            orderTimeout: 10m
            pools: [{market: spot}, {market: on-demand}%s]
            %s
            readTrino: %s
            %s""";
    private static final String RULES = """
            rules: [{when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: 3, cooldown: 12m},
                    {when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 4, cooldown: 12m}]""";
    private static final Map<String, Catalogue> CATALOGUES = new ConcurrentHashMap<>();

    final Random random;
    final Bug bug;
    final SteppedClock clock = new SteppedClock(START);
    final ModelCloud cloud = new ModelCloud(clock);
    final Store store = new MemoryStore();
    final Invariants invariants = new Invariants(this);
    final Interleaver interleaver;
    final ClusterModel model;
    final TrinoWorkers trino;
    final ClusterRef ref;
    final Catalogue policies;
    private final Set<Kind> kinds;
    private final boolean scarce;

    /** Reading the history takes much of a run's time and decides nothing, so only every tenth run keeps it. */
    final boolean keepsHistory;

    boolean stormy = true;

    /** Whether the cluster's own services have stopped answering. */
    boolean dark;

    /** Outages within the storm, which last for several steps. */
    boolean yarnDown;

    boolean proxyDown;
    private boolean forgotten;

    int crashes;

    /** What a run went through, to show that it was a test. */
    public record Tally(long resizes, long reroutes, long crashes, Set<Reason> reasons, Set<Kind> kinds) {}

    private World(long seed, Bug bug) {
        this.bug = bug;
        random = new Random(new SplittableRandom(seed).nextLong());
        interleaver = new Interleaver(random);
        boolean emr = random.nextBoolean();
        kinds = Kind.draw(random, emr);
        kinds.addAll(bug.needs);
        scarce = seed % 3 == 2;
        keepsHistory = seed % 10 == 0;
        int size = random.nextInt(MAX + 3);
        model = has(Kind.FLEET)
                ? new ClusterModel("j-A", Profile.EMR, clock.instant())
                        .withPool("if-CORE/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                        .withPool("if-TASK/spot", Role.TASK, Market.SPOT, size, 1)
                : ClusterModel.standard(emr ? "j-A" : "a", emr ? Profile.EMR : Profile.DATAPROC, clock.instant(), size);
        if (has(Kind.FLEET) || (scarce && emr)) {
            model.withPool(has(Kind.FLEET) ? "if-TASK/on-demand" : "ig-BACKUP", Role.TASK, Market.ON_DEMAND, 0, 1);
        }
        ref = cloud.add(model.withTag(Description.POLICY_TAG, "p"));
        trino = new TrinoWorkers(model, clock);
        trino.old = random.nextInt(3) == 0;
        boolean byDemand = random.nextInt(3) == 0 || has(Kind.TRINO) || has(Kind.SPARK) || has(Kind.FORECAST);
        policies = CATALOGUES.computeIfAbsent(
                POLICY.formatted(
                        MIN,
                        MAX,
                        MAX_ON_DEMAND,
                        OVERRIDE_UP_TO,
                        has(Kind.CORE) ? ", {role: core}" : "",
                        random.nextBoolean() ? "" : "readYarn: " + has(Kind.YARN) + "\nreadSpark: " + has(Kind.SPARK),
                        has(Kind.TRINO),
                        byDemand ? "demand: balanced\nforecast: " + has(Kind.FORECAST) : RULES),
                policy -> new Catalogue(Optional.of(name -> Optional.of(policy.getBytes(UTF_8)))));
        if (has(Kind.FORECAST)) {
            storeAnEarlierRun();
        }
    }

    /** On each of two days, that run had work for twenty minutes. Its size may lie beyond the maximum. */
    private void storeAnEarlierRun() {
        int from = random.nextInt(10, 60);
        String need = String.valueOf((char) ('a' + random.nextInt(4, 26)));
        String day = "a".repeat(24 * 60 - from - 20) + need.repeat(20) + "a".repeat(from);
        Experience experience =
                Experience.NONE.withPastNeeds(new PastNeeds(PastNeeds.minuteOf(START) - 1, day.repeat(2)));
        ClusterRecords records = new ClusterRecords(Optional.of(store), Mode.LIVE, invariants::failure);
        Jobs.Run own = Jobs.Run.of(cloud.describe(ref).orElseThrow());
        records.jobs.add(new Jobs.Run(ref, "earlier", own.name(), own.job(), own.instanceTypes()), START);
        records.states.update(
                "earlier", state -> state.withMemory(Memory.empty().withExperience(experience)), START);
    }

    public static Tally run(long seed) {
        return run(seed, Bug.NONE);
    }

    static Tally run(long seed, Bug bug) {
        World world = new World(seed, bug);
        try {
            world.storm();
            world.calm();
        } catch (AssertionError broken) {
            throw new AssertionError(
                    "seed " + seed + " " + world.kinds + " at " + world.clock.instant() + ": " + broken.getMessage()
                            + "\n" + world.invariants.trail(),
                    broken);
        }
        return new Tally(
                world.invariants.resizes,
                world.invariants.reroutes,
                world.crashes,
                world.invariants.reasons,
                world.kinds);
    }

    boolean has(Kind kind) {
        return kinds.contains(kind);
    }

    boolean happens(double chance) {
        return stormy && random.nextDouble() < chance;
    }

    private void storm() {
        Mode deployment = random.nextInt(12) == 0 ? Mode.SHADOW : Mode.LIVE;
        for (int step = 0; step < STORM_STEPS; step++) {
            advance(Duration.ofSeconds(random.nextInt(20, 400)));
            changeLoad();
            if (random.nextInt(6) == 0) {
                model.reporting(random.nextInt(3) > 0);
            }
            yarnDown = has(Kind.SPARK) && happens(yarnDown ? 0.7 : 0.05);
            proxyDown = has(Kind.SPARK) && happens(proxyDown ? 0.9 : 0.1);
            if (scarce) {
                disturbSupply();
            }
            if (has(Kind.TRINO)) {
                disturbWorkers();
            }

            resizeFromOutside(0.03);
            // An event only says "look". A dropped one is no pass, a duplicate is two, and a late one is a later
            // step's.
            int passes = List.of(0, 1, 1, 1, 1, 2, 3).get(random.nextInt(7));
            interleaver.run(Stream.<Runnable>generate(
                            () -> new FaultyPass(this, random.nextInt(12) == 0 ? Mode.DRY_RUN : deployment))
                    .limit(passes)
                    .toList());
        }
    }

    private void changeLoad() {
        if (happens(has(Kind.TRINO) ? 0.03 : 0.17)) {
            model.load(random.nextInt(1, 80), Duration.ofMinutes(random.nextInt(2, 15)));
        }
        if (has(Kind.SPARK) && happens(0.12)) {
            List<SparkApp.Stage> stages = List.of(
                    SparkApp.Stage.around(List.of(), random.nextInt(8, 90), 120),
                    SparkApp.Stage.around(List.of(), 2, random.nextInt(60, 4800)),
                    SparkApp.Stage.around(List.of(0, 1), 16, 20));
            model.submit(new SparkApp(
                    "join",
                    List.of(new SparkApp.Query(
                            clock.instant().getEpochSecond() - START.getEpochSecond() + 1, -1, 0, stages))));
        }
        if (has(Kind.TRINO) && happens(0.25)) {
            trino.busy = random.nextBoolean() ? 0 : random.nextInt(MAX);
            trino.drainTime = Duration.ofMinutes(random.nextInt(1, 12));
        }
    }

    /** A worker crashes, a firewall hides one or stops doing so, or one is left drained by a release that the state knows nothing of. */
    private void disturbWorkers() {
        List<Worker> workers = spot().joined();
        String id = workers.isEmpty()
                ? "none"
                : workers.get(random.nextInt(workers.size())).id();
        switch (random.nextInt(16)) {
            case 0 -> invariants.note("crash " + id, trino.dead.add(id));
            case 1, 2 -> invariants.note("hide " + id, trino.hidden.add(id));
            case 3, 4 -> trino.hidden.clear();
            case 5 -> forgotten |= invariants.note("forget " + id, trino.put(id, "DRAINING"));
            default -> {}
        }
    }

    private void disturbSupply() {
        if (random.nextInt(5) == 0) {
            spot().supply(random.nextInt(3) == 0 ? Integer.MAX_VALUE : random.nextInt(4));
        }
        if (random.nextInt(10) == 0 && model.updates().fail("the zone has no capacity")) {
            invariants.disturbed();
        }
    }

    private void calm() {
        stormy = false;
        yarnDown = false;
        proxyDown = false;
        spot().supply(Integer.MAX_VALUE);
        forgotten |= !trino.hidden.isEmpty() || !trino.dead.isEmpty();
        trino.hidden.clear();
        trino.dead.clear();
        // A paused Bellows takes back only the drains that it knows of.
        if (has(Kind.TRINO) && !forgotten && random.nextBoolean()) {
            pause();
        }
        if (random.nextInt(4) == 0) {
            blackOut();
        }
        model.reporting(true);
        trino.busy = 0;
        for (int step = 0; step < CALM_STEPS; step++) {
            passFor(8);
            // A worker of an old Trino that has shut down stays so until a person restarts it.
            Set<Trouble> left = trino.in(TrinoLoad.State.STOPPED).stream().anyMatch(this::staying)
                    ? Set.of(Trouble.SICK_NODES)
                    : Set.of();
            if (atRest()
                    && state().at("/watch/episodes")
                            .propertyStream()
                            .allMatch(open -> left.stream()
                                    .anyMatch(trouble -> trouble.code().equals(open.getKey())))) {
                requireNoneDrained();
                Invariants.require(
                        left.containsAll(invariants.announced),
                        "the end of " + invariants.announced + " was not announced");
                return;
            }
        }
        requireNoneDrained();
        Invariants.require(false, "the cluster did not converge: " + state().path("last"));
    }

    private boolean atRest() {
        return model.finished()
                && managed().stream().mapToInt(WorkerPool::requested).sum() == MIN
                && managed().stream().noneMatch(WorkerPool::resizing)
                && !state().path("memory").has("intent");
    }

    /** A rule on YARN's own readings needs them less than its five minutes apart. */
    private void passFor(int minutes) {
        int gap = has(Kind.YARN) ? 4 : 8;
        for (int minute = 0; minute < minutes; minute += gap) {
            advance(Duration.ofMinutes(gap));
            new FaultyPass(this, Mode.LIVE).run();
        }
    }

    private void pause() {
        model.withTag(Description.MODE_TAG, "paused");
        passFor(24);
        requireNoneDrained();
        model.withTag(Description.MODE_TAG, "live");
    }

    /** A machine that the cloud is removing may stay drained. */
    private void requireNoneDrained() {
        List<String> drained = trino.in(TrinoLoad.State.DRAINING, TrinoLoad.State.DRAINED);
        Invariants.require(
                drained.stream().noneMatch(this::staying), "the Trino workers " + drained + " were left drained");
    }

    /** The nodes with output that a running Spark query will read, each with its application. */
    Map<Worker, String> neededNodes() {
        Map<Worker, String> needed = new LinkedHashMap<>();
        model.spark(Duration.ZERO)
                .forEach(app -> app.stages()
                        .forEach(stage ->
                                stage.outputs().keySet().forEach(worker -> needed.putIfAbsent(worker, app.id()))));
        return needed;
    }

    boolean staying(String id) {
        return managed().stream()
                .flatMap(pool -> pool.joined().stream())
                .anyMatch(worker -> worker.id().equals(id) && !worker.draining());
    }

    private void blackOut() {
        model.reporting(false);
        dark = true;
        passFor(40);
        Invariants.require(invariants.announced.contains(Trouble.BLIND), "a lasting blindness was not announced");
        dark = false;
    }

    void advance(Duration time) {
        clock.advance(time);
        model.advanceTo(clock.instant());
    }

    void resizeFromOutside(double chance) {
        if (random.nextDouble() < chance) {
            Clusters.Order order = new Clusters.Order(
                    "outside-" + random.nextLong(),
                    false,
                    Map.of(spot().id(), random.nextInt(MAX + 4)),
                    Duration.ofHours(1),
                    Map.of(),
                    null);
            cloud.resize(cloud.describe(ref).orElseThrow(), order);
            invariants.disturbed();
            invariants.note("someone else sets " + order.targets(), true);
        }
    }

    List<WorkerPool> managed() {
        return model.pools().subList(has(Kind.CORE) ? 0 : 1, model.pools().size());
    }

    private WorkerPool spot() {
        return model.pools().get(1);
    }

    /** The cluster's state, as it is stored. */
    JsonNode state() {
        return Json.parse(store.read(model.id()).map(Store.Stored::document).orElse("{}"))
                .path("content");
    }
}
