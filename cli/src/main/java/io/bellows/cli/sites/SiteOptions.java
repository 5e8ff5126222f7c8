package io.bellows.cli.sites;

import io.bellows.cli.console.Console;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.Jobs;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Finds the deployments that a command is about, and the cluster that a name stands for. */
public final class SiteOptions {
    public static final String CLUSTER = "A cluster's name, its id, emr:CLUSTER_ID or dataproc:PROJECT/REGION/NAME.";
    static final String PROJECT = "BELLOWS_GCP_PROJECT";
    static final String REGIONS = "BELLOWS_GCP_REGIONS";

    @Option(names = "--profile", paramLabel = "NAME", description = "The AWS profile to use.")
    private String profile = "";

    @Option(names = "--region", paramLabel = "NAME", description = "The AWS or Google region.")
    private String region = "";

    @Option(names = "--project", paramLabel = "ID", description = "The Google project.")
    private String project = "";

    @Option(
            names = "--config",
            paramLabel = "PATH",
            description =
                    "A file or folder that lists deployments (default: BELLOWS_CONFIG, or else ~/.config/bellows).")
    private String config = "";

    @Option(names = "--deployment", paramLabel = "NAME", description = "Use only this deployment of the configuration.")
    private String deployment = "";

    /** Hears of each faulty file in a folder of configurations. */
    Consumer<BadInput> faulty = fault -> {
        throw fault;
    };

    /** As with AWS's own command line, a profile that is named wins over keys in the environment. */
    static Map<String, String> settings(String profile, String region, String project) {
        Map<String, String> settings = new HashMap<>(Map.of("AWS_PROFILE", profile, REGIONS, region, PROJECT, project));
        settings.put("AWS_REGION", region.matches("[a-z-]+-\\d+") ? region : "");
        settings.values().removeIf(String::isEmpty);
        if (!profile.isEmpty()) {
            settings.put("AWS_ACCESS_KEY_ID", "");
        }
        return settings;
    }

    /** With a configuration, the flags choose among its deployments. Without one, they take the place of the settings. */
    public List<Site> all(Console console) throws IOException {
        List<Site> listed = listed(console);
        if (listed.isEmpty() && deployment.isEmpty()) {
            List<Site> sites = Site.ofEnvironment(flagged(console));
            return sites.stream()
                    .filter(site -> sites.size() == 1 || suitsFlags(site.cloud()))
                    .toList();
        }
        List<Site> chosen = listed.stream()
                .filter(site -> suitsFlags(site.cloud())
                        && (deployment.isEmpty() || site.name().equals(deployment))
                        && (profile.isEmpty() || site.allows("AWS_PROFILE", profile))
                        && (region.isEmpty() || site.allows(REGIONS, region))
                        && (project.isEmpty() || site.allows(PROJECT, project)))
                .map(site -> new Site(site.name(), site.cloud(), flagged(site.console())))
                .toList();
        if (chosen.isEmpty()) {
            throw new BadInput("no configured deployment matches these flags; the configuration has "
                    + (listed.isEmpty()
                            ? "none"
                            : listed.stream().map(Site::name).collect(Collectors.joining(", "))));
        }
        return chosen;
    }

    /** Whether {@code --project} or {@code --region} names only a part of what this deployment may scale. */
    boolean narrows(Site chosen, Console console) throws IOException {
        Settings own = listed(console).stream()
                .filter(site -> site.name().equals(chosen.name()))
                .map(Site::console)
                .findFirst()
                .orElse(console)
                .settings();
        return chosen.cloud() == Cloud.DATAPROC
                && ((!project.isEmpty() && !own.list(PROJECT).equals(List.of(project)))
                        || (!region.isEmpty() && !own.list(REGIONS).equals(List.of(region))));
    }

    private boolean suitsFlags(Cloud cloud) {
        return cloud == Cloud.EMR ? project.isEmpty() : profile.isEmpty() || !project.isEmpty();
    }

    Console flagged(Console console) {
        return console.with(settings(profile, region, project));
    }

