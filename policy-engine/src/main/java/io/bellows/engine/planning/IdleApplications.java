package io.bellows.engine.planning;

import io.bellows.engine.Memory;
import io.bellows.engine.memory.Keep;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.KeepWords;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells what open applications without any task cost, since only their owners can end them. */
final class IdleApplications {
    private static final Duration WORTH_A_WORD = Duration.ofMinutes(15);

    private IdleApplications() {}

    static Memory observe(Situation situation, Memory memory) {
        List<YarnApplication> open = situation.snapshot().applications();
        if (open == null) {
            return memory;
        }
        Map<String, Boolean> idleInSpark = situation
                .snapshot()
                .eachSparkApplication()
                .collect(Collectors.toMap(
                        SparkApplication::id, spark -> spark.stages().isEmpty(), Boolean::logicalAnd));
        return memory.withIdleApplications(open.stream()
                .filter(application -> idleInSpark.getOrDefault(application.id(), application.containers() == 1))
                .map(YarnApplication::id)
                .distinct()
                .collect(Collectors.toMap(
                        id -> id, id -> memory.idleApplications().getOrDefault(id, situation.now()))));
    }

    /** For example "3 idle applications have held 14 nodes for 5h". The time is the shortest of theirs. */
    static Optional<String> note(Situation situation, Memory memory) {
        Function<Keep, Duration> idleFor = keep -> Duration.between(
                memory.idleApplications().getOrDefault(keep.owner(), situation.now()), situation.now());
        List<Keep> held = memory.protection().keeps().byNode().values().stream()
                .filter(keep ->
                        situation.manages(keep.pool()) && idleFor.apply(keep).compareTo(WORTH_A_WORD) >= 0)
                .toList();
        long owners = held.stream().map(Keep::owner).distinct().count();
        return held.stream()
                .map(idleFor)
                .min(Comparator.naturalOrder())
                .map(time -> owners + (owners == 1 ? " idle application has" : " idle applications have") + " held "
                        + held.size() + (held.size() == 1 ? " node" : " nodes") + " for "
                        + Text.duration(time.truncatedTo(ChronoUnit.MINUTES)) + ": " + KeepWords.owners(held));
    }
}
