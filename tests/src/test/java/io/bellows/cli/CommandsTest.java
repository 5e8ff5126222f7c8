package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.cli.Shell.Run;
import io.bellows.core.cloud.Property;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class CommandsTest {
    @TempDir
    Path folder;

    @AutoClose
    Rig rig = new Rig(Cloud.EMR);

    private Run typing(String input, String line) {
        return new Shell(rig).typing(input, line);
    }

    private Run run(String line) {
        return typing("", line);
    }

    private void onDataproc() {
        rig.close();
        rig = new Rig(Cloud.DATAPROC);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plan emr:A",
                "plan emr:j-A --policy absent.yaml",
                "frobnicate",
                "invoke README.md",
                "invoke examples/emr-native.json",
                "validate examples",
                "simulate --platform yarn",
                "resize emr:j-A --pool ig-TASK --to 1 --graceful-decommission-timeout 25h",
                "resize emr:j-A --pool ig-TASK --to -1",
                "pause emr:j-A --for 90",
                "replay --policy examples/rules.yaml LICENSE"
            })
    void badInputExitsWithTwoBeforeAnyCallAndWithoutAStackTrace(String line) {
        Run run = run(line);
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).startsWith("bellows: ").doesNotContain("Exception", "\tat ");
        assertThat(rig.calls(".*")).isEmpty();
    }

    @Test
    void planNeedsNoStateAndChangesNothingOnEitherCloud() {
        rig.settings.remove(Settings.STATE);
        rig.cluster("j-A", 2, 99);
        assertThat(run("plan emr:j-A --policy examples/rules.yaml --json")
                        .json()
                        .path("targets")
                        .toString())
                .isEqualTo("{\"ig-TASK\":6}");
        assertThat(rig.resizes()).isEmpty();
        onDataproc();
        rig.cluster("a", 2, 99);
        assertThat(run("plan dataproc:sandbox/local/a").out())
                .contains("scale-out (rule-fired)", "secondary → 4", "nothing was changed");
    }

    @Test
    void resizeAsksFirstKeepsTheFloorsAndIsNotUndoneAtOnce() {
        rig.cluster("j-A", 6, 999).property(Property.REPLICATION, "2");
        assertThat(typing("n\n", "resize emr:j-A --pool ig-TASK --to 3").err())
                .contains("6 → 3, draining for up to 24h? [y/N]");
        assertThat(Stream.of("ig-CORE --to 1", "ig-MASTER --to 3", "nope --to 1"))
                .allMatch(rest -> run("resize emr:j-A --yes --pool " + rest).exit() == 2);
        assertThat(rig.resizes()).isEmpty();
        assertThat(typing("y\n", "resize emr:j-A --pool ig-TASK --to 3 --graceful-decommission-timeout 90m")
                        .exit())
                .isZero();
        assertThat(rig.resizes().get(0).body().findValue("DecommissionTimeout").asInt())
                .isEqualTo(5400);
        assertThat(rig.after(29).reason("j-A")).isEqualTo("paused");
        assertThat(rig.after(1).reason("j-A")).isEqualTo("rule-fired");
    }

    @Test
    void resizeSaysWhenTheFloorOfACorePoolIsAnEstimate() {
        Hosted cluster = rig.cluster("j-A", 0, 0);
        assertThat(typing("n\n", "resize emr:j-A --pool ig-CORE --to 1").err()).contains("floor of 1 is estimated");
        cluster.property(Property.REPLICATION, "1");
        assertThat(typing("n\n", "resize emr:j-A --pool ig-CORE --to 1").err()).startsWith("Resize");
    }

    @Test
    void resizePromisesNoTimeoutOnAFleetWarnsOfARivalAndEntersTheHistory() {
        rig.host(
                        new ClusterModel("j-A", Profile.EMR, rig.birth())
                                .withPool("if-T/spot", Role.TASK, Market.SPOT, 4, 1),
                        0)
                .nativePolicy("{\"ComputeLimits\": {}}");
        Run run = run("resize emr:j-A --pool if-T/spot --to 1 --graceful-decommission-timeout 10m --yes");
        assertThat(run.out()).contains("until YARN's own timeout").doesNotContain("10m");
        assertThat(run.err()).contains("managed scaling scales this cluster");
        assertThat(run("history emr:j-A").out())
                .contains("scale-in (manual-resize): an operator resized if-T/spot (by ", "; 4 → 1");
    }

    @Test
    void pauseWarnsOfAStoreThatNoPassUsesAndOfShorteningAPause() {
        rig.cluster("j-A", 2, 9);
        assertThat(run("pause emr:j-A --for 4h").err()).contains("BELLOWS_STATE");
        rig.tick();
        assertThat(run("pause emr:j-A").err()).contains("replaces a pause that ran until 2026-03-02T13:00:00Z");
        assertThat(run("pause emr:j-A --for 2h").err()).isEmpty();
        assertThat(run("doctor emr:j-A").out()).contains("until 2026-03-02T11:00:00Z", "bellows resume");
    }

    @Test
    void aFailureNamesTheStandInThatTheShellPointsAt() {
        assertThat(run("status emr:j-REAL").err())
                .contains("does not exist", "AWS_ENDPOINT_URL sends calls to " + rig.sandbox.url());
    }

    @Test
    void aWhatIfBacklogOnDataprocGoesByMemoryAndSaysSo() {
        onDataproc();
        rig.cluster("a", 2, 24);
        String plan = "plan dataproc:sandbox/local/a --policy examples/demand.yaml --metric ";
        assertThat(run(plan + "ContainerPending=40").out()).contains("hold", "sized by MemoryPendingMB");
        assertThat(run(plan + "MemoryPendingMB=500000").out()).contains("scale-out");
    }

    @Test
    void resizeOnDataprocUsesTheFlagsTimeoutNotThePolicys() {
        onDataproc();
        rig.cluster("a", 6, 99);
        assertThat(run("resize dataproc:sandbox/local/a --pool secondary --to 0 --yes --json")
                        .json()
                        .path("outcome")
                        .asText())
                .isEqualTo("accepted");
        assertThat(rig.resizes().get(0).query()).containsEntry("gracefulDecommissionTimeout", "86400s");
        assertThat(run("resize dataproc:sandbox/local/a --pool secondary --to 9 --yes")
                        .err())
                .contains("The drain that is running is cancelled first");
    }

    @Test
    void invokePauseResumeStatusAndHistoryTellOneStory() {
        rig.cluster("j-SANDBOXGROUPS", 2, 99);
        run("pause emr:j-SANDBOXGROUPS --for 2h --reason backfill");
        assertThat(run("invoke events/aws/alarm-direct.json").out()).contains("hold (paused)", "backfill");
        rig.ticks(3);
        run("resume emr:j-SANDBOXGROUPS");
        rig.tick();
        assertThat(run("status emr:j-SANDBOXGROUPS").out())
                .contains("scale-out of ig-TASK to 4", "0.25", "1 × 64 GB gp3");
        assertThat(run("status --json").json().at("/clusters/0/mode").asText()).isEqualTo("live");
        assertThat(run("history emr:j-SANDBOXGROUPS --json")
                        .json()
                        .path("entries")
                        .findValuesAsText("reason"))
                .containsExactly("paused", "rule-fired");
        assertThat(run("history emr:j-SANDBOXGROUPS --show 1").out()).contains("[accepted]", "propose", "allocate");
    }

    @Test
    void historySetsWhatAShadowWantedAgainstWhatTheClusterHad() {
        rig.settings.put(Settings.MODE, "shadow");
        rig.cluster("j-A", 2, 99);
        rig.ticks(11);
        assertThat(run("history emr:j-A").out())
                .contains(
                        "Watching for 10m: the cluster had 2.0 on average and Bellows wanted 4.0",
                        "no estimate of savings");
    }

    @Test
    void doctorFindsRivalsRisksAndDeniedReadsAndChangesNothing() {
        rig.cluster("j-A", 2, 9)
                .nativePolicy("{\"ComputeLimits\": {}}")
                .property("yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs", "-1");
        assertThat(run("doctor emr:j-A"))
                .satisfies(
                        run -> assertThat(run.out()).contains("managed scaling", "no wait at all", "is fresh", "Fix: "))
                .extracting(Run::exit)
                .isEqualTo(0);
        rig.sandbox.fail("cloudwatch:GetMetricData", 403, "AccessDenied");
        assertThat(run("doctor emr:j-A"))
                .satisfies(run -> assertThat(run.out()).contains("cloudwatch:GetMetricData was denied"))
                .extracting(Run::exit)
                .isEqualTo(1);
        assertThat(rig.calls(".*(PutItem|Modify.*)")).isEmpty();
    }

    @Test
    void importReadsThePolicyAttachedToAClusterOnEitherCloud() throws IOException {
        rig.cluster("j-A", 2, 0).nativePolicy(Files.readString(Path.of("examples/emr-native.json")));
        assertThat(run("import emr:j-A").out())
                .contains(
                        "{name: task, role: task}",
                        "when: {metric: YARNMemoryAvailablePercentage, below: 15, for: 5m}");
        onDataproc();
        rig.cluster("a", 2, 0)
                .nativePolicy(
                        "{\"workerConfig\": {\"maxInstances\": 2}, \"secondaryWorkerConfig\": {\"maxInstances\": 30}, \"basicAlgorithm\": {\"yarnConfig\": {\"scaleUpFactor\": 1}}}");
        assertThat(run("import dataproc:sandbox/local/a").out()).endsWith("max: 30\ndemand: balanced\n");
    }

    @Test
    void validateFailsOnAWarningOnlyWhenStrictAndShowsTheNextWindows() {
        String growOnly = "{max: 9, rules: [{when: {metric: AppsPending, above: 0}, add: 1}]}";
        assertThat(typing(growOnly, "validate - --json").json().toString())
                .startsWith("{\"valid\":true,\"findings\":[{\"severity\":\"warning\",\"code\":\"no-scale-in\"");
        assertThat(List.of(
                        typing(growOnly, "validate -").exit(),
                        typing(growOnly, "validate - --strict").exit(),
                        typing("max: x", "validate -").exit()))
                .containsExactly(0, 2, 2);
        assertThat(run("validate examples/office-hours.yaml").out())
                .contains("Tue 2026-03-03 07:45 Europe/Berlin for 3h: min 20");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "\r"})
    void replayAnswersEachLineAndNamesABadOne(String lineEnd) throws IOException {
        String recording = Files.readString(Path.of("examples/recording.jsonl"));
        Run run = typing(
                "\uFEFF" + recording.replace("\n", lineEnd)
                        + recording.replace("\"requested\": 4", "\"requested\": \"four\""),
                "replay --json --policy examples/rules.yaml -");
        assertThat(run.out().lines().map(line -> Json.parse(line).path("reason").asText()))
                .containsExactly(
                        "rule-fired", "resize-in-progress", "cooldown", "steady", "steady", "steady", "rule-fired");
        assertThat(run.err()).contains("-:8: pools[0].requested: expected a whole number");
    }

    @Test
    void replayCountsTheLoggedDecisionsThatItCannotReplay() {
        rig.cluster("j-A", 2, 99);
        rig.tick();
        rig.alarm("j-GONE");
        Run run = typing(
                String.join("\n", rig.log.stream().map(Json::write).toList()), "replay --policy examples/rules.yaml -");
        assertThat(run.out()).hasLineCount(1).contains("scale-out");
        assertThat(run.err()).contains("not replayed: 1.");
    }

    @Test
    void simulateAddsTheBaselinesAndWritesASelfContainedReport() throws IOException {
        Path policy = Files.copy(Path.of("examples/demand.yaml"), folder.resolve("<b>&.yaml"));
        Run run = typing(
                "submit_seconds,tasks,task_seconds,task_memory_mb,task_vcores\n60,200,900,3072,1\n",
                "simulate --json --trace - --policy " + policy + " --report " + folder.resolve("r.html"));
        assertThat(run.json().path("results").findValuesAsText("baseline")).containsExactly("false", "true", "true");
        assertThat(Files.readString(folder.resolve("r.html")))
                .contains("&lt;b&gt;&amp;.yaml", "Simulated")
                .doesNotContain("<script", "http", "NaN");
    }

    @Test
    void completionCoversTheCommands() {
        assertThat(run("completion").out()).contains("complete -F", "--graceful-decommission-timeout");
    }

    @Test
    void theHelpGroupsEveryCommandWithTheEverydayOnesFirst() {
        String help = run("--help").out();
        assertThat(help).containsSubsequence("Every day:", "  status ", "Step in:", "Try it:", "  demo ");
        assertThat(Bellows.class.getAnnotation(CommandLine.Command.class).subcommands())
                .allMatch(command -> help.contains("\n  "
                        + command.getAnnotation(CommandLine.Command.class).name() + " "));
    }
}
