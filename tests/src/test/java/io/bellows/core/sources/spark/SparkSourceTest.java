package io.bellows.core.sources.spark;

import static io.bellows.core.sources.Asking.NOW;
import static io.bellows.core.sources.Asking.node;
import static io.bellows.core.sources.Asking.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.core.sources.Asking;
import io.bellows.core.sources.Readings;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.testing.ScriptedYarn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkSourceTest {
    @AutoClose
    final Asking asking = new Asking();

    final ScriptedYarn.Application app = asking.yarn.start("SPARK", NOW.minusSeconds(600));

    private List<Integer> withData() throws IOException {
        Readings read = asking.ofSpark(true);
        assertThat(read.notes()).isEmpty();
        return nodes(read, node -> node.shuffleMb() > 0);
    }

    /** An answer that leaves something out must not pass for the whole. */
    private void assertUnread(String why) throws IOException {
        Readings read = asking.ofSpark(true);
        assertThat(read.notes()).singleElement().asString().contains("1 of 1 applications", app.id(), why);
        assertThat(read.nodes()).allMatch(node -> !node.knownFromSpark());
        assertThat(read.applications().get(0).placed()).isFalse();
    }

    @Test
    void countsEachActiveStagesTasksWithoutAskingWhereOutputLies() throws IOException {
        app.properties.putAll(Map.of("spark.executor.cores", "4", "spark.dynamicAllocation.maxExecutors", "7"));
        app.stage(0, "PENDING");
        app.stage(1, "ACTIVE")
                .put("numTasks", 20)
                .put("numActiveTasks", 3)
                .put("numCompletedIndices", 4)
                .put("numCompleteTasks", 5)
                .put("executorRunTime", 60_000)
                .put("firstTaskLaunchedTime", "2026-03-02T08:59:00.000GMT");
        app.stage(2, "ACTIVE").put("numTasks", 6).put("numActiveTasks", 9).put("numCompletedIndices", 4);
        Readings read = asking.ofSpark(false);
        assertThat(read.spark())
                .containsExactly(new SparkApplication(
                        app.id(),
                        4,
                        1408,
                        7,
                        List.of(
                                new SparkApplication.Stage(1, 13, 3, 4, 12.0, NOW.minusSeconds(60)),
                                new SparkApplication.Stage(2, 0, 2, 4, null, null))));
        assertThat(read.nodes()).allMatch(node -> !node.askedOfSpark() && node.oldestUnread() == null);
        asking.ofSpark(false);
        assertThat(asking.yarn.asked)
                .noneMatch(url -> url.contains("allexecutors"))
                .filteredOn(url -> url.endsWith("environment"))
                .hasSize(1);
    }

    @Test
    void cachedBlocksKeepTheNodeOfAnExecutorThatRunsNoTask() throws IOException {
        app.executor(3).put("rddBlocks", 2).put("memoryUsed", 3 << 20).put("diskUsed", 1 << 20);
        app.executor(4).put("memoryUsed", 3 << 20);
        app.released(5).put("rddBlocks", 2).put("diskUsed", 1 << 20);
        Readings read = asking.ofSpark(true);
        assertThat(node(read, 3))
                .extracting("shuffleMb", "steadyFor", "neededUntil")
                .containsExactly(4.0, app.id(), null);
        assertThat(withData()).containsExactly(3);
    }

    @Test
    void theApplicationThatNeedsANodeLongestIsNamedAndTheUsesAddUp() throws IOException {
        ScriptedYarn.Application later = asking.yarn.start("SPARK", NOW);
        app.executor(3).put("activeTasks", 2);
        app.executor(4).put("activeTasks", 1);
        app.stage(0, "COMPLETE", 3);
        app.job(NOW.minusSeconds(200), 0);
        later.executor(3).put("activeTasks", 1);
        later.stage(0, "COMPLETE", 3);
        later.job(NOW.minusSeconds(100), 0);
        Readings read = asking.ofSpark(true);
        assertThat(node(read, 3))
                .extracting("runningTasks", "shuffleMb", "neededBy", "neededUntil")
                .containsExactly(3, 2048.0, later.id(), NOW.plusSeconds(200));
        assertThat(node(read, 4)).extracting("neededBy", "neededUntil").containsExactly(app.id(), null);
        assertThat(node(read, 5).neededBy()).isNull();
    }

    @Test
    void oneApplicationThatIsNotReadLeavesEveryNodeUnknownSinceItBegan() throws IOException {
        asking.yarn.start("TEZ", NOW.minusSeconds(50));
        asking.yarn.start("Apache Flink", NOW.minusSeconds(900));
        Readings read = asking.ofSpark(true);
        assertThat(read.nodes()).allMatch(node -> NOW.minusSeconds(50).equals(node.oldestUnread()));
        assertThat(read.applications()).map(YarnApplication::placed).containsExactly(true, false, false);
        assertThat(read.notes()).isEmpty();
    }

    @Test
    void outputExpiresWithItsJobUnlessALaterJobReusesItsRdd() throws IOException {
        app.stage(0, "COMPLETE", 3);
        app.stage(1, "COMPLETE", 4);
        app.stage(2, "COMPLETE", 5);
        app.job(NOW.minusSeconds(300), 0, 1);
        app.job(NOW.minusSeconds(299), 2).put("status", "FAILED");
        assertThat(withData()).containsExactly(5);
        app.stage(3, "SKIPPED").putArray("rddIds").add(0).add(1);
        app.job(null, 3);
        assertThat(withData()).containsExactly(4, 5);
    }

    @ParameterizedTest
    @CsvSource({"RUNNING,900,'[3, 4]'", "COMPLETED,10,'[3, 4]'", "COMPLETED,900,[]"})
    void theEarlierJobsOfAnAdaptiveQueryAreKeptAsLongAsItsLast(String status, int lastEndedAgo, String kept)
            throws IOException {
        app.stage(0, "COMPLETE", 3);
        app.stage(1, "COMPLETE", 4);
        app.job(NOW.minusSeconds(1000), 0);
        app.job(NOW.minusSeconds(lastEndedAgo), 1);
        app.query(status, List.of(), List.of(0, 1));
        assertThat(withData()).hasToString(kept);
    }

    @Test
    void aSkippedStageMayBeForgottenIfItsQueryWroteItsInput() throws IOException {
        app.stage(0, "COMPLETE", 3);
        app.job(NOW, 0);
        app.job(NOW, 1);
        assertUnread("raise spark.ui.retainedStages");
        app.query("COMPLETED", List.of(), List.of(0, 1));
        assertThat(withData()).containsExactly(3);
    }

    @Test
    void aForgottenStageThatARunningJobMayReadMakesTheAnswerUnknown() throws IOException {
        app.stage(5, "COMPLETE", 3);
        ObjectNode reused = app.stage(6, "PENDING");
        app.job(null, 6);
        assertThat(withData()).isEmpty();
        reused.putArray("rddIds").add(5);
        assertThat(withData()).containsExactly(3);
        reused.putArray("rddIds").add(2);
        assertUnread("forgotten a stage");
    }

    @Test
    void aForgottenJobOfARunningQueryMakesTheAnswerUnknown() throws IOException {
        app.query("COMPLETED", List.of(), List.of(8));
        assertThat(withData()).isEmpty();
        app.query("RUNNING", List.of(), List.of(7));
        assertUnread("raise spark.ui.retainedJobs");
    }

    @Test
    void aForgottenExecutorIsFoundThroughItsTasks() throws IOException {
        app.stage(0, "COMPLETE", 3).put("numTasks", 1500);
        app.job(null, 0);
        app.executors.remove(1);
        asking.yarn.overrides.put("taskList.offset=0&", List.of());
        asking.yarn.overrides.put("taskList.offset=1000&", List.of());
        assertUnread("forgotten where executor '3' ran");
        asking.yarn.overrides.put("taskList.offset=1000&", List.of(Map.of("executorId", "3", "host", "worker-3")));
        assertThat(withData()).containsExactly(3);
    }

    @Test
    void outputThatCannotBePlacedMakesTheAnswerUnknown() throws IOException {
        ObjectNode stage = app.stage(0, "COMPLETE", 3);
        app.job(null, 0);
        ((ObjectNode) app.executors.get(1)).put("hostPort", "elsewhere:7337");
        assertUnread("'elsewhere', match no machine");
        stage.withObject("/executorSummary/3").put("shuffleWrite", 0);
        assertUnread("where the output of stage 0 is");
    }

    @ParameterizedTest
    @CsvSource({"50,[3]", "51,'[3, 4]'"})
    void theOutputOfVeryManyStagesIsPlacedWithAnyExecutorThatMayHaveIt(int stages, String kept) throws IOException {
        IntStream.range(0, stages)
                .forEach(id -> app.stage(id, "COMPLETE", 3).put("firstTaskLaunchedTime", "2026-03-02T08:55:00.000GMT"));
        app.job(null, IntStream.range(0, stages).boxed().toArray(Integer[]::new));
        app.released(4).put("totalShuffleWrite", 1).put("removeTime", "2026-03-02T08:56:00.000GMT");
        app.released(5).put("totalShuffleWrite", 1).put("removeTime", "2026-03-02T08:54:00.000GMT");
        app.executor(6);
        assertThat(withData()).hasToString(kept);
    }

    @Test
    void servedBlocksAreKeptWhileAnyRddMayBePersisted() throws IOException {
        app.properties.putAll(
                Map.of("spark.shuffle.service.fetch.rdd.enabled", "true", "spark.ui.retainedDeadExecutors", "4"));
        app.released(3).put("rddBlocks", 4).put("diskUsed", 1 << 20);
        app.released(4).put("rddBlocks", 4);
        app.released(5).put("diskUsed", 1 << 20);
        // Its first stages are forgotten, and their RDDs cannot be looked up.
        assertThat(withData()).containsExactly(3);
        app.stage(0, "COMPLETE");
        assertThat(withData()).isEmpty();
        app.pages.put("storage/rdd/0", Json.object());
        assertThat(withData()).containsExactly(3);
        app.pages.remove("storage/rdd/0");
        app.pages.put("storage/rdd", Json.parse("[{}]"));
        assertThat(withData()).containsExactly(3);
        app.released(6);
        assertUnread("raise spark.ui.retainedDeadExecutors");
    }

    @Test
    void aStreamKeepsItsExecutorsAndThoseThatAreStartingButNotItsOldOutput() throws IOException {
        app.executor(3);
        app.stage(0, "COMPLETE", 5);
        app.job(NOW, 0).put("description", "runId = 2 batch = 3");
        asking.yarn.containers.put(4, 1);
        assertThat(withData()).isEmpty();
        assertThat(nodes(asking.ofSpark(true), node -> node.steadyFor() != null))
                .containsExactly(3);
        app.runOn(4);
        assertThat(nodes(asking.ofSpark(true), node -> node.steadyFor() != null))
                .containsExactly(1, 3, 4);
        assertThat(asking.ofSpark(true).applications().get(0).steady()).isEqualTo("it runs a stream");
    }

    @Test
    void answersThatCannotBothBeTrueAreADoubt() throws IOException {
        ObjectNode stage = app.stage(0, "ACTIVE");
        assertThat(asking.ofSpark(true).doubt()).contains("belongs to none of its jobs");
        app.job(null, 0);
        assertThat(asking.ofSpark(true).doubt()).isNull();
        stage.put("numActiveTasks", 1);
        assertThat(asking.ofSpark(true).doubt()).contains("lists no executor");
    }

    @Test
    void aPageThatFailsIsNotAPageThatIsAbsent() throws IOException {
        asking.yarn.overrides.put("/sql", 500);
        assertUnread("it answered 500");
        assertThat(asking.ofSpark(true).doubt()).isNull();
    }

    @Test
    void silenceSaysThatTheRouteIsClosedOnlyOnceADriverHasHadTimeToStart() throws IOException {
        Readings silent = asking.ofYarn();
        assertThat(asking.spark.answered(silent, NOW.minusSeconds(599))).isEmpty();
        assertThat(asking.spark.answered(silent, NOW)).contains(false);
        assertThat(asking.spark.answered(silent.withSpark(List.of()), NOW)).contains(false);
        assertThat(asking.spark.answered(silent.withProxies(Map.of()), NOW)).isEmpty();
        assertThat(asking.spark.answered(asking.ofSpark(false), NOW)).contains(true);
    }
}
