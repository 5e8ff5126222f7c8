package io.bellows.model;

/** A number of like tasks that arrive together, some seconds after the model's start. */
public record Job(double submitSeconds, int tasks, double taskSeconds, int taskMemoryMb, int taskVcores) {
    /** The share of a node that one task takes, by whichever resource it needs more of. */
    public double share(Profile profile) {
        return Math.max((double) taskMemoryMb / profile.nodeMemoryMb(), (double) taskVcores / profile.nodeVcores());
    }

    public double nodeSeconds(Profile profile) {
        return tasks * taskSeconds * share(profile);
    }

    public Job later(double seconds) {
        return new Job(submitSeconds + seconds, tasks, taskSeconds, taskMemoryMb, taskVcores);
    }
}
