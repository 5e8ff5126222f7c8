package io.bellows.model;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One stage of a running query: which of its tasks are done, and where their output lies. */
final class StageRun {
    final SparkApp.Stage plan;
    final int id;
    final List<StageRun> parents;
    final List<StageRun> children = new ArrayList<>();
    final BitSet waiting = new BitSet();
    final Map<Worker, BitSet> outputs = new LinkedHashMap<>();
    int running;
    int missing;
    int ended;
    double endedSeconds;
    long firstTaskAt = -1;
    long notBefore;

    /** Whether anything still depends on its missing tasks. */
    boolean needed = true;

    StageRun(SparkApp.Stage plan, int id, List<StageRun> parents) {
        this.plan = plan;
        this.id = id;
        this.parents = parents;
        parents.forEach(parent -> parent.children.add(this));
        missing = plan.tasks();
        waiting.set(0, missing);
    }

    boolean hasInput() {
        return parents.stream().allMatch(parent -> parent.missing == 0);
    }

    boolean canRun(long now) {
        return needed && now >= notBefore && hasInput();
    }

    void finish(int task, Worker worker) {
        running--;
        missing--;
        ended++;
        endedSeconds += plan.secondsOf(task);
        if (plan.leavesOutput() && !children.isEmpty()) {
            outputs.computeIfAbsent(worker, unused -> new BitSet()).set(task);
        }
    }

    void lose(Worker worker) {
        BitSet lost = outputs.remove(worker);
        if (lost != null) {
            missing += lost.cardinality();
            waiting.or(lost);
        }
    }

    /** Call on the children first. A stage that was complete runs again only for a child that still needs it. */
    void reconsider() {
        needed = missing > 0 && (children.isEmpty() || children.stream().anyMatch(child -> child.needed));
    }
}
