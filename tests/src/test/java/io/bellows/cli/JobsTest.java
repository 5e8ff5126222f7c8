package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Clusters that a scheduler creates each night and deletes each morning. */
class JobsTest {
    @AutoClose
    Rig rig;

    private Hosted night(Cloud cloud, int number, int taskNodes, int tasks) {
        String name = "nightly-2026-03-0" + number;
        return rig.cluster(cloud == Cloud.EMR ? "j-N" + number : name, taskNodes, tasks)
                .name(name);
    }

    private JsonNode json(String command) {
        return new Shell(rig).run(command + " --json").json();
    }

    @ParameterizedTest
    @CsvSource({
        "etl-2026-03-02,etl",
        "etl_20260302T0100Z,etl",
        "etl-run-4711,etl-run",
        "etl2-2026-03-02-01,etl2",
        "spark3,spark3",
        "20260302,20260302"
    })
    void aDateOrANumberAtTheEndOfANameIsTheRun(String name, String job) {
        assertThat(Description.jobOf(name)).isEqualTo(job);
    }

    @ParameterizedTest
    @EnumSource(Cloud.class)
    void theNightsAddUpAndTheLastIsFoundAfterItHasEnded(Cloud cloud) {
        rig = new Rig(cloud);
        rig.settings.put(Settings.MODE, "shadow");
        rig.policy("{max: 60, demand: balanced}");
        Hosted last = null;
        for (int number = 1; number <= 3; number++) {
            last = night(cloud, number, 20, 48);
            rig.ticks(20);
            last.state("TERMINATED");
            rig.after(600);
        }
        for (String name : List.of("nightly", "nightly-2026-03-03", last.ref().toString())) {
            assertThat(json("status " + name).path("ref").asText())
                    .isEqualTo(last.ref().toString());
            JsonNode shadow = json("history " + name).path("shadow");
            assertThat(shadow.path("seconds").asInt()).isBetween(3 * 13 * 60, 3 * 20 * 60);
            assertThat(shadow.path("meanHad").asDouble()).isEqualTo(20);
            assertThat(shadow.path("meanWanted").asDouble()).isEqualTo(4);
        }
        assertThat(json("status nightly").path("mode").asText()).isEqualTo("ended");
    }

    @Test
    void aRunStartsFromWhatTheLastOneOfItsTagLearnt() {
        rig = new Rig(Cloud.EMR);
        Hosted first = rig.cluster("j-A", 2, 99).name("first");
        first.model().withTag(Description.JOB_TAG, "billing");
        rig.ticks(8);
        first.state("TERMINATED");
        rig.cluster("j-B", 2, 16).name("second").model().withTag(Description.JOB_TAG, "billing");
        rig.alarm("j-B");
        assertThat(rig.handler()
                        .deployment()
                        .records()
                        .state("j-B")
                        .memory()
                        .resizes()
                        .bootTime())
                .isBetween(Duration.ofMinutes(4), Duration.ofMinutes(5));
        assertThat(json("status billing").path("ref").asText()).isEqualTo("emr:j-B");
        assertThat(json("status first").path("ref").asText()).isEqualTo("emr:j-A");
    }

    @ParameterizedTest
    @EnumSource(Cloud.class)
    void theWarmTagIsAFloorFromTheClustersCreation(Cloud cloud) {
        rig = new Rig(cloud);
        ClusterModel model = rig.cluster("j-a", 0, 0).model().withTag(Description.WARM_TAG, "9 nodes");
        assertThat(rig.alarm("j-a").path("notes").toString()).contains("bellows-warm", "60-45m");
        model.withTag(Description.WARM_TAG, "9-45m");
        assertThat(rig.alarm("j-a").path("targets").elements().next().asInt()).isEqualTo(9);
        assertThat(rig.after(34).alarm("j-a").at("/sizes/min").asInt()).isEqualTo(9);
        assertThat(rig.after(1).alarm("j-a").at("/sizes/min").asInt()).isZero();
    }

    @Test
    void theMeasuredComparisonSortsTheRunsByWhoScaledThem(@TempDir Path folder) throws IOException {
        rig = new Rig(Cloud.EMR, Instant.parse("2026-03-13T12:00:00Z"));
        for (int number = 1; number <= 7; number++) {
            Instant start = rig.clock.instant().minus(Duration.ofDays(number));
            Hosted run = night(Cloud.EMR, number, 0, 0)
                    .past(start, start.plusSeconds(2 * 3600), number % 2 == 0)
                    .state(number == 7 ? "TERMINATED_WITH_ERRORS" : "TERMINATED");
            if (number % 2 == 0) {
                run.nativePolicy("{\"ComputeLimits\": {}}");
            }
        }
        Shell.Run run =
                new Shell(rig).run("assess nightly --measured --price 1 --report " + folder.resolve("page.html"));
        assertThat(run.out())
                .startsWith("Measured, not simulated.")
                .containsPattern("EMR managed scaling +3 +0 ")
                .containsPattern("Bellows \\(test\\) +4 +1 ");
        assertThat(Files.readString(folder.resolve("page.html")).split("<circle", -1))
                .hasSize(8);
    }
}
