package io.bellows.simulator;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.bellows.core.BadInput;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.internal.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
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
    private static final int MOST_TITLE_LINES = 50;
    private static final double LONGEST_TASK_SECONDS = 31 * 86_400;

    private final String file;
    private final Profile profile;
    private List<String> header = List.of();
    private char separator = ',';
    private int line;

    CsvJobs(String file, Profile profile) {
        this.file = file;
        this.profile = profile;
    }

    List<Job> read(BufferedReader text) throws IOException {
        findHeader(text);
        int headerLine = line;
        List<Job> jobs = new ArrayList<>();
        try (MappingIterator<String[]> rows = rows().readValues(text)) {
            while (rows.hasNextValue()) {
                line = headerLine + rows.getParser().currentLocation().getLineNr();
                List<String> cells = Arrays.stream(rows.nextValue())
                        .map(cell -> cell.replace('\u00a0', ' ').strip())
                        .toList();
                if (cells.stream().anyMatch(cell -> !cell.isEmpty())
                        && !cells.get(0).startsWith("#")
                        && !isTotal(cells, jobs)) {
                    jobs.add(job(cells));
                }
            }
        } catch (JsonProcessingException broken) {
            throw bad("not valid CSV: " + broken.getOriginalMessage());
        }
        return jobs;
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
            List<String> names = SEPARATOR.splitAsStream(row).map(CsvJobs::fold).toList();
            List<String> missing = COLUMNS.stream()
                    .filter(column -> Collections.frequency(names, fold(column)) != 1)
                    .toList();
            if (found.find() && missing.size() < COLUMNS.size() - 1) {
                if (!missing.isEmpty()) {
                    throw bad("the header needs exactly one column named " + String.join(", ", missing));
                }
                separator = found.group().charAt(0);
                header = names;
                return;
            }
        }
        throw new BadInput(file + ": found no header with the columns " + String.join(",", COLUMNS));
    }

    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
    }

    /** A spreadsheet's row of sums, as against a job that happens to be called "total". */
    private boolean isTotal(List<String> cells, List<Job> above) {
        return TOTAL.matcher(cells.get(0)).matches()
                && number(cells, "tasks", 1e12)
                        == (double) above.stream().mapToLong(Job::tasks).sum();
    }

    private Job job(List<String> cells) {
        if (cells.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
            throw bad("the row has more cells than the header; is there a '" + separator + "' inside a value?");
        }
        Job job = new Job(
                number(cells, "submit_seconds", 1e12),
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
        int index = header.indexOf(fold(column));
        String cell = index < cells.size() ? cells.get(index) : "";
        Matcher grouped = GROUPED.matcher(cell);
        if (grouped.matches() && (grouped.group(1).equals(",") || separator == ';')) {
            throw bad(column + " is " + Text.quote(cell)
                    + ", which may be a decimal or a grouped number; write it without a thousands separator");
        }
        double value = NUMBER.matcher(cell).matches() ? Double.parseDouble(cell.replace(',', '.')) : -1;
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
