package io.bellows.cli.sites;

import io.bellows.cli.console.Console;
import io.bellows.core.ClusterRef;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A deployment that the command line can reach, with the settings that lead to it. */
public record Site(String name, Cloud cloud, Console console) {
    /**
     * A cluster, and the deployment that scales it.
     *
     * @param inDoubt whether a place that could not be searched may have another cluster of the same name
     */
    public record Located(Site site, ClusterRef ref, boolean inDoubt) {}

    public Deployment deployment() {
        return console.deployment(cloud);
    }

    /** The deployment once for each of its Google projects, so that one which cannot be read does not hide the others. */
    public List<Site> byProject() {
        List<String> projects = console.settings().list(SiteOptions.PROJECT);
        return cloud == Cloud.EMR || projects.size() < 2
                ? List.of(this)
                : projects.stream()
                        .map(project -> new Site(name, cloud, console.with(Map.of(SiteOptions.PROJECT, project))))
                        .toList();
    }

    /** Its name, and its project if it has just one. */
    public String title() {
        List<String> projects = console.settings().list(SiteOptions.PROJECT);
        return cloud == Cloud.DATAPROC && projects.size() == 1 ? name + " (project " + projects.get(0) + ")" : name;
    }

    /** False where the settings alone show that the cluster is not this deployment's. */
    boolean mayHave(ClusterRef ref) {
        return ref.cloud() == cloud
                && (cloud == Cloud.EMR
                        || (allows(SiteOptions.PROJECT, ref.project()) && allows(SiteOptions.REGIONS, ref.region())));
    }

    boolean allows(String setting, String value) {
        List<String> values = console.settings().list(setting);
        return values.isEmpty() || values.contains(value);
    }

    /** The deployments that the environment alone describes. */
    static List<Site> ofEnvironment(Console console) {
        Settings settings = console.settings();
        String stores = settings.get(Settings.STATE).orElse("")
                + settings.get(Settings.POLICIES).orElse("");
        boolean google =
                stores.contains("gs://") || (settings.get(SiteOptions.PROJECT).isPresent() && !stores.contains("://"));
        boolean amazon = !google
                || (!stores.contains("://") && settings.get("AWS_REGION").isPresent());
        return Arrays.stream(Cloud.values())
                .filter(cloud -> cloud == Cloud.EMR ? amazon : google)
                .map(cloud -> new Site(cloud.code(), cloud, console))
                .toList();
    }
}
