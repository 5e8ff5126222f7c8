package io.bellows.cli.sites;

import io.bellows.cli.console.Console;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import io.bellows.core.state.State;
import io.bellows.policy.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code pause} and {@code resume} apply to. */
public final class OneOrAll {
    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = SiteOptions.CLUSTER)
    private @Nullable String name;

    @Option(names = "--all", description = "Every cluster of every chosen deployment, also those that start later.")
    private boolean all;

    @Mixin
    private SiteOptions sites = new SiteOptions();

    /** A faulty file of the configuration must not keep the brake from the deployments in the others. */
    private final Set<String> faults = new LinkedHashSet<>();

    /** Nothing with {@code --all}. */
    public Optional<Site.Located> one(Console console) throws IOException {
        if (all == (name != null)) {
            throw new BadInput("name one cluster, or pass --all");
        }
        sites.faulty = fault -> {
            if (faults.add(fault.getMessage())) {
                console.warn("bellows: " + fault.getMessage() + "; the deployments in that file are not changed");
            }
        };
        return name == null
                ? Optional.empty()
                : Optional.of(sites.search(console, name, false))
                        .map(one -> new Site.Located(one.site(), one.ref(), one.inDoubt() || !faults.isEmpty()));
    }

    /** Sets or ends the pause of all clusters. One deployment that fails does not stop the others. */
    public int pauseAll(Console console, State.@Nullable Pause pause, boolean json) throws IOException {
        List<Site> chosen = sites.all(console);
        for (Site site : chosen) {
            if (sites.narrows(site, console)) {
                throw new BadInput(
                        "--all applies to the whole deployment " + Text.quote(site.name())
                                + ", which may scale more than that project or region; leave out --project and --region, or name each cluster");
            }
        }
        if (chosen.stream().allMatch(site -> site.deployment().whyNotShared().isPresent())) {
            chosen.get(0).deployment().sharedRecords();
        }
        List<String> done = new ArrayList<>();
        for (Site site : chosen) {
            try {
                site.deployment()
                        .sharedRecords()
                        .pauseAll(Optional.ofNullable(pause), console.now())
                        .ifPresent(longer ->
                                console.warn("In " + site.name() + ", this replaces a longer pause, which ran until "
                                        + longer.until() + ": " + longer.why()));
                done.add(site.name());
            } catch (Fault | BadInput failure) {
                console.warn("bellows: " + site.name() + " was not changed: " + failure.getMessage());
            }
        }
        boolean complete = done.size() == chosen.size() && faults.isEmpty();
        if (json) {
            console.printJson(Json.object()
                    .putPOJO("deployments", done)
                    .put("paused", pause == null ? !complete : complete)
                    .putPOJO("until", pause == null ? null : pause.until()));
        } else {
            done.forEach(
                    site -> console.print(
                            pause == null
                                    ? "The pause of all clusters in " + site
                                            + " has ended. A cluster that has a pause of its own keeps it."
                                    : "All clusters in " + site + " are paused until " + pause.until()
                                            + ", so nothing scales them. A drain that has begun goes on, for up to 24 hours. 'bellows pause CLUSTER' tells of one, and prints the command that hands the cluster to the cloud's own scaler."));
        }
        return complete ? 0 : Console.FAILURE;
    }
}
