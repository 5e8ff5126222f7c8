package io.bellows.bench.workloads;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * Ordinary Spark applications. They know nothing of Bellows, and wait for nothing but the clock. The arguments are the name of
 * one, a folder in which each costly partition leaves a file when it is computed, and the seconds of a long pause.
 */
public final class Applications {
    private static final int PARTITIONS = 16;
    private static final long TASK_MILLIS = 3000;
    private static final long GAP_MILLIS = 2000;
    private static final long IDLE_MILLIS = 40_000;

    private final SparkSession spark = SparkSession.builder().getOrCreate();
    private final JavaSparkContext context = new JavaSparkContext(spark.sparkContext());
    private final String marks;

    private Applications(String marks) {
        this.marks = marks;
    }

    public static void main(String[] args) throws Exception {
        Applications run = new Applications(args[1]);
        long pauseMillis = 1000 * Long.parseLong(args[2]);
        switch (args[0]) {
            case "loop" -> readAgain(run.shuffled(), 16, GAP_MILLIS);
            case "iterator" -> run.iterate();
            case "checkpoint" -> run.readAfterASlowStage(true);
            case "disk-cache" -> run.readAfterASlowStage(false);
            case "sql" -> run.join();
            case "take-back" -> readAgain(run.shuffled(), 2, pauseMillis);
            case "stream" -> run.stream();
            case "fixed" -> readAgain(run.shuffled(), 2, IDLE_MILLIS);
            case "session" -> run.cacheAndWait();
            case "growth" -> expect(60, run.costly(60).count());
            case "second-application" -> expect(PARTITIONS, run.shuffled().count());
            case "notebook" -> {
                readAgain(run.shuffled(), 1, 0);
                Thread.sleep(Long.MAX_VALUE);
            }
            case "idle" -> Thread.sleep(Long.MAX_VALUE);
            default -> throw new IllegalArgumentException(args[0]);
        }
        run.spark.stop();
    }

    private static void expect(long expected, long actual) {
        if (expected != actual) {
            throw new AssertionError("expected " + expected + " rows, and got " + actual);
        }
    }

    private static long work(String marks, long partition) throws IOException, InterruptedException {
        Thread.sleep(TASK_MILLIS);
        Files.createTempFile(Path.of(marks), partition + "-", "");
        return partition;
    }

    private JavaRDD<Long> costly(int partitions) {
        String folder = marks;
        return context.parallelize(IntStream.range(0, partitions).boxed().collect(Collectors.toList()), partitions)
                .map(partition -> work(folder, partition));
    }

    private JavaPairRDD<Long, Long> shuffled() {
        return costly(PARTITIONS).mapToPair(row -> new Tuple2<>(row, row)).reduceByKey(Long::sum, PARTITIONS);
    }

    private static void readAgain(JavaPairRDD<Long, Long> rows, int jobs, long gapMillis) throws InterruptedException {
        for (int job = 0; job < jobs; job++) {
            Thread.sleep(job == 0 ? 0 : gapMillis);
            // Few enough tasks for one executor, so that the others are released and leave their output behind.
            expect(PARTITIONS, rows.coalesce(1).count());
        }
    }

    private void iterate() throws InterruptedException {
        int rows = 0;
        for (Iterator<Tuple2<Long, Long>> each = shuffled().toLocalIterator(); each.hasNext(); each.next()) {
            Thread.sleep(GAP_MILLIS);
            rows++;
        }
        expect(PARTITIONS, rows);
    }

    /** The blocks lie on disk, and the job that reads them has to wait for one slow task first. */
    private void readAfterASlowStage(boolean checkpoint) {
        JavaRDD<Long> rows = costly(PARTITIONS).persist(StorageLevel.DISK_ONLY());
        if (checkpoint) {
            rows.rdd().localCheckpoint();
        }
        expect(PARTITIONS, rows.count());
        JavaRDD<Long> slow = context.parallelize(List.of(0L), 1)
                .map(row -> {
                    Thread.sleep(IDLE_MILLIS);
                    return row;
                })
                .repartition(1);
        expect(PARTITIONS + 1, rows.union(slow).count());
    }

    /** An adaptive join. Two of its sides end at about the same time, and the third much later. */
    private void join() {
        String folder = marks;
        spark.udf().register("costly", (UDF1<Long, Long>) row -> work(folder, row) % 8, DataTypes.LongType);
        spark.udf()
                .register(
                        "slow",
                        (UDF1<Long, Long>) row -> {
                            Thread.sleep(IDLE_MILLIS / 8);
                            return row;
                        },
                        DataTypes.LongType);
        expect(8, spark.sql("""
                select count(*)
                from (select /*+ repartition(4) */ nvl(costly(id), 0) k from range(0, 8, 1, 8)) a
                join (select /*+ repartition(4) */ nvl(costly(id), 0) k from range(8, 16, 1, 8)) b using (k)
                join (select /*+ repartition(4) */ nvl(slow(id), 0) k from range(0, 12, 1, 1)) c using (k)""").first().getLong(0));
    }

    private void stream() throws Exception {
        StreamingQuery query = spark.readStream()
                .format("rate")
                .option("rowsPerSecond", 10)
                .load()
                .selectExpr("value % 4 as key")
                .groupBy("key")
                .count()
                .writeStream()
                .outputMode("complete")
                .format("noop")
                .option("checkpointLocation", "file:" + marks + "-checkpoint")
                .trigger(Trigger.ProcessingTime("15 seconds"))
                .start();
        while (query.recentProgress().length < 5) {
            query.awaitTermination(500);
        }
        // Stopping in the middle of a batch would kill its tasks.
        while (query.status().isTriggerActive()) {
            Thread.sleep(100);
        }
        query.stop();
    }

    private void cacheAndWait() throws InterruptedException {
        JavaRDD<Long> rows = costly(PARTITIONS).cache();
        expect(PARTITIONS, rows.count());
        Thread.sleep(IDLE_MILLIS);
        expect(PARTITIONS, rows.count());
    }
}
