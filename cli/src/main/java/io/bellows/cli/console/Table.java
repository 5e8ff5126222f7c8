package io.bellows.cli.console;

import static java.util.stream.Collectors.joining;

import io.bellows.policy.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Aligned columns. Those whose cells all start with a digit go to the right. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public Table(List<List<String>> headingsAndRows) {
        headingsAndRows.forEach(cells -> row(cells.toArray()));
    }

    public Table row(Object... cells) {
        rows.add(Arrays.stream(cells).map(String::valueOf).map(Text::oneLine).toList());
        return this;
    }

    @Override
    public String toString() {
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> {
                    boolean numeric = rows.stream()
                            .skip(1)
                            .allMatch(row -> row.get(column).matches("-|-?\\$?\\d[\\d.,]*( ?(s|%|min))?"));
                    return "%" + (numeric ? "" : "-")
                            + rows.stream()
                                    .mapToInt(row -> Math.max(1, row.get(column).length()))
                                    .max()
                                    .orElseThrow() + "s";
                })
                .collect(joining("  "));
        return rows.stream()
                .map(row -> String.format(Locale.ROOT, format, row.toArray()).stripTrailing())
                .collect(joining("\n"));
    }
}
