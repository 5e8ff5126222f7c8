package io.bellows.core.sources;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.readings.YarnNodeBuilder;
import io.bellows.policy.Metrics;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingsTest {
    /** The list has one application with two containers. One that ends between two of YARN's answers explains either count alone. */
    @ParameterizedTest
    @CsvSource({"2,3,false,false", "2,2,false,true", "1,3,false,true", "2,3,true,true"})
    void aListOfApplicationsIsNotBelievedIfBothTheCountAndTheNodesShowMore(
            double running, int containers, boolean lost, boolean believed) {
        YarnNode node = YarnNodeBuilder.builder()
                .id("a")
                .pool("task")
                .containers(containers)
                .sick(lost)
                .build();
        YarnApplication listed =
                new YarnApplication("application_1_0001", "SPARK", Asking.NOW, 2, 2048, "a", null, false);
        Readings read = Readings.ofYarn(
                Map.of(Metrics.APPS_RUNNING, running), List.of(node), List.of(listed), Map.of(), List.of());
        assertThat(read.nodes() != null).isEqualTo(believed);
        assertThat(read.doubt() == null).isEqualTo(believed);
    }
}