    /** Settings that were exported, such as the sandbox's, win over the files in the default folder. */
    private List<Site> listed(Console console) throws IOException {
        Settings settings = console.settings();
        boolean exported = Stream.of(Settings.STATE, Settings.POLICIES, "AWS_ENDPOINT_URL", "BELLOWS_GCP_ENDPOINT")
                .anyMatch(name -> settings.get(name).isPresent());
        Optional<Path> path = (config.isEmpty() ? settings.get("BELLOWS_CONFIG") : Optional.of(config))
                .map(Path::of)
                .or(() -> settings.get("HOME")
                        .map(home -> Path.of(home, ".config", "bellows"))
                        .filter(folder -> !exported && Files.isDirectory(folder)));
        return path.isEmpty() ? List.of() : DeploymentsFile.read(path.get(), console, faulty);
    }

    /** The cluster, if the text says which one it is without a search. */
    public static Optional<ClusterRef> addressed(String text) {
        if (text.isBlank() || text.matches("(?is)(emr|dataproc):.*")) {
            return Optional.of(ClusterRef.parse(text));
        }
        return ClusterRef.tryParse(text)
                .or(() -> ClusterRef.tryParse("dataproc:" + text))
                .or(() -> ClusterRef.tryParse("emr:" + text)
                        .filter(ref -> ref.name().matches("j-[A-Z0-9]+")));
    }

    public Site.Located locate(Console console, String text) throws IOException {
        return sure(text, search(console, text, false));
    }

    /** For commands that only read. The text may also be a job's name, which stands for its latest run, ended or not. */
    public Site.Located locateRun(Console console, String text) throws IOException {
        return sure(text, search(console, text, true));
    }

    private static Site.Located sure(String text, Site.Located found) {
        if (found.inDoubt()) {
            throw ambiguous(text, List.of(found));
        }
        return found;
    }

    private static List<ClusterRef> named(Site site, String text, boolean orRun) {
        Deployment deployment = site.deployment();
        List<ClusterRef> live = deployment.clusters().named(text);
        if (!live.isEmpty() || !orRun) {
            return live;
        }
        Optional<ClusterRef> filed = deployment.records().jobs.latest(text).map(Jobs.Run::ref);
        return filed.or(() -> deployment.clusters().latestRun(text)).filter(site::mayHave).stream()
                .toList();
    }

    /** For what is better done to the one cluster that was found than to none. */
    Site.Located search(Console console, String text, boolean orRun) throws IOException {
        Optional<ClusterRef> ref = addressed(text);
        List<Site> sites = all(console).stream()
                .flatMap(site -> site.byProject().stream())
                .filter(site -> ref.map(site::mayHave).orElse(true))
                .toList();
        if (ref.isPresent() && sites.size() < 2) {
            Cloud cloud = ref.get().cloud();
            return new Site.Located(
                    sites.isEmpty() ? new Site(cloud.code(), cloud, flagged(console)) : sites.get(0), ref.get(), false);
        }
        List<Site.Located> found = new ArrayList<>();
        List<String> unread = new ArrayList<>();
        for (Site site : sites) {
            try {
                Clusters clusters = site.deployment().clusters();
                ref.map(known -> clusters.describe(known).map(Description::ref).stream()
                                .toList())
                        .orElseGet(() -> named(site, text, orRun))
                        .forEach(one -> found.add(new Site.Located(site, one, false)));
            } catch (Fault fault) {
                unread.add(site.title() + " could not be searched: " + fault.getMessage());
            }
        }
        unread.forEach(console::warn);
        if (found.size() == 1) {
            return new Site.Located(found.get(0).site(), found.get(0).ref(), ref.isEmpty() && !unread.isEmpty());
        }
        throw found.isEmpty()
                ? new BadInput(
                        Text.quote(text)
                                + (orRun ? " is neither a cluster nor a job" : " is not a cluster that runs now")
                                + "; write its name exactly as 'bellows status' lists it, or emr:j-1K48XXXXXXHCB or dataproc:PROJECT/REGION/NAME")
                : ambiguous(text, found);
    }

    private static BadInput ambiguous(String text, List<Site.Located> found) {
        return new BadInput(
                Text.quote(text) + " may mean more than one cluster; give the id or --deployment of the one you mean: "
                        + found.stream()
                                .map(one -> one.ref() + " in " + one.site().name())
                                .collect(Collectors.joining(", ")));
    }
}
