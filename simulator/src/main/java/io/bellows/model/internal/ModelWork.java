package io.bellows.model.internal;

import io.bellows.core.Description;
import io.bellows.core.internal.observing.Work;
import io.bellows.core.internal.observing.WorkSource;
import io.bellows.engine.SparkApplication;
import io.bellows.engine.YarnNode;
import io.bellows.model.ClusterModel;
import io.bellows.model.Worker;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Policy;
import io.bellows.policy.read.Reading;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What YARN and Spark would say of a model, with no protocol in between. */
public record ModelWork(ClusterModel model, Clock clock) implements WorkSource {
    @Override
    public String name() {
        return "YARN";
    }

    @Override
    public boolean wantedBy(Policy policy) {
        return policy.readYarn();
    }

    @Override
    public String advice() {
        return "A model always answers";
    }

    @Override
    public Work read(Description cluster, Work known, Reading reading) {
        model.advanceTo(clock.instant());
        List<SparkView> spark = model.spark();
        List<ClusterModel.RunningJob> jobs = model.runningJobs();
        Instant oldestJob = jobs.stream()
                .map(ClusterModel.RunningJob::started)
                .min(Comparator.naturalOrder())
                .orElse(null);
        Instant oldest = Stream.concat(
                        Stream.ofNullable(oldestJob), spark.stream().map(SparkView::started))
                .min(Comparator.naturalOrder())
                .orElse(null);
        Set<Worker> masters =
                jobs.stream().flatMap(job -> job.master().stream()).collect(Collectors.toSet());
        boolean readsSpark = reading.policy().readSpark();
        List<YarnNode> nodes = new ArrayList<>();
        for (WorkerPool pool : model.pools()) {
            for (Worker worker : pool.joined()) {
                YarnNode node = new YarnNode(
                        worker.id(),
                        pool.id(),
                        pool.weight(),
                        worker.containers(),
                        masters.contains(worker),
                        worker.draining(),
                        model.profile().nodeMemoryMb() * pool.weight(),
                        model.profile().nodeVcores() * pool.weight(),
                        oldest);
                nodes.add(readsSpark ? withSpark(node, worker, spark, reading.inDepth(), oldestJob) : node);
            }
        }
        return new Work(
                model.figures(),
                nodes,
                readsSpark ? spark.stream().map(ModelWork::application).toList() : null,
                List.of(),
                List.of());
    }

    private static YarnNode withSpark(
            YarnNode node, Worker worker, List<SparkView> spark, boolean inDepth, @Nullable Instant unread) {
        if (!inDepth) {
            return node.withSpark(null, null, null, unread);
        }
        int tasks = 0;
        double dataMb = 0;
        String owner = null;
        for (SparkView app : spark) {
            tasks += app.executors().getOrDefault(worker, 0);
            int outputs = app.stages().stream()
                    .mapToInt(stage -> stage.outputs().getOrDefault(worker, 0))
                    .sum();
            dataMb += (double) outputs * SparkView.OUTPUT_MB;
            owner = owner == null && outputs > 0 ? app.id() : owner;
        }
        return node.withSpark(tasks, dataMb, owner, unread);
    }

    private static SparkApplication application(SparkView app) {
        return new SparkApplication(
                app.id(),
                app.executorCores(),
                app.executorMemoryMb(),
                null,
                app.stages().stream()
                        .filter(SparkView.Stage::active)
                        .map(SparkView.Stage::tasks)
                        .toList());
    }
}
