package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNullElse;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.console.Table;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.state.History;
import io.bellows.engine.Decision;
import io.bellows.policy.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        description = "List the recent decisions for a cluster or a job's latest run, or show one step by step.",
        footer = {"  bellows history emr:j-1K48XXXXXXHCB", "  bellows history emr:j-1K48XXXXXXHCB --show 3"})
public final class HistoryCommand extends ClusterCommand {
    @Option(
            names = "--show",
            paramLabel = "N",
            description = "Show the decision with this number in full; 1 is the newest.")
    private @Nullable Integer show;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "List at most this many (default 20, or all with --since).")
    private @Nullable Integer limit;

    @Option(
            names = "--since",
            paramLabel = "WHEN",
            description = "List what stood since then: a length such as 6h, or a time such as 2026-03-02T09:00Z.")
    private @Nullable String since;

    @Override
    protected boolean takesAJob() {
        return true;
    }

    @Override
    protected int runOnCluster(Console console) {
        History history = operator(console).history(cluster());
        List<History.Entry> entries = history.entries();
        if (limit != null && limit < 1) {
            throw new BadInput("--limit must be at least 1");
        }
        if (show != null && (show < 1 || show > entries.size())) {
            throw new BadInput("--show: there is no decision " + show + "; the history has " + entries.size());
        }
        if (show != null) {
            show(console, entries.get(entries.size() - show));
        } else {
            list(console, history);
        }
        return 0;
    }

    private void show(Console console, History.Entry entry) {
        if (json) {
            console.printJson(entry);
        } else {
            console.print(entry.decision().time() + " [" + result(entry) + "] " + Decisions.inFull(entry.decision())
                    + (entry.error() == null ? "" : "\n  error     " + entry.error()));
        }
    }

    private void list(Console console, History history) {
        List<History.Entry> entries = history.entries();
        Optional<Shadow> shadow = Shadow.of(console.deployment(cluster().cloud())
                .records()
                .watched(operator(console).idOf(cluster())));
        int first = Math.max(
                firstSince(entries, console.now()),
                entries.size() - requireNonNullElse(limit, since == null ? 20 : entries.size()));
        if (json) {
            console.printJson(Json.object()
                    .putPOJO("entries", entries.subList(first, entries.size()))
                    .putPOJO("shadow", shadow.orElse(null)));
        } else if (entries.isEmpty()) {
            console.print("No decision is stored for " + cluster() + ".");
        } else {
            console.print(table(history, first, console.now()).toString());
            shadow.ifPresent(watched -> console.print("\n" + watched.told()));
        }
    }

    /** The decision that stood at that time counts too. */
    private int firstSince(List<History.Entry> entries, Instant now) {
        if (since == null) {
            return 0;
        }
        String written = since;
        Instant from = Text.parseDuration(written).map(now::minus).orElseGet(() -> Console.time("--since", written));
        return Math.max(
                0,
                (int) entries.stream()
                                .takeWhile(entry -> !entry.decision().time().isAfter(from))
                                .count()
                        - 1);
    }

    private static String result(History.Entry entry) {
        if (entry.outcome() != null) {
            return entry.outcome().code();
        }
        if (entry.error() != null && entry.decision().sizes() == null) {
            return "failed";
        }
        return entry.decision().acts() ? "not sent (" + entry.mode().code() + ")" : "no change";
    }

    private static Table table(History history, int first, Instant now) {
        List<History.Entry> entries = history.entries();
        Table table = new Table("#", "Since", "For", "Result", "Requested", "Wanted", "Decision");
        for (int index = first; index < entries.size(); index++) {
            Decision decision = entries.get(index).decision();
            Decision.Sizes sizes = decision.sizes();
            table.row(
                    entries.size() - index,
                    decision.time(),
                    Text.duration(history.stood(index, now)),
                    result(entries.get(index)),
                    sizes == null ? "-" : sizes.requested(),
                    sizes == null ? "-" : sizes.wanted(),
                    Decisions.headline(decision));
        }
        return table;
    }
}
