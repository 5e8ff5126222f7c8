package io.bellows.engine;

import static io.bellows.engine.Cluster.DrainWaitsFor.APPLICATIONS;
import static io.bellows.engine.Cluster.DrainWaitsFor.CONTAINERS;
import static io.bellows.engine.Cluster.DrainWaitsFor.SHUFFLE;
import static io.bellows.engine.Scene.node;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metrics;
import io.bellows.policy.read.PolicyReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which nodes stay, under a rule that always wants them all gone. */
class KeepsTest {
    private static final String EMPTY =
            "{max: 50, readSpark: true, rules: [{when: {metric: On, above: 0}, size: 0, cooldown: 0s}]%s}";
    private static final String ONE = "application_1_0001";
    private static final String OTHER = "application_1_0002";

    private static Scene scene(String settings, YarnNode... nodes) {
        return new Scene(EMPTY.formatted(settings), nodes.length)
                .trait("task", Pool.Trait.CHOOSES_NODES)
                .drainWaitsFor(CONTAINERS)
                .nodes(nodes);
    }

    private static Scene onDataproc(YarnNode... nodes) {
        Scene scene = new Scene(EMPTY.formatted(""), nodes.length)
                .dataproc(Cluster.State.RUNNING, true)
                .drainWaitsFor(APPLICATIONS)
                .nodes(nodes);
        scene.spark = List.of();
        return scene;
    }

    private static YarnNode free(String id) {
        return node(id, 0).withSpark(0, 0.0, null, null, null);
    }

    private static YarnNode holding(String id, double megabytes) {
        return node(id, 0).withSpark(0, megabytes, ONE, null, null);
    }

    private static YarnNode running(String id, int tasks) {
        return node(id, 1).withSpark(tasks, 0.0, ONE, null, null);
    }

    private static YarnApplication application(String id, Instant started, boolean placed) {
        return new YarnApplication(id, "SPARK", started, 1, 1024, "master", null, placed);
    }

    private static SparkApplication waitingFor(String id, int tasks) {
        return new SparkApplication(id, 1, 1024, null, List.of(new SparkApplication.Stage(0, tasks, 0, 0, null, null)));
    }

    private static Decision shrink(Scene scene) {
        return scene.metric("On", 1).decide();
    }

    /** Looks every five minutes, without a wish to shrink. */
    private static Scene watch(Scene scene, int minutes) {
        for (int minute = 0; minute < minutes; minute += 5) {
            scene.metric("On", 0).decide();
            scene.after(5);
        }
        return scene;
    }

    private static List<String> removed(Scene scene) {
        return shrink(scene)
                .nodes()
                .getOrDefault("task", Decision.NodeChoice.NONE)
                .remove();
    }

    @Test
    void theHoldSaysWhoNeedsEachKindOfNodeAndUntilWhen() {
        Scene scene = scene(
                "",
                node("master", 1).withApplicationMaster(true),
                node("s", 1).withSteadyFor(OTHER),
                holding("a", 1536),
                holding("b", 512).withNeededUntil(Scene.START.plusMillis(60_200)),
                running("t", 1),
                node("l", 1).withSpark(0, 0.0, null, null, Scene.START));
        scene.applications = List.of(
                application(OTHER, Scene.START.minusSeconds(9), true).withMasterNode("elsewhere"),
                application(ONE, Scene.START, false));
        Decision hold = shrink(scene);
        assertThat(hold.explanation())
                .endsWith(
                        "Bellows is keeping 6 of task: 1 hosts the application master of application_1_0001, until it ends; 1 carries the steady load of application_1_0002, until it lets go or ends;"
                                + " 2 hold 2 GB of shuffle or cached data that application_1_0001 may still read, until 2026-03-02T09:01:01Z at the earliest; 1 runs tasks of application_1_0001, until those end;"
                                + " 1 may hold shuffle data of application_1_0001, until 2026-03-02T09:40:00Z at the earliest, unless it ends or goes idle sooner; may act again at 2026-03-02T09:01:01Z");
    }

