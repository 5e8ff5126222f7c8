package io.bellows.engine.memory;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.protection.Needs;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Policy;
import io.bellows.policy.Shuffle;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that is known of which nodes the jobs need. Between two stages of a job a node runs nothing, but holds the files that
 * the next stage reads. If the node goes, the job must make them again.
 *
 * @param answered the running applications that Spark has told of at least once
 */
public record Protection(NodeActivity activity, Keeps keeps, List<String> answered) {
    /** Whether jobs leave data on the pool's nodes. Under Enhanced Flexibility Mode it is on the primary workers. */
    public static boolean holdsJobData(Policy policy, Pool pool) {
        return policy.shuffle() == Shuffle.LOCAL && !pool.has(Pool.Trait.IMMEDIATE_REMOVAL);
    }

    /**
     * What is known after one more look.
     *
     * @param emptyAt when trusted totals last showed that no container runs at all, if their newest point shows that
     */
    public Protection after(Policy policy, Snapshot snapshot, boolean workWaits, Optional<Instant> emptyAt) {
        List<YarnNode> nodes = snapshot.nodes();
        if (nodes == null) {
            Instant seenAt = requireNonNullElse(activity.seenAt(), Instant.EPOCH);
            boolean ended =
                    !policy.readYarn() || emptyAt.filter(seenAt::isBefore).isPresent();
            return new Protection(activity, ended ? Keeps.NONE : keeps.doubted(), ended ? List.of() : answered);
        }
        Protection seen = new Protection(
                activity.after(nodes, workWaits, policy.keepShuffleFor(), snapshot.time()),
                keeps,
                policy.readSpark() ? stillAnswered(snapshot, nodes) : List.of());
        return new Protection(seen.activity, keeps.after(nodes, new Needs(policy, snapshot, seen)::of), seen.answered);
    }

    private List<String> stillAnswered(Snapshot snapshot, List<YarnNode> nodes) {
        Stream<String> now =
                Stream.ofNullable(snapshot.spark()).flatMap(List::stream).map(SparkApplication::id);
        return Stream.concat(answered.stream().filter(id -> mayRun(id, snapshot, nodes)), now)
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

    /** Whether a Spark application is running that has not answered. A driver that is starting or shutting down looks like that. */
    public boolean missesAnAnswer(Snapshot snapshot) {
        Set<String> read = Stream.ofNullable(snapshot.spark())
                .flatMap(List::stream)
                .map(SparkApplication::id)
                .collect(Collectors.toSet());
        return !read.containsAll(answered)
                || (snapshot.spark() != null
                        && Stream.ofNullable(snapshot.applications())
                                .flatMap(List::stream)
                                .anyMatch(application -> application.isSpark() && !read.contains(application.id())));
    }

    /** Whether nodes stay only because YARN or Spark, though asked, did not say. */
    public boolean blind(Snapshot snapshot) {
        return keeps.anyInDoubt()
                && (snapshot.nodes() == null || snapshot.nodes().stream().anyMatch(YarnNode::askedOfSpark));
    }
}
