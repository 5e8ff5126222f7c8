package io.bellows.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitsTest {
    @Test
    void aFigurePastItsLimitOrAResultWithoutFiguresFailsTheBenchmark() {
        assertThat(Limits.broken("mutations", Json.object().put("caught", 0.85)))
                .isEmpty();
        assertThat(Limits.broken("mutations", Json.object().put("caught", 0.84)))
                .singleElement()
                .asString()
                .contains("/caught is 0.84");
        assertThat(Limits.broken("robustness", Json.object().putPOJO("emr", List.of(0.1, 9, Double.NaN))))
                .hasSize(2);
        assertThat(Limits.broken("quality", Json.object())).isNotEmpty();
    }
}