    @ParameterizedTest
    @CsvSource({"0.2,1 MB", "1023,1023 MB", "1024,1 GB", "1580,1.5 GB"})
    void theAmountOfDataIsRounded(double megabytes, String shown) {
        assertThat(shrink(scene("", holding("a", megabytes))).explanation()).contains("holds " + shown + " of");
    }

    @ParameterizedTest
    @CsvSource({"3,'a2 may'", "4,'a2 and others may'"})
    void onlyTheFirstFewOwnersAreNamed(int owners, String ending) {
        assertThat(shrink(scene(
                                "",
                                IntStream.range(0, owners)
                                        .mapToObj(n -> holding("n" + n, 1).withNeededBy("a" + n))
                                        .toArray(YarnNode[]::new)))
                        .explanation())
                .contains("a0 and a1 and " + ending);
    }

    @Test
    void remoteShuffleGivesUpDataButNeverAMasterOrSteadyLoad() {
        assertThat(removed(scene(
                        ", shuffle: remote",
                        node("m", 1).withApplicationMaster(true),
                        node("s", 1).withSteadyFor(ONE),
                        holding("data", 9),
                        node("unknown", 0))))
                .containsExactly("unknown", "data");
    }

    @ParameterizedTest
    @CsvSource({"1,[idle]", "0,'[idle, starting]'"})
    void aContainerMayBeAnExecutorThatIsStartingWhileTasksWait(int waiting, String gone) {
        Scene scene = scene("", free("idle"), free("starting").withContainers(1));
        scene.spark = List.of(waitingFor(ONE, waiting));
        assertThat(removed(scene)).hasToString(gone);
    }

    @Test
    void anUnreadApplicationKeepsTheNodesThatHaveWorkedSinceItBegan() {
        Scene scene = watch(scene("", free("before"), free("since"), running("other", 1)), 10);
        Instant began = scene.now;
        scene.nodes(
                free("before").withOldestUnread(began),
                free("since").withContainers(1).withOldestUnread(began),
                running("other", 1));
        watch(scene, 5)
                .nodes(
                        free("before").withOldestUnread(began),
                        free("since").withOldestUnread(began),
                        running("other", 1));
        assertThat(removed(scene)).containsExactly("before");
    }

    @ParameterizedTest
    @CsvSource({"5,[idle]", "60,[]"})
    void afterAGapBetweenTwoLooksEveryNodeMayHaveJustWorked(int gap, String gone) {
        assertThat(removed(
                        watch(scene("", node("idle", 0), node("busy", 2)), 45).after(gap)))
                .hasToString(gone);
    }

    @ParameterizedTest
    @CsvSource({"0,[idle]", "3,[]"})
    void aClusterIsBetweenJobsOnlyWhileNothingRunsOrWaits(int waiting, String gone) {
        Scene scene = scene("", node("idle", 0), node("master", 1).withApplicationMaster(true));
        for (int look = 0; look < 3; look++) {
            watch(scene.metric(Metrics.CONTAINERS_PENDING, waiting), 5);
        }
        assertThat(removed(scene.metric(Metrics.CONTAINERS_PENDING, 0))).hasToString(gone);
    }

    @Test
    void aSilentApplicationKeepsWhatItNeededUntilItEnds() {
        Scene scene = scene("", holding("data", 9), free("spare"));
        scene.spark = List.of(waitingFor(ONE, 0));
        scene.applications = List.of(application(ONE, Scene.START.plusSeconds(1), true));
        scene.decide();
        scene.after(1).nodes(free("data"), free("spare")).spark = List.of();
        scene.applications = List.of(application(ONE, Scene.START.plusSeconds(1), false));
        Decision decision = shrink(scene);
        assertThat(decision.nodes().get("task").remove()).containsExactly("spare");
        assertThat(decision.explanation()).contains("1 may be needed by " + ONE + ", which has not said");
        assertThat(decision.conditions()).containsExactly("blind");
        scene.after(1).settle().nodes(free("data")).applications = List.of();
        assertThat(scene.decide().conditions()).isEmpty();
        assertThat(removed(scene.after(5))).containsExactly("data");
    }

