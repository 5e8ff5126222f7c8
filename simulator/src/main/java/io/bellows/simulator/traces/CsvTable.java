package io.bellows.simulator.traces;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.bellows.core.BadInput;
import io.bellows.core.json.Scalars;
import io.bellows.policy.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A CSV file as people and spreadsheets save it: any separator, a title above the header, and numbers in any locale. */
final class CsvTable {
    private static final Pattern SEPARATOR = Pattern.compile("[,;\t|]");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,18}([.,]\\d{0,20})?|[.,]\\d{1,20})([eE][+-]?\\d{1,2})?");
    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([.,])\\d{3}");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?(totals?|sum):?");
    private static final Pattern NO_LETTER = Pattern.compile("[^a-z]");
    private static final int MOST_TITLE_LINES = 50;
    private static final double LONGEST_TASK_SECONDS = 31 * 86_400;

    /** The columns that every kind of trace has. */
    private static final List<String> COMMON = List.of("submit_seconds", "tasks", "task_seconds");

    private final String file;
    private final BufferedReader text;
    private final TraceBuilder trace;
    private final Map<String, Integer> places = new HashMap<>();
    private List<String> header = List.of();
    private char separator = ',';
    private int line;

    // The row that is being read, and the sums of those before it.
    private List<String> cells = List.of();
    private int rows;
    private double sumOfTasks;
    private double sumOfSeconds;

    /** Reads as far as the header. */
    CsvTable(String file, BufferedReader text, TraceBuilder trace) throws IOException {
        this.file = file;
        this.text = text;
        this.trace = trace;
        for (String row = text.readLine(); row != null && line < MOST_TITLE_LINES; row = text.readLine()) {
            line++;
            Matcher found = SEPARATOR.matcher(row);
            List<String> names = SEPARATOR
                    .splitAsStream(row)
                    .map(CsvTable::fold)
                    .map(name -> name.matches("submit(ted|time|tedat|ms|millis)") ? "submitseconds" : name)
                    .toList();
            if (found.find()
                    && COMMON.stream()
                                    .filter(column -> names.contains(fold(column)))
                                    .count()
                            > 1) {
                separator = found.group().charAt(0);
                header = names;
                return;
            }
        }
        throw new BadInput(file + ": found no header with the columns " + String.join(",", COMMON)
                + " of a job trace or a stage trace, and it is no Spark event log");
    }

    private static String fold(String name) {
        return NO_LETTER.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    boolean has(String column) {
        return header.contains(fold(column));
    }

    /** Makes each row that holds data the present one in turn. The header must have these columns besides the common ones. */
    void forEachRow(List<String> columns, Runnable reader) throws IOException {
        List<String> all = Stream.concat(COMMON.stream(), columns.stream()).toList();
        List<String> missing = all.stream()
                .filter(column -> Collections.frequency(header, fold(column)) != 1)
                .toList();
        if (!missing.isEmpty()) {
            throw bad("the header needs exactly one column named " + String.join(", ", missing));
        }
        all.forEach(column -> places.put(column, header.indexOf(fold(column))));
        int headerLine = line;
        ObjectReader csv = CsvMapper.builder()
                .enable(CsvParser.Feature.WRAP_AS_ARRAY)
                .build()
                .readerFor(String[].class)
                .with(CsvSchema.emptySchema().withColumnSeparator(separator));
        try (MappingIterator<String[]> values = csv.readValues(text)) {
            while (values.hasNextValue()) {
                line = headerLine + values.getParser().currentLocation().getLineNr();
                cells = Arrays.stream(values.nextValue())
                        .map(cell -> cell.replace('\u00a0', ' ').strip())
                        .toList();
                if (cells.stream().anyMatch(cell -> !cell.isEmpty())) {
                    take(reader);
                }
            }
        } catch (JsonProcessingException broken) {
            throw bad("not valid CSV: " + broken.getOriginalMessage());
        }
    }

    private void take(Runnable reader) {
        boolean counted = NUMBER.matcher(cell("tasks")).matches();
        // A job's id may start with '#' too, but a job has a count of tasks.
        if (!counted && cells.get(0).startsWith("#")) {
            trace.leaveOut("starting with '#'");
        } else if (!counted && fold(cell("tasks")).equals("tasks")) {
            trace.leaveOut("repeating the header");
        } else if (isTotal()) {
            trace.leaveOut("holding totals");
        } else if (cells.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
            throw bad("the row has more cells than the header; is there a '" + separator + "' inside a value?");
        } else {
            reader.run();
            rows++;
            sumOfTasks += plain(cell("tasks"));
            sumOfSeconds += plain(cell("task_seconds"));
        }
    }

    /** A spreadsheet's row of sums, with or without a label, as against a job that happens to be called "total" or has an id of its own. */
    private boolean isTotal() {
        boolean named = IntStream.range(0, Math.min(header.size(), cells.size()))
                .anyMatch(index ->
                        header.get(index).endsWith("id") && !cells.get(index).isEmpty());
        boolean secondsAddUp =
                cell("task_seconds").isEmpty() || Math.abs(plain(cell("task_seconds")) - sumOfSeconds) < 0.01;
        return plain(cell("tasks")) == sumOfTasks
                && (TOTAL.matcher(cells.get(0)).matches() || (rows > 1 && secondsAddUp && !named));
    }

    String cell(String column) {
        int index = places.getOrDefault(column, cells.size());
        return index < cells.size() ? cells.get(index) : "";
    }

    /** Below zero if the cell is no number. */
    private static double plain(String cell) {
        return NUMBER.matcher(cell).matches() ? Double.parseDouble(cell.replace(',', '.')) : -1;
    }

    /** Seconds from any start, milliseconds since 1970, or a date and time. */
    double submitSeconds() {
        String cell = cell("submit_seconds");
        if (NUMBER.matcher(cell).matches() || cell.isEmpty()) {
            return Scalars.sinceEpoch(number("submit_seconds", 1e13)).toEpochMilli() / 1000.0;
        }
        String iso = cell.replace('/', '-').replaceFirst(" ?(UTC|GMT)$", "Z");
        Instant time = Scalars.time(iso)
                .or(() -> {
                    trace.caveat("Times without a zone are read as UTC.");
                    return Scalars.time(iso + "Z");
                })
                .orElseThrow(
                        () -> bad(
                                "submit_seconds is " + Text.quote(cell)
                                        + "; expected a number of seconds, or a time with the year first, such as 2026-03-02 09:00:00"));
        return time.toEpochMilli() / 1000.0;
    }

    double taskSeconds() {
        return number("task_seconds", LONGEST_TASK_SECONDS);
    }

    int whole(String column) {
        double value = number(column, 100_000_000);
        if (value < 1 || value % 1 != 0) {
            throw bad(column + " must be a whole number of at least 1, not " + Text.number(value));
        }
        return (int) value;
    }

    private double number(String column, double most) {
        String cell = cell(column);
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

    /** Where the present row is, for a message. */
    String place() {
        return file + ":" + line;
    }

    BadInput bad(String problem) {
        return new BadInput(place() + ": " + problem);
    }
}
