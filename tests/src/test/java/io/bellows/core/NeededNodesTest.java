package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.testing.Rig;
import io.bellows.testing.ScriptedYarn;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real handlers, on a cluster whose task nodes are numbered 3 to 8, with a YARN and a Spark that the test scripts. */
class NeededNodesTest {
    private static final String SPARK = "{max: 20, demand: balanced, readSpark: true%s}";
    private static final String APPLICATION = "application_1_0001";

    @AutoClose
    final ScriptedYarn yarn = new ScriptedYarn(8);

    @AutoClose
    Rig rig;

    private String id;
    private WorkerPool tasks;
    private ClusterModel model;

    private ScriptedYarn.Application cluster(Cloud cloud, String policy, String type) {
        rig = new Rig(cloud);
        id = cloud == Cloud.EMR ? "j-A" : "a";
        rig.settings.put(Settings.YARN, yarn.url());
        rig.policy(policy.formatted(""));
        model = rig.cluster(id, 6, 0).model();
        // The cloud's own figures show the master's container too.
        model.load(1, Duration.ofHours(5));
        tasks = model.pools().get(1);
        return yarn.start(type, rig.birth());
    }

    private ScriptedYarn.Application spark() {
        return cluster(Cloud.EMR, SPARK, "SPARK");
    }

    /** A job that waits for one slow task on a core node, while all six task nodes hold its output. */
    private ScriptedYarn.Application slowJob(String policy) {
        ScriptedYarn.Application job = cluster(Cloud.EMR, policy, "SPARK");
        job.stage(0, "COMPLETE", 3, 4, 5, 6, 7, 8);
        job.stage(1, "ACTIVE").put("numActiveTasks", 1);
        job.executor(2).put("activeTasks", 1);
        job.job(null, 0, 1);
        return job;
    }

    private JsonNode look() {
        JsonNode decision = rig.alarm(id);
        Set<String> hosts = tasks.joined().stream().map(Worker::host).collect(Collectors.toSet());
        yarn.containers.keySet().removeIf(node -> node > 2 && !hosts.contains("worker-" + node));
        return decision;
    }

    private JsonNode lookFor(int minutes) {
        IntStream.range(1, minutes).forEach(minute -> {
            rig.after(1);
            look();
        });
        rig.after(1);
        return look();
    }

    private static List<Integer> named(JsonNode decision, String list) {
        return decision.at("/nodes/ig-TASK/" + list)
                .valueStream()
                .map(node -> Integer.parseInt(node.asText().substring(2), 16))
                .sorted()
                .toList();
    }

    private static void assertKept(JsonNode decision, String... words) {
        assertThat(decision.path("reason").asText()).as("%s", decision).isEqualTo("nodes-in-use");
        assertThat(decision.path("explanation").asText()).contains(APPLICATION);
        Arrays.stream(words).forEach(assertThat(decision.path("explanation").asText())::contains);
    }

    @ParameterizedTest
    @CsvSource({"'',5", "', keepShuffleFor: 12m',12"})
    void outputIsKeptAfterItsJobAndGivenBackWhileTheNotebookStaysOpen(String setting, int minutes) {
        ScriptedYarn.Application notebook = cluster(Cloud.EMR, SPARK.formatted(setting), "SPARK");
        notebook.stage(0, "COMPLETE", 3, 4);
        notebook.job(rig.clock.instant(), 0);
        Instant expiry = rig.clock.instant().plus(Duration.ofMinutes(minutes));
        JsonNode first = look();
        assertThat(named(first, "remove")).containsExactly(5, 6, 7, 8);
        assertThat(named(first, "protect")).containsExactly(3, 4);
        JsonNode hold = lookFor(minutes - 1);
        assertKept(hold, "2 GB", "until " + expiry);
        assertThat(hold.path("nextActionAt").asText()).isEqualTo(expiry.toString());
        assertThat(named(lookFor(1), "remove")).containsExactly(3, 4);
    }

    @Test
    void theEndOfTheApplicationReleasesItsOutputAtOnce() {
        slowJob(SPARK);
        assertKept(look());
        yarn.endAll();
        assertThat(named(lookFor(1), "remove")).hasSize(6);
    }

