package io.bellows.cli.clusters;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.sites.Site;
import io.bellows.cli.sites.SiteOptions;
import io.bellows.core.Concurrently;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.operator.ClusterStatus;
import io.bellows.core.operator.Operator;
import io.bellows.core.passes.Deployment;
import io.bellows.engine.Decision;
import io.bellows.engine.pools.Forecast;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description =
                "Show a cluster's pools, mode and last decision, or a line for every cluster of every deployment.",
        footer = {"  bellows status", "  bellows status --problems", "  bellows status etl --json"})
public final class StatusCommand extends Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "CLUSTER",
            description = "One cluster, or a job's latest run, to show in full.")
    private @Nullable String cluster;

    @Option(
            names = "--problems",
            description = "List only the clusters that have a condition or an error, or that Bellows has never seen.")
    private boolean problems;

    @Mixin
    private SiteOptions sites = new SiteOptions();

    @Override
    protected int run(Console console) throws IOException {
        return cluster == null ? showAll(console) : showOne(console, sites.locateRun(console, cluster));
    }

    private int showOne(Console console, Site.Located found) {
        Deployment deployment = found.site().deployment();
        warnIfStateless(console, found.site().name(), deployment);
        Operator operator = new Operator(deployment);
        ClusterStatus status = operator.status(found.ref());
        Optional<Decision> now = operator.decisionNow(status.cluster());
        Optional<Forecast.Expected> rise = new Forecast(status.state().memory()).nextRise(console.now());
        StatusView one = new StatusView(found.site().name(), status);
        ObjectNode result = one.json().putPOJO("decisionNow", now.orElse(null)).putPOJO("nextRise", rise.orElse(null));
        show(console, result, one.inFull(now, rise));
        return status.outOfDate().isPresent() ? Console.FAILURE : 0;
    }

    private static void warnIfStateless(Console console, String site, Deployment deployment) {
        deployment
                .whyNotShared()
                .ifPresent(why -> console.warn(
                        "The pauses, conditions and decisions of " + site + " are not known: " + why + "."));
    }

    /** One deployment that cannot be read does not hide the others. */
    private int showAll(Console console) throws IOException {
        List<Site> chosen = sites.all(console).stream()
                .flatMap(site -> site.byProject().stream())
                .toList();
        Map<String, String> unread = new ConcurrentSkipListMap<>();
        Function<Site, List<StatusView>> read = site -> {
            try {
                Deployment deployment = site.deployment();
                warnIfStateless(console, site.name(), deployment);
                return new Operator(deployment)
                        .overview().stream()
                                .map(status -> new StatusView(site.name(), status))
                                .toList();
            } catch (Fault fault) {
                long parts = chosen.stream()
                        .filter(other -> other.name().equals(site.name()))
                        .count();
                unread.put(parts > 1 ? site.title() : site.name(), fault.getMessage());
                return List.of();
            }
        };
        List<StatusView> all =
                Concurrently.map(chosen, read).stream().flatMap(List::stream).toList();
        unread.forEach((site, why) -> console.warn("bellows: " + site + " could not be read: " + why));
        if (unread.size() == chosen.size()) {
            return Console.FAILURE;
        }
        List<StatusView> shown =
                all.stream().filter(view -> !problems || view.troubled()).toList();
        String none = all.isEmpty()
                ? "No cluster has the " + Description.POLICY_TAG + " tag or label."
                : "No cluster that was read has a problem.";
        ObjectNode result = Json.object()
                .putPOJO("clusters", shown.stream().map(StatusView::json).toList());
        show(
                console,
                result.putPOJO("unread", unread),
                shown.isEmpty() ? none : StatusView.overview(shown, console.now()));
        return unread.isEmpty()
                        && all.stream()
                                .noneMatch(view -> view.status().outOfDate().isPresent())
                ? 0
                : Console.FAILURE;
    }
}
