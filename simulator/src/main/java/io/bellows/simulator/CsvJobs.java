package io.bellows.simulator;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.bellows.core.BadInput;
import io.bellows.core.internal.json.Scalars;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.internal.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The CSV form of a trace, as people and spreadsheets save it. */
final class CsvJobs {
    private static final List<String> COLUMNS =
            List.of("submit_seconds", "tasks", "task_seconds", "task_memory_mb", "task_vcores");
    private static final Pattern SEPARATOR = Pattern.compile("[,;\t|]");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,18}([.,]\\d{0,20})?|[.,]\\d{1,20})([eE][+-]?\\d{1,2})?");
    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([.,])\\d{3}");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?(totals?|sum):?");
    private static final Pattern NO_LETTER = Pattern.compile("[^a-z]");
    private static final int MOST_TITLE_LINES = 50;
    private static final double LONGEST_TASK_SECONDS = 31 * 86_400;

    private final String file;
    private final Profile profile;
    private List<String> header = List.of();
    private char separator = ',';
    private int line;
    private final JobList jobs;

    /** Where each of the columns is in a row, and its sum over the jobs so far. */
    private final Map<String, Integer> places = new HashMap<>();

    private final Map<String, Double> sums = new HashMap<>();

    CsvJobs(String file, Profile profile, JobList jobs) {
        this.jobs = jobs;
        this.file = file;
        this.profile = profile;
    }

    void read(BufferedReader text) throws IOException {
        findHeader(text);
        int headerLine = line;

        try (MappingIterator<String[]> rows = rows().readValues(text)) {
            while (rows.hasNextValue()) {
                line = headerLine + rows.getParser().currentLocation().getLineNr();
                List<String> cells = Arrays.stream(rows.nextValue())
                        .map(cell -> cell.replace('\u00a0', ' ').strip())
                        .toList();
                if (cells.stream().anyMatch(cell -> !cell.isEmpty())) {
                    take(cells);
                }
            }
        } catch (JsonProcessingException broken) {
            throw bad("not valid CSV: " + broken.getOriginalMessage());
        }
    }

    private void take(List<String> cells) {
        // A job's id may start with '#' too, but a job has a count of tasks.
        if (cells.get(0).startsWith("#")
                && !NUMBER.matcher(cell(cells, "tasks")).matches()) {
            jobs.leaveOut("starting with '#'");
        } else if (fold(cell(cells, "tasks")).equals("tasks")) {
            jobs.leaveOut("repeating the header");
        } else if (isTotal(cells)) {
            jobs.leaveOut("holding totals");
        } else {
            jobs.add(job(cells));
            COLUMNS.forEach(column -> sums.merge(column, plain(cell(cells, column)), Double::sum));
        }
    }

    private ObjectReader rows() {
        return CsvMapper.builder()
                .enable(CsvParser.Feature.WRAP_AS_ARRAY)
                .build()
                .readerFor(String[].class)
                .with(CsvSchema.emptySchema().withColumnSeparator(separator));
    }

    private void findHeader(BufferedReader text) throws IOException {
        for (String row = text.readLine(); row != null && line < MOST_TITLE_LINES; row = text.readLine()) {
            line++;
            Matcher found = SEPARATOR.matcher(row);
            List<String> names = SEPARATOR
                    .splitAsStream(row)
                    .map(CsvJobs::fold)
                    .map(name -> name.matches("submit(ted|time|tedat|ms|millis)") ? "submitseconds" : name)
                    .toList();
            List<String> missing = COLUMNS.stream()
                    .filter(column -> Collections.frequency(names, fold(column)) != 1)
                    .toList();
            if (found.find() && missing.size() < COLUMNS.size() - 1) {
                if (!missing.isEmpty()) {
                    throw bad("the header needs exactly one column named " + String.join(", ", missing));
                }
                separator = found.group().charAt(0);
                header = names;
                COLUMNS.forEach(column -> places.put(column, names.indexOf(fold(column))));
                return;
            }
        }
        throw new BadInput(file + ": found no header with the columns " + String.join(",", COLUMNS));
    }

    private static String fold(String name) {
        return NO_LETTER.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** A spreadsheet's row of sums, with or without a label, as against a job that happens to be called "total". */
    private boolean isTotal(List<String> cells) {
        Predicate<String> isSum =
                column -> Math.abs(plain(cell(cells, column)) - sums.getOrDefault(column, Double.NaN)) < 0.01;
        return isSum.test("tasks")
                && (TOTAL.matcher(cells.get(0)).matches()
                        || (jobs.size() > 1
                                && COLUMNS.stream()
                                        .skip(1)
                                        .allMatch(column -> cell(cells, column).isEmpty() || isSum.test(column))));
    }

    private String cell(List<String> cells, String column) {
        int index = places.getOrDefault(column, cells.size());
        return index < cells.size() ? cells.get(index) : "";
    }

    /** Below zero if the cell is no number. */
    private static double plain(String cell) {
        return NUMBER.matcher(cell).matches() ? Double.parseDouble(cell.replace(',', '.')) : -1;
    }

    /** Seconds from any start, milliseconds since 1970, or a date and time. */
    private double submitSeconds(List<String> cells) {
        String cell = cell(cells, "submit_seconds");
        if (NUMBER.matcher(cell).matches() || cell.isEmpty()) {
            return Scalars.sinceEpoch(number(cells, "submit_seconds", 1e13)).toEpochMilli() / 1000.0;
        }
        String iso = cell.replace('/', '-').replaceFirst(" ?(UTC|GMT)$", "Z");
        Instant time = Scalars.time(iso)
                .or(() -> {
                    jobs.caveat("Times without a zone are read as UTC.");
                    return Scalars.time(iso + "Z");
                })
                .orElseThrow(
                        () -> bad(
                                "submit_seconds is " + Text.quote(cell)
                                        + "; expected a number of seconds, or a time with the year first, such as 2026-03-02 09:00:00"));
        return time.toEpochMilli() / 1000.0;
    }

    private Job job(List<String> cells) {
        if (cells.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
            throw bad("the row has more cells than the header; is there a '" + separator + "' inside a value?");
        }
        Job job = new Job(
                submitSeconds(cells),
                whole(cells, "tasks"),
                number(cells, "task_seconds", LONGEST_TASK_SECONDS),
                whole(cells, "task_memory_mb"),
                whole(cells, "task_vcores"));
        if (job.share(profile) > 1) {
            throw bad("a task of " + job.taskMemoryMb() + " MB and " + job.taskVcores()
                    + " vcores fits no node; raise --node-memory-mb or --node-vcores");
        }
        return job;
    }

    private int whole(List<String> cells, String column) {
        double value = number(cells, column, 100_000_000);
        if (value < 1 || value % 1 != 0) {
            throw bad(column + " must be a whole number of at least 1, not " + Text.number(value));
        }
        return (int) value;
    }

    private double number(List<String> cells, String column, double most) {
        String cell = cell(cells, column);
        Matcher grouped = GROUPED.matcher(cell);
        if (grouped.matches() && (grouped.group(1).equals(",") || separator == ';')) {
            throw bad(column + " is " + Text.quote(cell)
                    + ", which may be a decimal or a grouped number; write it without a thousands separator");
        }
        double value = plain(cell);
        if (value < 0 || value > most) {
            throw bad(column + " is " + (cell.isEmpty() ? "empty" : Text.quote(cell))
                    + "; expected a plain number from 0 to " + Text.number(most));
        }
        return value;
    }

    private BadInput bad(String problem) {
        return new BadInput(file + ":" + line + ": " + problem);
    }
}
