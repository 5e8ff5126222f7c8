package io.bellows.assess.usage;

import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * What a node costs an hour, with the fee of EMR or Dataproc.
 *
 * @param sources a sentence for each price, and for each one that could not be found
 */
public record Prices(String currency, Map<Usage.Kind, Double> hourly, List<String> sources) {
    public boolean cover(Usage usage) {
        return hourly.keySet().containsAll(usage.kinds());
    }

    /** Nothing if any of the hours has no price. */
    public OptionalDouble of(Map<Usage.Kind, Double> hours) {
        return hours.entrySet().stream().allMatch(kind -> kind.getValue() == 0 || hourly.containsKey(kind.getKey()))
                ? OptionalDouble.of(hours.entrySet().stream()
                        .mapToDouble(kind -> kind.getValue() * hourly.getOrDefault(kind.getKey(), 0.0))
                        .sum())
                : OptionalDouble.empty();
    }
}
