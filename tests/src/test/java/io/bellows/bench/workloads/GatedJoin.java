package io.bellows.bench.workloads;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/**
 * Joins a wide side with a side of one task that waits for a file. Until the file exists, the wide side's output is
 * needed, and lies on nodes that run nothing. The arguments are "plain" or "sql", and the file.
 */
public final class GatedJoin {
    private static final int TASKS = 12;
    private static final int ROWS = 12_000;
    private static final int KEYS = 4;

    private GatedJoin() {}

    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder().getOrCreate();
        long joined = args[0].equals("sql") ? sql(spark, args[1]) : plain(spark, args[1]);
        spark.stop();
        if (joined != ROWS) {
            throw new AssertionError("the join gave " + joined + " rows");
        }
    }

    private static long plain(SparkSession spark, String gate) {
        JavaSparkContext context = new JavaSparkContext(spark.sparkContext());
        JavaPairRDD<Long, Long> wide = context.parallelize(
                        LongStream.range(0, ROWS).boxed().collect(Collectors.toList()), TASKS)
                .mapToPair(row -> new Tuple2<>(wideKey(row, gate), row));
        JavaPairRDD<Long, Long> gated = context.parallelize(
                        LongStream.range(0, KEYS).boxed().collect(Collectors.toList()), 1)
                .mapToPair(key -> new Tuple2<>(afterGate(key, gate), key));
        return wide.join(gated, KEYS).count();
    }

    private static long sql(SparkSession spark, String gate) {
        spark.udf().register("wide_key", (UDF1<Long, Long>) row -> wideKey(row, gate), DataTypes.LongType);
        spark.udf().register("after_gate", (UDF1<Long, Long>) key -> afterGate(key, gate), DataTypes.LongType);
        return spark.sql("""
            select count(*)
            from (select wide_key(id) k from range(0, %d, 1, %d))
            join (select after_gate(id) k from range(0, %d, 1, 1)) using (k)""".formatted(ROWS, TASKS, KEYS)).first().getLong(0);
    }

    /** No task ends until a second node has one too, so that both nodes get some of the output however slowly they start. */
    private static long wideKey(long row, String gate) throws IOException, InterruptedException {
        if (row % (ROWS / TASKS) == 0) {
            Path nodes = Path.of(gate).resolveSibling("nodes");
            Files.createDirectories(nodes.resolve(System.getenv("NM_HOST")));
            while (nodes.toFile().list().length < 2) {
                Thread.sleep(200);
            }
        }
        return row % KEYS;
    }

    private static long afterGate(long key, String gate) throws InterruptedException {
        while (!Files.exists(Path.of(gate))) {
            Thread.sleep(200);
        }
        return key;
    }
}
