package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdleApplicationsTest {
    @Test
    void theNodesThatIdleApplicationsHoldAreCountedUntilOneWorksAgain() {
        Scene scene = new Scene("{max: 20, demand: balanced}", 3)
                .nodes(
                        Scene.node("a", 1).withSteadyFor("one"),
                        Scene.node("b", 1).withSteadyFor("one"),
                        Scene.node("c", 1).withSteadyFor("two"));
        scene.applications = Stream.of("one", "two")
                .map(id -> new YarnApplication(
                        id, "SPARK", Scene.START, 3, 1, null, "it has a fixed number of executors", true))
                .toList();
        SparkApplication idle = new SparkApplication("one", 4, 1024, null, List.of());
        scene.spark = List.of(idle, new SparkApplication("two", 4, 1024, null, List.of()));
        assertThat(scene.load(1, 0).decide().notes()).noneMatch(note -> note.contains("idle"));
        assertThat(scene.after(300).load(1, 0).decide().notes())
                .contains("2 idle applications have held 3 nodes for 5h: one and two");
        scene.spark = List.of(
                idle,
                new SparkApplication(
                        "two", 4, 1024, null, List.of(new SparkApplication.Stage(0, 0, 1, 0, null, null))));
        assertThat(scene.after(1).decide().notes()).contains("1 idle application has held 2 nodes for 5h1m: one");
    }
}
