package io.bellows.model;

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
    /** An application that asks for containers and gives them back itself. */
    interface Driver {
        void granted(Task container, Worker worker);

        /** A node that it has had a container on has begun or stopped draining, or has gone. */
        void nodeChanged(Worker worker);
    }

    static final class Application {
        final @Nullable Driver driver;
        final Job job;
        final int number;
        final Set<Worker> visited = new LinkedHashSet<>();
        int waiting;
        int running;

        Application(Job job, int number, @Nullable Driver driver) {
            this.driver = driver;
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
    int killed;

    private final Agenda agenda;
    private final Consumer<Job> finished;

    /** By the vcores of a task. */
    private final Map<Integer, WaitingJobs> queues = new TreeMap<>();

    private final TreeSet<Worker> open = new TreeSet<>(
            (a, b) -> a.freeMemoryMb != b.freeMemoryMb ? b.freeMemoryMb - a.freeMemoryMb : a.number - b.number);
    private int arrivals;

    Scheduler(Agenda agenda, Consumer<Job> finished) {
        this.agenda = agenda;
        this.finished = finished;
    }

    void arrive(Job job) {
        register(job, null);
    }

    /** With a driver, the job gives only the size of a container. */
    Application register(Job job, @Nullable Driver driver) {
        Application application = new Application(job, arrivals++, driver);
        live.add(application);
        change(application, 0, 0);
        return application;
    }

    /** Gives a master its memory at once, even on a node that is full. */
    Task placeMaster(Worker worker) {
        Task master = new Task(new Application(new Job(0, 0, 0, SparkView.MASTER_MB, 0), -1, null));
        use(worker, SparkView.MASTER_MB, 0);
        worker.tasks.add(master);
        return master;
    }

    void ask(Application application, int containers) {
        if (containers != application.waiting && live.contains(application)) {
            change(application, containers - application.waiting, 0);
        }
    }

    void release(Task container, Worker worker) {
        if (free(container, worker)) {
            worker.pool.leaveIfDrained(worker);
        }
    }

    void end(Application application) {
        ask(application, 0);
        live.remove(application);
        application.visited.forEach(visited -> visited.visitors.remove(application));
        application.visited.forEach(visited -> visited.pool.leaveIfDrained(visited));
    }

    /** Call when a node's phase has changed. */
    void offer(Worker worker) {
        use(worker, 0, 0);
        for (Application visitor : List.copyOf(worker.visitors)) {
            if (visitor.driver != null) {
                visitor.driver.nodeChanged(worker);
            }
        }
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
        if (application.driver != null) {
            application.driver.granted(task, worker);
        } else {
            agenda.in(Math.round(job.taskSeconds() * 1000), () -> finish(task, worker));
        }
    }

    private boolean free(Task task, Worker worker) {
        if (!worker.tasks.remove(task)) {
            return false;
        }
        change(task.application, 0, -1);
        use(worker, -task.application.job.taskMemoryMb(), -task.application.job.taskVcores());
        return true;
    }

    private void finish(Task task, Worker worker) {
        if (!free(task, worker)) {
            return;
        }
        Application application = task.application;
        if (application.waiting + application.running == 0) {
            finished.accept(application.job);
            end(application);
        } else {
            worker.pool.leaveIfDrained(worker);
        }
    }

    /** The node's tasks are lost, and start again elsewhere. */
    void evict(Worker worker) {
        for (Task task : worker.tasks) {
            int lost = task.application.driver == null ? 1 : 0;
            killed += lost;
            change(task.application, task.application.number < 0 ? 0 : lost, -1);
        }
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
