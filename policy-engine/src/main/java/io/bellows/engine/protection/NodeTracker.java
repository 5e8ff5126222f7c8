package io.bellows.engine.protection;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Memory;
import io.bellows.engine.Snapshot;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.memory.NodeActivity;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.memory.RecentUse;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Brings what is known of the nodes up to date. Only evidence ends a node's protection. */
public final class NodeTracker {
    /** A list bears the time at which its pass began. The pass may be slow, and its clock may be behind. */
    private static final Duration LATEST_LISTING = Duration.ofMinutes(3);

    private NodeTracker() {}

    /** The memory after one more look. */
    public static Memory observe(Situation situation, Memory memory) {
        Policy policy = situation.policy();
        Snapshot snapshot = situation.snapshot();
        Protection known = memory.protection();
        List<YarnNode> nodes = snapshot.nodes();
        if (nodes == null) {
            boolean ended = situation.source(Source.YARN) == SourceState.OFF || emptySinceLastList(situation, memory);
            RecentUse use = new Guards(situation, memory).dataAtRisk()
                    ? new TotalsGuard(situation, memory).observe()
                    : RecentUse.NONE;
            return memory.withUse(use)
                    .withProtection(
                            ended
                                    ? known.withKeeps(Keeps.NONE).withAnswered(List.of())
                                    : known.withKeeps(known.keeps().doubted()));
        }
        boolean workWaits = situation.series(Metrics.CONTAINERS_PENDING).currentOrZero() > 0;
        List<YarnApplication> applications = snapshot.eachApplication().toList();
        NodeActivity activity =
                memory.activity().after(nodes, applications, workWaits, policy.keepShuffleFor(), snapshot.time());
        Protection asked = known.withAnswered(
                situation.source(Source.SPARK) == SourceState.OFF ? List.of() : stillAnswered(known, snapshot, nodes));
        return memory.withUse(RecentUse.NONE)
                .withActivity(activity)
                .withProtection(asked.withKeeps(new Needs(policy, snapshot, activity, asked).of(nodes)));
    }

    /** Whether trusted totals, newer than the last list of nodes, show that no container runs at all. */
    private static boolean emptySinceLastList(Situation situation, Memory memory) {
        Instant listedAt =
                requireNonNullElse(memory.activity().seenAt(), Instant.EPOCH).plus(LATEST_LISTING);
        return situation
                        .series(Metrics.CONTAINERS_ALLOCATED)
                        .current()
                        .filter(sample -> sample.dated() && sample.value() == 0 && listedAt.isBefore(sample.time()))
                        .isPresent()
                && new DataQuality(situation, memory).doubt().isEmpty();
    }

    private static List<String> stillAnswered(Protection known, Snapshot snapshot, List<YarnNode> nodes) {
        Stream<String> now = snapshot.eachSparkApplication().map(SparkApplication::id);
        return Stream.concat(known.answered().stream().filter(id -> mayRun(id, snapshot, nodes)), now)
                .distinct()
                .sorted()
                .toList();
    }

    private static boolean mayRun(String id, Snapshot snapshot, List<YarnNode> nodes) {
        List<YarnApplication> listed = snapshot.applications();
        return listed == null
                ? nodes.stream()
                        .anyMatch(node ->
                                !node.knownFromSpark() && (node.containers() > 0 || node.oldestApplication() != null))
                : listed.stream().anyMatch(application -> application.id().equals(id));
    }

    /** Whether nodes stay only because YARN or Spark, though asked, did not say. */
    public static boolean blind(Snapshot snapshot, Keeps keeps) {
        return keeps.anyInDoubt()
                && (snapshot.nodes() == null || snapshot.nodes().stream().anyMatch(YarnNode::askedOfSpark));
    }
}
