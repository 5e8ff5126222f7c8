package io.bellows.model;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Fair sharing: the next task goes to the job with the fewest running, on the node with the most free memory. */
final class Scheduler {
    static final class Application {
        final Job job;
        final int number;
        final Set<Worker> visited = new LinkedHashSet<>();
        int waiting;
        int running;

        Application(Job job, int number) {
            this.job = job;
            this.number = number;
            waiting = job.tasks();
        }
    }

    static final class Task {
        final Application application;

        Task(Application application) {
            this.application = application;
        }
    }

    /** 16 TB, beyond any machine. */
    private static final int LARGEST_TASK_MB = 1 << 24;

    final Set<Application> live = new LinkedHashSet<>();
    final List<ClusterModel.Completion> completions = new ArrayList<>();
    int killed;

    private final Agenda agenda;
    private final Consumer<Worker> relieved;

    /** By the vcores of a task. */
    private final Map<Integer, WaitingJobs> queues = new TreeMap<>();

    private final TreeSet<Worker> open = new TreeSet<>(
            (a, b) -> a.freeMemoryMb != b.freeMemoryMb ? b.freeMemoryMb - a.freeMemoryMb : a.number - b.number);
    private int arrivals;

    /** {@code relieved} hears of each node that has lost a task or a job's data. */
    Scheduler(Agenda agenda, Consumer<Worker> relieved) {
        this.agenda = agenda;
        this.relieved = relieved;
    }

    void arrive(Job job) {
        Application application = new Application(job, arrivals++);
        live.add(application);
        change(application, 0, 0);
    }

    /** Call when a node's phase has changed. */
    void offer(Worker worker) {
        use(worker, 0, 0);
    }

    void dispatch() {
        while (!open.isEmpty()) {
            Application next = null;
            Worker home = null;
            for (Map.Entry<Integer, WaitingJobs> queue : queues.entrySet()) {
                Worker roomiest = queue.getValue().isEmpty() ? null : roomiestWith(queue.getKey());
                Application fits = roomiest == null ? null : queue.getValue().fairestWithin(roomiest.freeMemoryMb);
                if (fits != null && fits.equals(WaitingJobs.fairer(next, fits))) {
                    next = fits;
                    home = roomiest;
                }
            }
            if (next == null || home == null) {
                return;
            }
            start(next, home);
        }
    }

    private @Nullable Worker roomiestWith(int vcores) {
        for (Worker worker : open) {
            if (worker.freeVcores >= vcores) {
                return worker;
            }
        }
        return null;
    }

    private void start(Application application, Worker worker) {
        Job job = application.job;
        Task task = new Task(application);
        change(application, -1, 1);
        use(worker, job.taskMemoryMb(), job.taskVcores());
        worker.tasks.add(task);
        worker.visitors.add(application);
        application.visited.add(worker);
        agenda.in(Math.round(job.taskSeconds() * 1000), () -> finish(task, worker));
    }

    private void finish(Task task, Worker worker) {
        if (!worker.tasks.remove(task)) {
            return;
        }
        Application application = task.application;
        change(application, 0, -1);
        use(worker, -application.job.taskMemoryMb(), -application.job.taskVcores());
        if (application.waiting + application.running == 0) {
            live.remove(application);
            completions.add(new ClusterModel.Completion(application.job, agenda.now() / 1000.0));
            application.visited.forEach(visited -> visited.visitors.remove(application));
            application.visited.forEach(relieved);
        } else {
            relieved.accept(worker);
        }
    }

    /** The node's tasks are lost, and start again elsewhere. */
    void evict(Worker worker) {
        killed += worker.tasks.size();
        worker.tasks.forEach(task -> change(task.application, 1, -1));
        worker.tasks.clear();
    }

    private void change(Application application, int waiting, int running) {
        if (application.waiting == 0 && waiting == 0) {
            application.running += running;
            return;
        }
        queues.computeIfAbsent(application.job.taskVcores(), unused -> new WaitingJobs(0, LARGEST_TASK_MB))
                .update(application, () -> {
                    application.waiting += waiting;
                    application.running += running;
                });
    }

    private void use(Worker worker, int memoryMb, int vcores) {
        open.remove(worker);
        worker.freeMemoryMb -= memoryMb;
        worker.freeVcores -= vcores;
        if (worker.phase == Worker.Phase.ACTIVE && worker.freeMemoryMb > 0 && worker.freeVcores > 0) {
            open.add(worker);
        }
    }
}
