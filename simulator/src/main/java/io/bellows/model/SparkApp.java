package io.bellows.model;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A Spark application to be run: queries, each of which is a graph of stages. Times count from the model's start.
 *
 * @param executors what its event log says of them. Without that, it has dynamic allocation and the model's usual executors
 */
public record SparkApp(String name, List<Query> queries, Optional<Executors> executors) {
    /**
     * The size and the number of an application's executors.
     *
     * @param slots the tasks that one executor runs at once
     * @param memoryMb zero for as much of a node's memory as it takes of its cores
     * @param least how many it keeps even when they are idle
     */
    public record Executors(int slots, int cores, int memoryMb, int least, int most) {
        /** Four slots each, with room on every node for one application master. */
        static Executors usual(Profile node) {
            int slots = Math.min(4, node.nodeVcores());
            return new Executors(slots, slots, roomMb(node) / node.nodeVcores() * slots, 0, Integer.MAX_VALUE);
        }

        private static int roomMb(Profile node) {
            return Math.max(node.nodeVcores(), node.nodeMemoryMb() - SparkView.MASTER_MB);
        }

        /** One that is larger than a node gets a whole node. */
        Executors on(Profile node) {
            return new Executors(
                    slots,
                    Math.min(cores, node.nodeVcores()),
                    Math.min(memoryMb > 0 ? memoryMb : roomMb(node) / node.nodeVcores() * cores, roomMb(node)),
                    least,
                    most);
        }

        /** How much of a node one takes. */
        public double share(Profile node) {
            return Math.min(1, Math.max((double) cores / node.nodeVcores(), (double) memoryMb / node.nodeMemoryMb()));
        }
    }

    public SparkApp(String name, List<Query> queries) {
        this(name, queries, Optional.empty());
    }

    /**
     * It starts no earlier than its submit time, and no earlier than {@code pauseSeconds} after the end of the query
     * whose index is {@code after}, if that is not negative.
     *
     * @param stages with every parent before its children
     */
    public record Query(double submitSeconds, int after, double pauseSeconds, List<Stage> stages) {
        public double taskSeconds() {
            return stages.stream()
                    .mapToDouble(stage -> IntStream.range(0, stage.tasks())
                            .mapToDouble(stage::secondsOf)
                            .sum())
                    .sum();
        }

        /** How long it would take on unlimited nodes. */
        public double criticalPathSeconds() {
            double[] ends = new double[stages.size()];
            for (int index = 0; index < ends.length; index++) {
                Stage stage = stages.get(index);
                double ready = stage.parents.stream()
                        .mapToDouble(parent -> ends[parent])
                        .max()
                        .orElse(0);
                ends[index] = ready + stage.cycle.stream().limit(stage.tasks).reduce(0.0, Math::max);
            }
            return Arrays.stream(ends).max().orElse(0);
        }
    }

    /**
     * A stage, which runs when its parents are complete.
     *
     * @param parents indexes among the query's stages
     * @param cycle the lengths of its tasks in seconds, repeated if there are more tasks
     * @param leavesOutput whether its children read files that its tasks leave on their nodes
     */
    public record Stage(List<Integer> parents, int tasks, List<Double> cycle, boolean leavesOutput) {
        private static final double[] SPREAD = {1, 0.7, 1.2, 0.8, 1.5, 0.9, 1.1, 0.8};
        private static final int STEP_SECONDS = 5;

        /** A stage of which only the mean length of a task is known. */
        public static Stage around(List<Integer> parents, int tasks, double meanSeconds) {
            List<Double> cycle = Arrays.stream(SPREAD)
                    .mapToObj(factor ->
                            (double) STEP_SECONDS * Math.max(1, Math.round(factor * meanSeconds / STEP_SECONDS)))
                    .toList();
            return new Stage(parents, tasks, cycle, true);
        }

        public double secondsOf(int task) {
            return cycle.get(task % cycle.size());
        }
    }

    public double submitSeconds() {
        return queries.stream().mapToDouble(Query::submitSeconds).min().orElse(0);
    }

    public long tasks() {
        return queries.stream()
                .flatMap(query -> query.stages().stream())
                .mapToLong(Stage::tasks)
                .sum();
    }

    public SparkApp later(double seconds) {
        List<Query> moved = queries.stream()
                .map(query -> new Query(query.submitSeconds + seconds, query.after, query.pauseSeconds, query.stages))
                .toList();
        return new SparkApp(name, moved, executors);
    }
}
