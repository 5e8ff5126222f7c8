package io.bellows.cli.sites;

import static java.util.Objects.requireNonNull;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.ClusterRef;
import io.bellows.core.passes.Deployment;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command about one cluster. */
public abstract class ClusterCommand extends Subcommand {
    @Parameters(paramLabel = "CLUSTER", description = SiteOptions.CLUSTER)
    private String name = "";

    @Mixin
    private SiteOptions sites = new SiteOptions();

    private @Nullable ClusterRef cluster;

    /** The console has the settings of the cluster's deployment. */
    protected abstract int runOnCluster(Console console) throws IOException, InterruptedException;

    @Override
    protected final int run(Console console) throws IOException, InterruptedException {
        Site.Located found = takesAJob() ? sites.locateRun(console, name) : sites.locate(console, name);
        cluster = found.ref();
        return runOnCluster(found.site().console());
    }

    /** Whether a job's name, or that of a cluster which has ended, will do. */
    protected boolean takesAJob() {
        return false;
    }

    protected ClusterRef cluster() {
        return requireNonNull(cluster);
    }

    protected Deployment deployment(Console console) {
        return console.deployment(cluster().cloud());
    }
}
