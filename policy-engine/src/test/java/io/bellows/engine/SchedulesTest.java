package io.bellows.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.WarmFloor;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulesTest {
    private static Decision at(String time, String schedule, int size) {
        Scene scene = new Scene("{max: 50, schedules: [{zone: Europe/Berlin, for: 1h, " + schedule + "}]}", size);
        scene.now = Instant.parse(time);
        return scene.decide();
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03-28T06:59:59Z,false",
        "2026-03-28T07:00:00Z,true",
        "2026-03-28T08:00:00Z,false",
        "2026-03-29T06:00:00Z,true",
        "2026-03-29T07:00:00Z,false",
        "2026-10-25T06:30:00Z,false",
        "2026-10-25T07:30:00Z,true"
    })
    void aFloorFollowsLocalTimeAcrossDaylightSavingWithoutMetrics(String time, boolean open) {
        assertThat(at(time, "cron: '0 8 * * *', min: 10", 2).targets()).isEqualTo(open ? Map.of("task", 10) : Map.of());
    }

    @Test
    void aStartThatDaylightSavingSkipsComesAnHourLater() {
        assertThat(at("2026-03-29T02:15:00Z", "cron: '30 2 * * *', min: 10", 2).acts())
                .isTrue();
    }

    @Test
    void aCeilingDrainsAndAFreezeOutranksTheBounds() {
        assertThat(at("2026-03-02T07:10:00Z", "cron: '0 8 * * MON-FRI', max: 5", 9))
                .extracting(Decision::targets, Decision::gracefulDecommissionTimeoutSeconds)
                .containsExactly(Map.of("task", 5), 86_400L);
        assertThat(at("2026-03-02T07:10:00Z", "cron: '0 8 * * MON-FRI', freeze: true", 90)
                        .reason())
                .isEqualTo(Reason.FROZEN);
    }

    @Test
    void aWarmFloorStopsAtTheMaximum() {
        Scene scene = new Scene("max: 20", 2);
        scene.warm = WarmFloor.of(60, Scene.START.plusSeconds(60), "");
        assertThat(scene.decide())
                .extracting(Decision::targets, decision -> decision.sizes().max())
                .containsExactly(Map.of("task", 20), 20);
    }
}