    @ParameterizedTest
    @CsvSource({"true,[]", "false,[data]"})
    void inARecordingWithoutApplicationsOneLivesWhileAnythingUnreadRuns(boolean runs, String gone) {
        Scene scene = scene("", holding("data", 9));
        scene.spark = List.of(waitingFor(ONE, 0));
        watch(scene, 60).spark = null;
        assertThat(removed(scene.nodes(node("data", 0).withOldestApplication(runs ? Scene.START : null))))
                .hasToString(gone);
    }

    /** A list bears the time at which its pass began, so a point from a minute later may still be the older of the two. */
    @ParameterizedTest
    @CsvSource({"4,1,false", "-1,0,false", "1,0,false", "4,0,true"})
    void withoutYarnsListThePoolStaysUntilNewerTotalsShowNoContainer(
            int minutesLater, int containers, boolean shrinks) {
        Scene scene = scene("", holding("data", 9), free("spare"));
        scene.decide();
        scene.nodes = null;
        Decision decision = shrink(scene.point(
                        Metrics.CONTAINERS_ALLOCATED,
                        new Point(Scene.START.plusSeconds(60L * minutesLater), containers, null))
                .after(5));
        assertThat(decision.acts()).isEqualTo(shrinks);
        assertThat(decision.explanation().contains(ONE + " needed 1 of task when YARN last answered"))
                .isNotEqualTo(shrinks);
        assertThat(decision.conditions().contains("blind")).isNotEqualTo(shrinks);
    }

    @Test
    void theNodesThatHurtLeastGoFirst() {
        Scene scene = scene(
                ", shuffle: remote",
                holding("more", 9),
                holding("less", 1),
                running("two", 2),
                running("one", 1),
                free("idle"),
                free("sick").withSick(true),
                free("container").withContainers(1));
        assertThat(removed(scene)).containsExactly("sick", "idle", "container", "one", "two", "less", "more");
    }

    @ParameterizedTest
    @CsvSource({"false,6", "true,8"})
    void aDrainThatWaitsForDataTakesAPartOfThePoolAtATimeUnlessSparkSaysWhenTheDataExpires(
            boolean sparkRead, int left) {
        Scene scene = scene(
                        "",
                        IntStream.range(0, 8).mapToObj(n -> holding("n" + n, 9)).toArray(YarnNode[]::new))
                .drainWaitsFor(SHUFFLE);
        scene.spark = sparkRead ? List.of() : null;
        assertThat(shrink(scene).targets().getOrDefault("task", 8)).isEqualTo(left);
        assertThat(shrink(scene("", holding("a", 9)).drainWaitsFor(SHUFFLE).trait("task", Pool.Trait.UNTIMED_DRAIN))
                        .acts())
                .isFalse();
    }

    @Test
    void theShortDrainIsOnlyForNodesThatAreKnownToHoldNothing() {
        assertThat(shrink(onDataproc(free("a"), free("b"), running("busy", 1))).gracefulDecommissionTimeoutSeconds())
                .isLessThan(600);
        for (YarnNode other : List.of(holding("b", 9), node("b", 0).withOldestApplication(null))) {
            assertThat(shrink(onDataproc(free("a"), other)).gracefulDecommissionTimeoutSeconds())
                    .isGreaterThan(600);
        }
    }

    @ParameterizedTest
    @CsvSource({"CONTAINERS,true", "SHUFFLE,false"})
    void aDrainIsTakenBackIfItWouldLoseNeededData(Cluster.DrainWaitsFor waitsFor, boolean takenBack) {
        Scene scene = scene("", free("a"), free("b")).drainWaitsFor(waitsFor);
        shrink(scene);
        assertThat(scene.after(1)
                        .nodes(node("a", 0).withDraining(true), free("b").withDraining(true))
                        .decide()
                        .acts())
                .isFalse();
        assertThat(scene.after(1)
                                .nodes(
                                        holding("a", 9).withDraining(true),
                                        free("b").withDraining(true))
                                .decide()
                                .reason()
                        == Reason.DRAIN_TAKEN_BACK)
                .isEqualTo(takenBack);
    }

