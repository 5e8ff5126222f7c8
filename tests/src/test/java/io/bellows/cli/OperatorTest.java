package io.bellows.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.cli.Shell.Run;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import io.bellows.engine.Cloud;
import io.bellows.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands tell an operator when things are not as they seem. */
class OperatorTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    private final Shell shell = new Shell(rig);

    @Test
    void whenTicksStopStatusAndDoctorSaySoAndFail() {
        rig.cluster("j-A", 2, 99);
        rig.tick();
        assertThat(shell.run("status").exit()).isZero();
        rig.after(12);
        for (String command : List.of("status", "status emr:j-A", "doctor emr:j-A")) {
            Run run = shell.run(command);
            assertThat(run.out()).contains("Last pass 12m ago");
            assertThat(run.exit()).isOne();
        }
        assertThat(shell.run("status emr:j-A --json")
                        .json()
                        .path("resizeInFlight")
                        .isNull())
                .isTrue();
    }

    @Test
    void aQuietClusterThatIsTickedIsNotTakenForForgotten() {
        rig.cluster("j-A", 2, 20);
        rig.ticks(25);
        assertThat(shell.run("status").exit()).isZero();
        assertThat(shell.run("history emr:j-A").out()).contains("no change").doesNotContain("live");
    }

    @Test
    void resizeAndResumeSayThatASizeAboveTheMaximumWillNotStand() {
        rig.cluster("j-A", 2, 999);
        shell.run("pause emr:j-A --for 4h");
        assertThat(shell.run("resize emr:j-A --pool ig-TASK --to 30 --yes").err())
                .contains("will shrink the cluster back", "30 → 20", "paused until 2026-03-02T13:00:00Z");
        assertThat(shell.run("resume emr:j-A").err()).contains("will shrink the cluster back");
    }

    @Test
    void aStateFolderThatDoesNotExistIsNotMadeUp(@TempDir Path folder) {
        rig.cluster("j-A", 2, 9);
        rig.settings.put(Settings.STATE, folder.resolve("bellows-state").toString());
        assertThat(shell.run("pause emr:j-A").err()).contains("no such folder");
        assertThat(shell.run("resize emr:j-A --pool ig-TASK --to 3 --yes").err())
                .contains("was not paused");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void anUnknownClusterAndCorruptStateFail() {
        rig.cluster("j-A", 2, 9);
        assertThat(shell.run("history emr:j-NOPE").exit()).isOne();
        rig.handler().deployment().store().orElseThrow().write("j-A", "{", Optional.empty(), rig.clock.instant());
        Run status = shell.run("status");
        assertThat(status.out()).containsPattern("unknown +unknown +failing +never +error");
        assertThat(status.exit()).isOne();
    }

    @Test
    void aCommandKeepsTheFieldsThatAnotherReleasesFunctionStored() {
        try (Rig other = new Rig(Cloud.EMR)) {
            other.cluster("j-A", 2, 20);
            other.alarm("j-A");
            Store store = other.handler().deployment().store().orElseThrow();
            Store.Stored old = store.read("j-A").orElseThrow();
            store.write(
                    "j-A",
                    old.document().replaceAll("\"(memory|watch)\":\\{", "$0\"novel\":1,"),
                    Optional.of(old.revision()),
                    other.clock.instant());
            Stream.of("pause j-A", "resume j-A", "warm j-A --min 1 --for 1h")
                    .forEach(line ->
                            assertThat(new Shell(other).run(line).exit()).isZero());
            assertThat(Json.parse(store.read("j-A").orElseThrow().document()).findValues("novel"))
                    .hasSize(2);
        }
    }
}
