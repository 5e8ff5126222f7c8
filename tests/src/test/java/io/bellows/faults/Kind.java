package io.bellows.faults;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** What a history has beyond a cluster of instance groups that is scaled on the cloud's metrics. */
public enum Kind {
    YARN,
    FLEET,
    CORE,
    SPARK,
    TRINO,
    /** An operator sets floors, and raises the maximum for a time. */
    WARM,
    /** An earlier run of the cluster's job has left a forecast that expects work during the storm. */
    FORECAST;

    static Set<Kind> draw(Random random, boolean emr) {
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        Map<Kind, Double> chances = Map.of(
                YARN, 0.15, FLEET, emr ? 0.3 : 0, CORE, 0.15, SPARK, 0.15, TRINO, 0.2, WARM, 0.15, FORECAST, 0.15);
        Arrays.stream(values())
                .filter(kind -> random.nextDouble() < chances.get(kind))
                .forEach(kinds::add);
        if (kinds.contains(SPARK)) {
            kinds.add(YARN);
        }

        return kinds;
    }
}
