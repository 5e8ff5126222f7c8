package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNullElse;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.console.Table;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.operator.Operator;
import io.bellows.core.state.ClusterRecords;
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

    @Option(
            names = "--until",
            paramLabel = "WHEN",
            description = "Leave out what was decided after then. Write it as for --since.")
    private @Nullable String until;

    @Override
    protected boolean takesAJob() {
        return true;
    }

    @Override
    protected int runOnCluster(Console console) {
        Operator operator = new Operator(deployment(console));
        History history = operator.history(cluster());
        List<History.Entry> entries = history.entries();
        if (limit != null && limit < 1) {
            throw new BadInput("--limit must be at least 1");
        }
        if (show != null && (show < 1 || show > entries.size())) {
            throw new BadInput("--show: there is no decision " + show + "; the history has " + entries.size());
        }
        if (show != null) {
            History.Entry entry = entries.get(entries.size() - show);
            String error = entry.error() == null ? "" : "\n  error     " + entry.error();
            show(
                    console,
                    entry,
                    entry.decision().time() + " [" + result(entry) + "] " + Decisions.inFull(entry.decision()) + error);
        } else {
            list(console, history, operator.idOf(cluster()));
        }
        return 0;
    }

    private void list(Console console, History history, String id) {
        List<History.Entry> entries = history.entries();
        ClusterRecords records = deployment(console).records();
        Optional<Shadow> shadow = Shadow.of(records.watched(id));
        Instant from = since == null ? Instant.MIN : time("--since", since, console);
        Instant to = until == null ? Instant.MAX : time("--until", until, console);
        if (from.isAfter(to)) {
            throw new BadInput("--since is later than --until");
        }
        int end = decidedBy(to, entries);
        // The decision that stood at the start counts too.
        int start = Math.max(0, decidedBy(from, entries) - 1);
        int first = Math.max(start, end - requireNonNullElse(limit, since == null ? 20 : end));
        if (json) {
            console.printJson(Json.object()
                    .putPOJO("entries", entries.subList(first, end))
                    .putPOJO("firstSeen", records.state(id).watch().since())
                    .putPOJO("shadow", shadow.orElse(null)));
        } else if (first == end) {
            console.print("No decision is stored for " + cluster() + (entries.isEmpty() ? "." : " in that time."));
        } else {
            console.print(table(history, first, end, console.now()).toString());
            shadow.ifPresent(watched -> console.print("\n" + watched.told()));
        }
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

    private static Table table(History history, int first, int end, Instant now) {
        List<History.Entry> entries = history.entries();
        Table table = new Table("#", "Since", "For", "Result", "Requested", "Wanted", "Waiting", "Decision");
        for (int index = first; index < end; index++) {
            Decision decision = entries.get(index).decision();
            Decision.Sizes sizes = decision.sizes();
            table.row(
                    entries.size() - index,
                    decision.time(),
                    Text.duration(history.stood(index, now)),
                    result(entries.get(index)),
                    sizes == null ? "-" : sizes.requested(),
                    sizes == null ? "-" : sizes.wanted(),
                    sizes == null || sizes.waiting() == null ? "-" : sizes.waiting(),
                    Decisions.headline(decision));
        }
        return table;
    }

    private static Instant time(String flag, String written, Console console) {
        return Text.parseDuration(written).map(console.now()::minus).orElseGet(() -> Console.time(flag, written));
    }

    private static int decidedBy(Instant time, List<History.Entry> entries) {
        return (int) entries.stream()
                .takeWhile(entry -> !entry.decision().time().isAfter(time))
                .count();
    }
}
