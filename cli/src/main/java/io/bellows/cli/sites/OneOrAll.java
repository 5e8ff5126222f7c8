package io.bellows.cli.sites;

import io.bellows.cli.console.Console;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.json.Json;
import io.bellows.core.state.ClusterRecords;
import io.bellows.core.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

    /** Nothing with {@code --all}. */
    public Optional<Site.Located> one(Console console) throws IOException {
        if (all == (name != null)) {
            throw new BadInput("name one cluster, or pass --all");
        }
        return name == null ? Optional.empty() : Optional.of(sites.search(console, name, false));
    }

    /** Sets or ends the pause of all clusters. One deployment that fails does not stop the others. */
    public int pauseAll(Console console, State.@Nullable Pause pause, boolean json) throws IOException {
        List<Site> chosen = sites.all(console);
        List<ClusterRecords> records =
                chosen.stream().map(site -> site.deployment().sharedRecords()).toList();
        List<String> done = new ArrayList<>();
        for (int index = 0; index < chosen.size(); index++) {
            try {
                records.get(index).pauseAll(Optional.ofNullable(pause), console.now());
                done.add(chosen.get(index).name());
            } catch (Fault fault) {
                console.warn("bellows: " + chosen.get(index).name() + " was not changed: " + fault.getMessage());
            }
        }
        if (json) {
            console.printJson(Json.object()
                    .putPOJO("deployments", done)
                    .put("paused", pause != null)
                    .putPOJO("until", pause == null ? null : pause.until()));
        } else {
            done.forEach(site -> console.print(
                    pause == null
                            ? "The pause of all clusters in " + site
                                    + " has ended. A cluster that has a pause of its own keeps it."
                            : "All clusters in " + site + " are paused until " + pause.until()
                                    + ". A resize that has begun goes on."));
        }
        return done.size() == chosen.size() ? 0 : Console.FAILURE;
    }
}