    @Test
    void aJobThatTheSqlPageStillListsAsRunningIsProtectedWithItsQuery() {
        ScriptedYarn.Application sql = spark();
        sql.stage(0, "COMPLETE", 3);
        sql.stage(1, "COMPLETE", 4);
        sql.stage(2, "COMPLETE", 5);
        IntStream.range(0, 3).forEach(stage -> sql.job(rig.birth(), stage));
        sql.query("COMPLETED", List.of(), List.of(0));
        sql.query("RUNNING", List.of(2), List.of(1));
        assertThat(named(look(), "protect")).containsExactly(4, 5);
    }

    @Test
    void blocksThatTheShuffleServiceServesStayUntilTheirRddIsUnpersisted() {
        ScriptedYarn.Application job = spark();
        job.properties.put("spark.shuffle.service.fetch.rdd.enabled", "true");
        job.released(3).put("rddBlocks", 4).put("diskUsed", 1 << 20);
        job.stage(0, "COMPLETE");
        job.pages.put("storage/rdd/0", Json.object());
        assertThat(named(look(), "protect")).containsExactly(3);
        assertKept(lookFor(60));
        job.pages.remove("storage/rdd/0");
        assertThat(named(lookFor(1), "remove")).containsExactly(3);
    }

    @ParameterizedTest
    @CsvSource({
        "spark.dynamicAllocation.enabled,false,fixed",
        "spark.dynamicAllocation.minExecutors,2,minimum",
        "spark.dynamicAllocation.executorIdleTimeout,3600,stay for 1h",
        "spark.shuffle.service.enabled,false,no shuffle service",
        "structured,,stream",
        "dstream,,stream"
    })
    void executorsThatNeverLeaveKeepTheirNodesAndTheEmptyOnesGo(String key, String value, String why) {
        ScriptedYarn.Application steady = cluster(Cloud.EMR, SPARK.formatted(", shuffle: remote"), "SPARK");
        steady.executor(5);
        steady.executor(7);
        switch (key) {
            case "structured" -> steady.job(rig.birth()).put("description", "\nid = 1\nrunId = 2\nbatch = 3");
            case "dstream" ->
                steady.pages.put("streaming/statistics", Json.object().put("batchDuration", 1000));
            default -> steady.properties.put(key, value);
        }
        assertThat(named(look(), "remove")).containsExactly(3, 4, 6, 8);
        JsonNode later = lookFor(3);
        assertKept(later, "steady load");
        assertThat(later.path("notes").toString()).contains(why);
        assertThat(rig.resizes()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "EMR,Apache Flink,,readYarn",
        "DATAPROC,Apache Flink,,readYarn",
        "EMR,Apache Flink,,readSpark",
        "EMR,yarn-service,'team-a,bellows-keep',readYarn",
        "DATAPROC,yarn-service,BELLOWS-KEEP,readSpark"
    })
    void flinkAndTaggedApplicationsKeepTheirNodesAndTheEmptyOnesGo(
            Cloud cloud, String type, String tags, String source) {
        cluster(cloud, "{max: 20, demand: balanced, " + source + ": true}", type)
                .runOn(7, 8)
                .inYarn
                .put("applicationTags", tags);
        assertKept(lookFor(45), "steady load");
        assertThat(tasks.joined()).map(Worker::host).containsExactly("worker-7", "worker-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/proxy/", "/allexecutors", "/stages/0", "/ws/"})
    void whatSparkLastSaidStandsForAsLongAsItCannotBeRead(String failing) {
        slowJob(SPARK);
        assertKept(lookFor(52));
        yarn.overrides.put(failing, 502);
        JsonNode blind = lookFor(70);
        assertThat(rig.resizes()).isEmpty();
        assertThat(blind.path("conditions").toString()).contains("blind");
        assertThat(blind.path("explanation").asText()).contains(APPLICATION);
        yarn.overrides.clear();
        yarn.endAll();
        assertThat(lookFor(1).at("/targets/ig-TASK").asInt(-1)).isZero();
    }

