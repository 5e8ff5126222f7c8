package io.bellows.cli;

import static java.util.Objects.requireNonNull;

import io.bellows.core.ClusterRef;
import io.bellows.core.operator.Operator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command about one cluster. */
abstract class ClusterCommand extends Subcommand {
    @Parameters(paramLabel = "CLUSTER", description = SiteOptions.CLUSTER)
    private String name = "";

    @Mixin
    private SiteOptions sites = new SiteOptions();

    private @Nullable ClusterRef cluster;

    /** The console has the settings of the cluster's deployment. */
    abstract int runOnCluster(Console console) throws IOException, InterruptedException;

    @Override
    final int run(Console console) throws IOException, InterruptedException {
        Site.Located found = sites.locate(console, name);
        cluster = found.ref();
        return runOnCluster(found.site().console());
    }

    ClusterRef cluster() {
        return requireNonNull(cluster);
    }

    Operator operator(Console console) {
        return console.operator(cluster().cloud());
    }
}
