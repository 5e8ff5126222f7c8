package io.bellows.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Catalogue;
import io.bellows.core.ClusterRef;
import io.bellows.core.Clusters;
import io.bellows.core.Description;
import io.bellows.core.Mode;
import io.bellows.core.Store;
import io.bellows.core.internal.json.Json;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Profile;
import io.bellows.model.SteppedClock;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.MemoryStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One seed's history: a storm of faults over the real reconciler, then calm, in which the cluster must come to rest. In
 * every third history capacity is scarce too: spot nodes vanish, EMR has an on-demand pool to fall back on, and
 * Dataproc's updates fail.
 */
public final class World {
    static final int MIN = 1;
    static final int MAX = 12;
    static final int MAX_ON_DEMAND = 6;
    static final int SKEW_SECONDS = 20;
    static final Duration COOLDOWN = Duration.ofMinutes(12);

    /** Two clocks may be skewed in opposite directions. */
    static final int SLACK_SECONDS = 2 * SKEW_SECONDS + 2;

    private static final int STORM_STEPS = 24;
    private static final int CALM_STEPS = 40;
    private static final List<Catalogue> POLICIES = Stream.of("demand: balanced", """
            rules: [{when: {metric: YARNMemoryAvailablePercentage, below: 15}, add: 3, cooldown: 12m},
                    {when: {metric: YARNMemoryAvailablePercentage, above: 75}, remove: 4, cooldown: 12m}]""")
            .map(sizing -> """
                    min: %d
                    max: %d
                    maxOnDemand: %d
                    orderTimeout: 10m
                    pools: [{market: spot}, {market: on-demand}]
                    %s""".formatted(MIN, MAX, MAX_ON_DEMAND, sizing).getBytes(UTF_8))
            .map(policy -> new Catalogue(Optional.of(name -> Optional.of(policy))))
            .toList();

    final Random random;
    final Bug bug;
    final SteppedClock clock = new SteppedClock(Instant.parse("2026-03-02T09:00:00Z"));
    final ModelCloud cloud = new ModelCloud(clock);
    final Store store = new MemoryStore();
    final Invariants invariants = new Invariants(this);
    final Interleaver interleaver;
    final ClusterModel model;
    final ClusterRef ref;
    final Catalogue policies;
    private final boolean scarce;
    boolean stormy = true;
    int crashes;

    /** What a run went through, to show that it was a test. */
    public record Tally(long resizes, long reroutes, long crashes) {}

    private World(long seed, Bug bug) {
        this.bug = bug;
        random = new Random(new SplittableRandom(seed).nextLong());
        interleaver = new Interleaver(random);
        boolean emr = random.nextBoolean();
        model = ClusterModel.standard(
                        emr ? "j-A" : "a",
                        emr ? Profile.EMR : Profile.DATAPROC,
                        clock.instant(),
                        random.nextInt(MAX + 3))
                .withTag(Description.POLICY_TAG, "p");
        scarce = seed % 3 == 2;
        if (scarce && emr) {
            model.withPool("ig-BACKUP", Role.TASK, Market.ON_DEMAND, 0, 1);
        }
        ref = cloud.add(model);
        policies = POLICIES.get(random.nextInt(3) == 0 ? 0 : 1);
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
                    "seed " + seed + " at " + world.clock.instant() + ": " + broken.getMessage() + "\n"
                            + world.invariants.trail(),
                    broken);
        }
        return new Tally(world.invariants.resizes, world.invariants.reroutes, world.crashes);
    }

    private void storm() {
        Mode deployment = random.nextInt(12) == 0 ? Mode.SHADOW : Mode.LIVE;
        for (int step = 0; step < STORM_STEPS; step++) {
            advance(Duration.ofSeconds(random.nextInt(20, 400)));
            if (random.nextInt(6) == 0) {
                model.load(random.nextInt(1, 80), Duration.ofMinutes(random.nextInt(2, 15)));
            }
            if (random.nextInt(6) == 0) {
                model.reporting(random.nextInt(3) > 0);
            }
            if (scarce) {
                disturbSupply();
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
        spot().supply(Integer.MAX_VALUE);
        model.reporting(true);
        for (int step = 0; step < CALM_STEPS; step++) {
            advance(Duration.ofMinutes(7));
            new FaultyPass(this, Mode.LIVE).run();
            if (model.finished()
                    && tasks().stream().mapToInt(WorkerPool::requested).sum() == MIN
                    && tasks().stream().noneMatch(WorkerPool::resizing)
                    && !state().path("memory").has("intent")) {
                return;
            }
        }
        Invariants.require(false, "the cluster did not converge: " + state().path("last"));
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
        }
    }

    List<WorkerPool> tasks() {
        return model.pools().subList(1, model.pools().size());
    }

    private WorkerPool spot() {
        return tasks().get(0);
    }

    /** The cluster's state, as it is stored. */
    JsonNode state() {
        return Json.parse(store.read(model.id()).map(Store.Stored::document).orElse("{}"))
                .path("content");
    }
}
