package io.bellows.model;

import io.bellows.policy.Metrics;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Counts what a ResourceManager would report. It runs at every sample of a long trace, so each list is walked once. */
final class Census {
    private Census() {}

    /** As in YARN, a draining node counts toward the totals with what it still runs. */
    static void ofWorkers(List<WorkerPool> pools, Map<String, Double> figures) {
        double usedMb = 0;
        double freeMb = 0;
        double usedVcores = 0;
        double freeVcores = 0;
        double containers = 0;
        double active = 0;
        for (WorkerPool pool : pools) {
            for (Worker worker : pool.workers) {
                usedMb += worker.usedMemoryMb();
                usedVcores += worker.usedVcores();
                containers += worker.containers();
                if (worker.phase == Worker.Phase.ACTIVE) {
                    freeMb += Math.max(0, worker.freeMemoryMb);
                    freeVcores += worker.freeVcores;
                    active++;
                }
            }
        }
        figures.put(Metrics.MEMORY_ALLOCATED, usedMb);
        figures.put(Metrics.MEMORY_AVAILABLE, freeMb);
        figures.put(Metrics.MEMORY_RESERVED, 0.0);
        figures.put(Metrics.MEMORY_TOTAL, usedMb + freeMb);
        figures.put(Metrics.VCORES_ALLOCATED, usedVcores);
        figures.put(Metrics.VCORES_AVAILABLE, freeVcores);
        figures.put(Metrics.VCORES_TOTAL, usedVcores + freeVcores);
        figures.put(Metrics.CONTAINERS_ALLOCATED, containers);
        figures.put(Metrics.ACTIVE_NODES, active);
    }

    static void ofJobs(Collection<Scheduler.Application> live, Map<String, Double> figures) {
        double waiting = 0;
        double waitingMb = 0;
        double waitingVcores = 0;
        double started = 0;
        for (Scheduler.Application app : live) {
            waiting += app.waiting;
            waitingMb += (double) app.waiting * app.job.taskMemoryMb();
            waitingVcores += (double) app.waiting * app.job.taskVcores();
            started += app.running > 0 || app.driver != null ? 1 : 0;
        }
        figures.put(Metrics.CONTAINERS_PENDING, waiting);
        figures.put(Metrics.MEMORY_PENDING, waitingMb);
        figures.put(Metrics.VCORES_PENDING, waitingVcores);
        figures.put(Metrics.APPS_RUNNING, started);
        figures.put(Metrics.APPS_PENDING, live.size() - started);
    }
}
