package io.bellows.runtimes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.Settings;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.testing.Rig;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The last release and this one take turns at one cluster, on one store. */
@Tag("external")
class RollbackTest {
    /** The release's own handler, from its own jar. */
    private static Method handle(ClassLoader release, Cloud cloud) throws ReflectiveOperationException {
        return release.loadClass(cloud == Cloud.EMR ? "io.bellows.aws.ScalingHandler" : "io.bellows.gcp.PubSubFunction")
                .getMethod("handle", String.class);
    }

    @ParameterizedTest
    @CsvSource({"EMR,j-A", "DATAPROC,a"})
    void eachCarriesOnFromWhatTheOtherStoredEvenInMidResize(Cloud cloud, String id) throws Exception {
        URL jar = Path.of(System.getProperty("bellows.release"), "cli/target/bellows.jar")
                .toUri()
                .toURL();
        try (Rig rig = new Rig(cloud);
                URLClassLoader release = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
            rig.policy("{max: 30, demand: balanced, readYarn: true}");
            ClusterModel model = rig.cluster(id, 1, 0).model();
            model.load(200, Duration.ofMinutes(10));
            Class<?> settings = release.loadClass(Settings.class.getName());
            Method handle = handle(release, cloud);
            List<String> oldLog = new ArrayList<>();
            Object old = handle.getDeclaringClass()
                    .getConstructor(settings, Clock.class, Consumer.class)
                    .newInstance(
                            settings.getConstructor(Map.class).newInstance(rig.settings), rig.clock, (Consumer<Object>)
                                    record -> oldLog.add(record.toString()));
            int largest = 0;
            for (int minute = 0; minute < 90; minute++) {
                if (minute / 2 % 2 == 0) {
                    rig.tick();
                } else {
                    handle.invoke(old, rig.tickEvent());
                }
                largest = Math.max(largest, model.pools().get(1).running());
                rig.after(1);
            }
            assertThat(oldLog).anyMatch(line -> line.contains("snapshot"));
            assertThat(Stream.concat(oldLog.stream(), rig.log.stream().map(JsonNode::toString)))
                    .noneMatch(line -> line.contains("\"cause\"") || line.contains("Someone else"));
            assertThat(List.of(largest > 5, model.finished())).containsOnly(true);
            assertThat(model.pools().get(1).running()).isZero();
        }
    }
}