    @Test
    void aDrainThatIsTakenBackAlsoRestoresTheMinimum() {
        Scene scene = scene(", min: 3", node("a", 1).withApplicationMaster(true).withDraining(true));
        Decision decision = scene.sizes("task", 0, 1).decide();
        assertThat(decision.reason()).isEqualTo(Reason.DRAIN_TAKEN_BACK);
        assertThat(decision.explanation()).contains("and the minimum is 3; 0 → 3");
    }

    @Test
    void whereTheCloudChoosesThePoolRestsAfterADrainWasTakenBack() {
        Scene scene = onDataproc(free("a"), free("b"));
        shrink(scene);
        YarnNode master = node("a", 1).withApplicationMaster(true);
        assertThat(scene.after(1)
                        .nodes(master.withDraining(true), free("b").withDraining(true))
                        .decide()
                        .targets())
                .containsEntry("task", 2);
        scene.after(1).nodes(master, free("b")).decide();
        assertThat(shrink(scene.after(5)).explanation()).contains("had to be taken back", "09:16:00Z");
        assertThat(removedCount(shrink(scene.after(9)))).isOne();
    }

    private static int removedCount(Decision decision) {
        return decision.sizes().requested() - decision.targets().get("task");
    }

    @Test
    void aMaximumDrainsBusyNodesButNotEmptyOnesWithData() {
        Scene scene = scene(
                "",
                holding("data", 9),
                running("busy", 1),
                free("idle"),
                node("m", 1).withApplicationMaster(true));
        scene.policy = PolicyReader.read("p", "{max: 1, readSpark: true}").orElseThrow();
        assertThat(removed(scene)).containsExactly("idle", "busy");
    }

    @ParameterizedTest
    @CsvSource({"3,3", "12,10"})
    void withoutAListAFleetKeepsANodeForEachContainer(int containers, int left) {
        Scene scene = new Scene(EMPTY.formatted(""), 10)
                .trait("task", Pool.Trait.UNTIMED_DRAIN)
                .metric(Metrics.CONTAINERS_ALLOCATED, containers);
        shrink(scene);
        assertThat(scene.size()).isEqualTo(left);
    }

    /** Spark has answered for an application, and someone then adds a fourth node to a pool whose maximum becomes zero. */
    private static Scene aboveItsMaximum(Pool.Trait trait) {
        Scene scene = scene("", free("a"), free("b"), free("c")).trait("task", trait);
        scene.applications = List.of(application(ONE, Scene.START, true));
        scene.spark = List.of(waitingFor(ONE, 0));
        watch(scene, 5).sizes("task", 4, 4).policy = PolicyReader.read("p", "{max: 0, gracefulDecommissionTimeout: 1h}")
                .orElseThrow();
        return scene;
    }

    @Test
    void aMaximumWaitsWhileYarnIsSilentAndASparkApplicationWasLastSeenRunning() {
        Scene scene = aboveItsMaximum(Pool.Trait.CHOOSES_NODES);
        scene.nodes = null;
        scene.applications = null;
        scene.spark = null;
        assertThat(scene.decide().acts()).isFalse();
    }

    @Test
    void aMaximumLeavesAMachineThatYarnDoesNotListWhileSparkRuns() {
        assertThat(aboveItsMaximum(Pool.Trait.CHOOSES_NODES).decide().targets()).isEqualTo(Map.of("task", 1));
        assertThat(aboveItsMaximum(Pool.Trait.UNTIMED_DRAIN).decide().acts()).isFalse();
    }

    @Test
    void aMaximumLeavesAnEmptyNodeOfWhichSparkHasNotSpoken() {
        Scene scene =
                aboveItsMaximum(Pool.Trait.CHOOSES_NODES).sizes("task", 1, 1).nodes(node("a", 0));
        scene.applications = List.of(application(ONE, Scene.START, false));
        assertThat(scene.decide().acts()).isFalse();
    }
}
