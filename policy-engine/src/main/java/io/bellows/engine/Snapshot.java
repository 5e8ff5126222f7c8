package io.bellows.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.bellows.engine.readings.Checks;
import io.bellows.engine.readings.Shortage;
import io.bellows.engine.readings.SourceState;
import io.bellows.engine.readings.SparkApplication;
import io.bellows.engine.readings.TrinoLoad;
import io.bellows.engine.readings.WarmFloor;
import io.bellows.engine.readings.YarnApplication;
import io.bellows.engine.readings.YarnNode;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that was seen of a cluster at one time.
 *
 * @param nodes absent unless the ResourceManager was read
 * @param applications those that YARN is running; absent unless the ResourceManager was read
 * @param notes what the reader wants the decision to say, such as that a source failed
 * @param shortages what the cloud has lately said that it cannot deliver
 * @param spark the Spark applications that were read; absent unless Spark was read
 * @param warm a floor that an operator has set for a while
 * @param raises the upper limits that operators have raised for a while
 * @param trino absent unless Trino was read
 * @param sources what became of each source, by its code
 */
@RecordBuilder
public record Snapshot(
        @JsonProperty(required = true) Instant time,
        @JsonProperty(required = true) Cluster cluster,
        @JsonProperty(required = true) List<Pool> pools,
        Map<String, List<Point>> metrics,
        @Nullable List<YarnNode> nodes,
        @Nullable List<YarnApplication> applications,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Shortage> shortages,
        @Nullable List<SparkApplication> spark,
        @Nullable WarmFloor warm,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<WarmFloor> raises,
        @Nullable TrinoLoad trino,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, SourceState> sources)
        implements SnapshotBuilder.With {
    public Snapshot {
        Checks.present(time, "time");
        Checks.present(cluster, "cluster");
        pools = Checks.list(pools);
        Checks.that(pools.stream().map(Pool::id).distinct().count() == pools.size(), "two pools have the same id");
        Map<String, List<Point>> copy = new TreeMap<>(requireNonNullElse(metrics, Map.of()));
        copy.replaceAll((key, points) -> Checks.list(points));
        metrics = Collections.unmodifiableMap(copy);
        nodes = nodes == null ? null : Checks.list(nodes);
        applications = applications == null ? null : Checks.list(applications);
        notes = Checks.list(notes);
        raises = Checks.list(raises);
        sources = Checks.map(sources);
        shortages = Checks.list(shortages);
        spark = spark == null ? null : Checks.list(spark);
    }

    public static Snapshot of(Instant time, Cluster cluster, List<Pool> pools, Map<String, List<Point>> metrics) {
        return SnapshotBuilder.builder()
                .time(time)
                .cluster(cluster)
                .pools(pools)
                .metrics(metrics)
                .build();
    }

    /** None if the ResourceManager was not read. */
    public Stream<YarnNode> eachNode() {
        return nodes == null ? Stream.empty() : nodes.stream();
    }

    public Stream<YarnApplication> eachApplication() {
        return applications == null ? Stream.empty() : applications.stream();
    }

    public Stream<SparkApplication> eachSparkApplication() {
        return spark == null ? Stream.empty() : spark.stream();
    }
}
