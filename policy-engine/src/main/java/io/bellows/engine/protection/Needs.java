package io.bellows.engine.protection;

import static java.util.Objects.requireNonNullElse;

import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.engine.memory.Keep;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.memory.NodeActivity;
import io.bellows.engine.memory.Protection;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads from one snapshot what each of its nodes is needed for. */
final class Needs {
    /** How long a node's data is taken to be needed after its last container, where Spark does not say. */
    private static final Duration DATA_LIFE = Duration.ofMinutes(40);

    /** The owner, in a recording that names none. */
    private static final String SOMEONE = "a running application";

    private final Policy policy;
    private final Snapshot snapshot;
    private final NodeActivity activity;
    private final Protection known;
    private final List<YarnApplication> applications;
    private final List<SparkApplication> spark;
    private final Set<String> poolsWithData;
    private final Optional<String> awaitsExecutors;

    /** The applications that Spark has told of before, and whose nodes it has not given this time. */
    private final List<YarnApplication> silent;

    /** {@code activity} includes this snapshot, and {@code known} is from before it. */
    Needs(Policy policy, Snapshot snapshot, NodeActivity activity, Protection known) {
        this.activity = activity;
        this.policy = policy;
        this.snapshot = snapshot;
        this.known = known;
        applications = requireNonNullElse(snapshot.applications(), List.of());
        spark = requireNonNullElse(snapshot.spark(), List.of());
        poolsWithData = snapshot.pools().stream()
                .filter(pool -> Guards.holdsJobData(policy, pool))
                .map(Pool::id)
                .collect(Collectors.toSet());
        awaitsExecutors = spark.stream()
                .filter(application -> application.stages().stream().anyMatch(stage -> stage.waitingTasks() > 0))
                .map(SparkApplication::id)
                .findFirst();
        silent = applications.stream()
                .filter(application -> !application.placed() && known.answered().contains(application.id()))
                .toList();
    }

    /** A node that is not listed has left the cluster. */
    Keeps of(List<YarnNode> nodes) {
        Map<String, Keep> keeps = new HashMap<>();
        nodes.forEach(node -> of(node).ifPresent(keep -> keeps.put(node.id(), keep)));
        return new Keeps(keeps);
    }

    /** Nothing if no application needs the node. */
    private Optional<Keep> of(YarnNode node) {
        return lasting(node)
                .or(() -> poolsWithData.contains(node.pool()) ? reported(node) : Optional.empty())
                .or(() -> unanswered(node))
                .or(() -> poolsWithData.contains(node.pool()) ? likely(node) : Optional.empty());
    }

    private Optional<Keep> lasting(YarnNode node) {
        if (node.applicationMaster()) {
            return needed(
                    node, Keep.Kind.MASTER, idOf(application -> node.id().equals(application.masterNode())), null);
        }
        return node.steadyFor() == null ? Optional.empty() : needed(node, Keep.Kind.STEADY, node.steadyFor(), null);
    }

    /** What Spark has on the node. Output of a job that still runs cannot expire before the job has ended. */
    private Optional<Keep> reported(YarnNode node) {
        String owner = requireNonNullElse(
                node.neededBy(), spark.size() == 1 ? spark.get(0).id() : SOMEONE);
        Instant earliest = snapshot.time().plus(policy.keepShuffleFor());
        if (requireNonNullElse(node.shuffleMb(), 0.0) > 0) {
            return needed(
                    node,
                    Keep.Kind.DATA,
                    owner,
                    requireNonNullElse(node.neededUntil(), earliest)
                            .plusMillis(999)
                            .truncatedTo(ChronoUnit.SECONDS));
        }
        if (requireNonNullElse(node.runningTasks(), 0) > 0) {
            return needed(node, Keep.Kind.TASKS, owner, null);
        }
        // An executor that is still starting has a container, and Spark does not list it yet.
        return awaitsExecutors
                .filter(unused -> node.askedOfSpark() && node.containers() > 0)
                .flatMap(waiting -> needed(node, Keep.Kind.TASKS, waiting, null));
    }

    /** A silent application may need what it needed before, and any node that has worked since it began. */
    private Optional<Keep> unanswered(YarnNode node) {
        Optional<String> owner = known.keeps()
                .of(node)
                .filter(keep -> keep.why() == Keep.Kind.STEADY
                        || (poolsWithData.contains(node.pool())
                                && (keep.why() == Keep.Kind.DATA || keep.why() == Keep.Kind.TASKS)))
                .map(Keep::owner)
                .filter(id -> isSilent(id, node));
        return owner.or(() -> silent.stream()
                        .filter(application -> poolsWithData.contains(node.pool())
                                && activity.mayHaveWorkedSince(node, application.started(), snapshot.time()))
                        .map(YarnApplication::id)
                        .findFirst())
                .map(id -> known.keeps()
                        .of(node)
                        .filter(keep -> keep.owner().equals(id) && keep.why() != Keep.Kind.MASTER)
                        .orElseGet(() -> new Keep(node.pool(), Keep.Kind.DATA, id, null, true))
                        .doubted());
    }

    /** A recording need not list the applications. Each is then taken to live for as long as anything runs. */
    private boolean isSilent(String id, YarnNode node) {
        return snapshot.applications() == null
                ? !known.answered().isEmpty() && !node.knownFromSpark()
                : silent.stream().anyMatch(application -> application.id().equals(id));
    }

    /** YARN does not say where files lie. Any node that has worked since an unread application's job began may have some. */
    private Optional<Keep> likely(YarnNode node) {
        Instant oldest = node.askedOfSpark() ? node.oldestUnread() : node.oldestApplication();
        Instant until = activity.lastBusy(node, snapshot.time())
                .plus(Collections.max(List.of(DATA_LIFE, policy.keepShuffleFor())));
        if (oldest == null
                || !snapshot.time().isBefore(until)
                || !activity.workedForAJobSince(node, oldest, snapshot.time())) {
            return Optional.empty();
        }
        Optional<String> owner = applications.isEmpty()
                ? Optional.of(SOMEONE)
                : applications.stream()
                        .filter(application -> application.leavesData()
                                && !application.placed()
                                && activity.jobBegan(application)
                                        .filter(began -> activity.workedForAJobSince(node, began, snapshot.time()))
                                        .isPresent())
                        .min(Comparator.comparing(YarnApplication::started))
                        .map(YarnApplication::id);
        return owner.flatMap(id -> needed(node, Keep.Kind.LIKELY_DATA, id, until));
    }

    private String idOf(Predicate<YarnApplication> which) {
        return applications.stream()
                .filter(which)
                .map(YarnApplication::id)
                .findFirst()
                .orElse(SOMEONE);
    }

    private static Optional<Keep> needed(YarnNode node, Keep.Kind kind, String owner, @Nullable Instant until) {
        return Optional.of(new Keep(node.pool(), kind, owner, until, false));
    }
}
