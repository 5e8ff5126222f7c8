package io.bellows.simulator.traces;

import io.bellows.core.BadInput;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.policy.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The two kinds of CSV trace: one with a row for each job, and one with a row for each stage of Spark's queries. */
public final class CsvTraces {
    private record StageRow(String place, double submitSeconds, List<String> parents, int tasks, double taskSeconds) {}

    private CsvTraces() {}

    public static void read(String file, BufferedReader text, Profile profile, TraceBuilder trace) throws IOException {
        CsvTable table = new CsvTable(file, text, trace);
        if (table.has("stage_id") || table.has("parents")) {
            stages(table, trace);
        } else {
            table.forEachRow(List.of("task_memory_mb", "task_vcores"), () -> trace.add(job(table, profile)));
        }
    }

    private static Job job(CsvTable row, Profile profile) {
        Job job = new Job(
                row.submitSeconds(),
                row.whole("tasks"),
                row.taskSeconds(),
                row.whole("task_memory_mb"),
                row.whole("task_vcores"));
        if (job.share(profile) > 1) {
            throw row.bad("a task of " + job.taskMemoryMb() + " MB and " + job.taskVcores()
                    + " vcores fits no node; raise --node-memory-mb or --node-vcores");
        }
        return job;
    }

    private static void stages(CsvTable row, TraceBuilder trace) throws IOException {
        Map<String, Map<String, Map<String, StageRow>>> apps = new LinkedHashMap<>();
        row.forEachRow(List.of("app_id", "query_id", "stage_id", "parents"), () -> {
            List<String> parents = Pattern.compile("[\\s,;]+")
                    .splitAsStream(row.cell("parents"))
                    .filter(id -> !id.isEmpty())
                    .map(CsvTraces::id)
                    .distinct()
                    .toList();
            StageRow stage =
                    new StageRow(row.place(), row.submitSeconds(), parents, row.whole("tasks"), row.taskSeconds());
            Map<String, StageRow> query = apps.computeIfAbsent(row.cell("app_id"), unused -> new LinkedHashMap<>())
                    .computeIfAbsent(id(row.cell("query_id")), unused -> new LinkedHashMap<>());
            if (query.put(id(row.cell("stage_id")), stage) != null) {
                throw row.bad("stage " + Text.quote(row.cell("stage_id")) + " is given twice in its query");
            }
        });
        apps.forEach((name, queries) -> {
            List<SparkApp.Query> inOrder = new ArrayList<>();
            queries.values().stream()
                    .sorted(Comparator.comparingDouble(CsvTraces::submitSeconds))
                    .forEach(query -> inOrder.add(
                            new SparkApp.Query(submitSeconds(query), inOrder.size() - 1, 0, parentsFirst(query))));
            trace.add(new SparkApp(name, inOrder));
        });
    }

    /** A spreadsheet or a data frame may save the id 3 as 3.0. */
    private static String id(String cell) {
        return cell.replaceFirst("^(\\d+)\\.0+$", "$1");
    }

    private static double submitSeconds(Map<String, StageRow> query) {
        return query.values().stream()
                .mapToDouble(StageRow::submitSeconds)
                .min()
                .orElseThrow();
    }

    private static List<SparkApp.Stage> parentsFirst(Map<String, StageRow> query) {
        Map<String, Integer> indexes = new HashMap<>();
        List<SparkApp.Stage> stages = new ArrayList<>();
        Map<String, StageRow> left = new LinkedHashMap<>(query);
        while (!left.isEmpty()) {
            int placed = stages.size();
            left.forEach((id, row) -> {
                if (indexes.keySet().containsAll(row.parents())) {
                    indexes.put(id, stages.size());
                    stages.add(SparkApp.Stage.around(
                            row.parents().stream().map(indexes::get).toList(), row.tasks(), row.taskSeconds()));
                }
            });
            left.keySet().removeAll(indexes.keySet());
            if (stages.size() == placed) {
                throw new BadInput(
                        left.values().iterator().next().place()
                                + ": parents must name other stages with the same app_id and query_id, and must not lead in a circle");
            }
        }
        return stages;
    }
}