    @Test
    void whileYarnIsLostTheCloudsOwnFiguresCanShowThatEveryApplicationHasEnded() {
        slowJob(SPARK);
        look();
        yarn.overrides.put("/ws/", 503);
        rig.after(4 * 60).alarm(id);
        assertThat(rig.resizes()).isEmpty();
        rig.after(60);
        lookFor(15);
        assertThat(tasks.requested()).isZero();
    }

    @Test
    void anApplicationThatFallsSilentBeforeItWasAskedForItsNodesKeepsThoseThatHaveWorked() {
        slowJob(SPARK.formatted(", min: 6"));
        lookFor(60);
        assertThat(yarn.asked).noneMatch(url -> url.contains("allexecutors"));
        yarn.overrides.put("/proxy/", 502);
        rig.policy(SPARK.formatted(""));
        assertKept(lookFor(1), "until it answers or ends");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cluster/apps    | {"apps": null}
            cluster/metrics | {"clusterMetrics": {"allocatedMB": 0, "containersAllocated": 0, "containersPending": 0}}
            /jobs           | []
            /allexecutors   | []
            """)
    void answersThatContradictOneAnotherShrinkNothingAndEndNoProtection(String page, String answer) {
        slowJob(SPARK.formatted(", keepShuffleFor: 0s"));
        assertKept(look());
        yarn.overrides.put(page, Json.parse(answer));
        assertThat(lookFor(50).toString()).contains("contradict");
        rig.policy(SPARK.replace("20", "1").formatted(""));
        lookFor(2);
        assertThat(rig.resizes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {302, 500})
    void aDriverThatIsShuttingDownGrowsNothing(int status) {
        ScriptedYarn.Application job = spark();
        job.stage(0, "ACTIVE").put("numTasks", 8).put("numActiveTasks", 8);
        job.job(null, 0);
        IntStream.range(0, 56)
                .forEach(container -> job.executor(2 + container / 8).put("activeTasks", 1));
        lookFor(3);
        yarn.overrides.put("/proxy/", status);
        lookFor(2);
        assertThat(rig.resizes()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Cloud.class)
    void aDrainIsTakenBackWhenTheNextJobNeedsItsOutput(Cloud cloud) {
        ScriptedYarn.Application job = cluster(cloud, SPARK, "SPARK");
        job.stage(0, "COMPLETE", 3, 4);
        job.job(rig.birth(), 0);
        tasks.follow(worker -> true, worker -> false);
        assertThat(look().path("action").asText()).isEqualTo("scale-in");
        yarn.draining.addAll(List.of(3, 4, 5, 6, 7, 8));
        rig.clock.advance(Duration.ofSeconds(10));
        assertThat(look().path("action").asText()).isEqualTo("hold");
        job.stage(1, "PENDING").putArray("rddIds").add(0);
        job.job(null, 1);
        rig.clock.advance(Duration.ofSeconds(10));
        JsonNode decision = look();
        assertThat(decision.path("reason").asText()).isEqualTo("drain-taken-back");
        assertThat(decision.path("explanation").asText()).contains(APPLICATION);
        assertThat(tasks.joined()).hasSize(6).noneMatch(Worker::draining);
        yarn.draining.clear();
        lookFor(5);
        assertThat(tasks.requested()).isEqualTo(cloud == Cloud.EMR ? 2 : 6);
    }

    @Test
    void aLoweredMaximumTakesFreeNodesThenBusyOnesAndSaysSoButNeverEmptyOnesWithData() {
        ScriptedYarn.Application job = cluster(Cloud.EMR, SPARK.replace("20", "1"), "SPARK");
        job.stage(0, "ACTIVE", 3, 4).put("numTasks", 9).put("numActiveTasks", 2);
        job.job(null, 0);
        job.executor(5).put("activeTasks", 1);
        job.executor(6).put("rddBlocks", 1);
        JsonNode decision = look();
        assertThat(named(decision, "remove")).containsExactly(5, 7, 8);
        assertThat(decision.path("explanation").asText())
                .contains("may be busy drain gracefully", "keeping 3", APPLICATION);
    }
}
