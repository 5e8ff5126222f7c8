package io.bellows.cli.simulation;

import io.bellows.assess.history.CloudHistory;
import io.bellows.assess.history.DataprocHistory;
import io.bellows.assess.history.EmrHistory;
import io.bellows.assess.usage.Usage;
import io.bellows.cli.console.Console;
import io.bellows.cli.sites.Site;
import io.bellows.cli.sites.SiteOptions;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the clusters and jobs that {@code assess} is asked about. */
final class Subjects {
    /** The clusters that are assessed together, and where their history is. */
    record Subject(Site site, CloudHistory cloud, CloudHistory.Group group) {
        Usage usage() {
            return cloud.usage(group);
        }
    }

    /** Why each thing that was asked for has no result. */
    final List<String> skipped = new ArrayList<>();

    boolean cloudFailed;

    private final Console console;
    private final SiteOptions sites;
    private final int days;
    private final Map<Site, CloudHistory> clouds = new HashMap<>();

    Subjects(Console console, SiteOptions sites, int days) {
        this.console = console;
        this.sites = sites;
        this.days = days;
    }

    void attempt(String name, Runnable work) {
        try {
            work.run();
        } catch (Fault | BadInput failure) {
            cloudFailed |= failure instanceof Fault;
            skipped.add(name + " was not assessed: " + failure.getMessage());
        }
    }

    private CloudHistory cloudOf(Site site) {
        // CloudWatch answers nothing at all for a period that starts before its five-minute points do.
        Instant from = console.now()
                .minus(Duration.ofDays(days))
                .plus(Duration.ofHours(days == AssessCommand.MOST_DAYS ? 2 : 0));
        return clouds.computeIfAbsent(
                site,
                unused -> site.cloud() == Cloud.EMR
                        ? new EmrHistory(site.console().settings(), from, console.now())
                        : new DataprocHistory(site.console().settings(), site.deployment(), from, console.now()));
    }

    /** Every job if there is no name. A name is a cluster's id, a job's name, or a cluster's name. */
    List<Subject> find(List<String> texts) throws IOException {
        List<String> names = texts.stream()
                .filter(text -> SiteOptions.addressed(text).isEmpty())
                .distinct()
                .toList();
        Map<Site, List<CloudHistory.Run>> listed = new LinkedHashMap<>();
        for (Site site : texts.isEmpty() || !names.isEmpty() ? sites.all(console) : List.<Site>of()) {
            attempt(site.name(), () -> listed.put(site, cloudOf(site).runs(names)));
        }
        List<Subject> chosen =
                new ArrayList<>(texts.isEmpty() ? grouped(listed, run -> true, CloudHistory.Run::job) : List.of());
        if (texts.isEmpty() && chosen.isEmpty() && !cloudFailed) {
            skipped.add("no cluster ran here in the last " + days + " days; check --profile, --region or --project");
        }
        for (String text : texts) {
            if (!names.contains(text)) {
                Site.Located one = sites.locate(console, text);
                chosen.add(new Subject(
                        one.site(),
                        cloudOf(one.site()),
                        new CloudHistory.Group(one.ref().toString(), List.of(one.ref()))));
            } else if (!chosen.addAll(
                    grouped(listed, run -> run.job().equals(text) || run.name().equals(text), run -> text))) {
                skipped.add("no cluster with the name " + Text.quote(text) + " ran in the last " + days
                        + " days; check --profile, --region or --project");
            }
        }
        // A cluster may be named twice, or lie in two deployments, and must be counted once.
        Set<ClusterRef> seen = new HashSet<>();
        return chosen.stream().filter(one -> seen.add(one.group().newest())).toList();
    }

    private List<Subject> grouped(
            Map<Site, List<CloudHistory.Run>> listed,
            Predicate<CloudHistory.Run> wanted,
            Function<CloudHistory.Run, String> key) {
        List<Subject> subjects = new ArrayList<>();
        listed.forEach((site, runs) -> runs.stream()
                .filter(wanted)
                .collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()))
                .forEach((name, own) ->
                        subjects.add(new Subject(site, cloudOf(site), CloudHistory.Group.of(name, own)))));
        return subjects;
    }
}
