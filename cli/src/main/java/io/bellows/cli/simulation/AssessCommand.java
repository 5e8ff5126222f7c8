package io.bellows.cli.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.estimate.Estimator;
import io.bellows.assess.history.CloudHistory;
import io.bellows.assess.history.DataprocHistory;
import io.bellows.assess.history.EmrHistory;
import io.bellows.assess.history.HistoryFile;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.cli.clusters.Readiness;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.ProgressBar;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.policies.PolicyOptions;
import io.bellows.cli.sites.Site;
import io.bellows.cli.sites.SiteOptions;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.engine.Cloud;
import io.bellows.model.Profile;
import io.bellows.policy.Policy;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "assess",
        description =
                "Compare what clusters cost with what they would have cost under Bellows. Only reads, and needs no deployment.",
        footer = {
            "  bellows assess --all --region eu-west-1 --report savings.html",
            "  bellows assess etl --days 7 --policy policy.yaml",
            "  bellows assess --history metrics.json --price 0.48"
        })
public final class AssessCommand extends Subcommand {
    /** CloudWatch keeps five-minute points for this long. */
    private static final int MOST_DAYS = 63;

    private static final int USUAL_DAYS = 14;

    @Parameters(arity = "0..*", paramLabel = "CLUSTER", description = SiteOptions.CLUSTER + " It may have ended.")
    private List<String> clusters = new ArrayList<>();

    @Option(names = "--all", description = "Rank every cluster of the account and region, or of the project.")
    private boolean all;

    @Option(names = "--history", paramLabel = "FILE", description = "Assess exported metrics, and call no cloud.")
    private @Nullable String history;

    @Option(names = "--days", paramLabel = "N", description = "How far to look back (default 14, at most 63).")
    private @Nullable Integer statedDays;

    @Option(
            names = "--policy",
            paramLabel = "FILE",
            description = "The policy to try (default: demand: balanced, within the sizes seen).")
    private @Nullable String policyFile;

    @Option(
            names = "--shuffle",
            paramLabel = "local|remote",
            description = "For the default policy, whether workers hold shuffle data (default local).")
    private Shuffle shuffle = Shuffle.LOCAL;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Spark's event logs of the same time, for a sharper estimate.")
    private @Nullable String trace;

    @Option(names = "--report", paramLabel = "FILE.html", description = "Also write one page for a manager.")
    private @Nullable Path report;

    @Mixin
    private PriceOptions prices = new PriceOptions();

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    @Mixin
    private SiteOptions sites = new SiteOptions();

    private record Subject(Site site, CloudHistory cloud, CloudHistory.Group group) {}

    private final AssessView view = new AssessView();
    private boolean cloudFailed;

    private int days() {
        return requireNonNullElse(statedDays, USUAL_DAYS);
    }

    @Override
    protected int run(Console console) throws IOException {
        if (Stream.of(all, history != null, !clusters.isEmpty())
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new BadInput("name some clusters, or pass either --all or --history FILE");
        }
        if (days() < 1 || days() > MOST_DAYS) {
            throw new BadInput("--days must be from 1 to " + MOST_DAYS);
        }
        prices.stated();
        Console.requireWritable(report, Stream.<@Nullable String>of(history, policyFile, trace));
        Estimator.Choices choices = new Estimator.Choices(
                days(),
                policyFile == null ? Optional.empty() : Optional.of(policies.policy(console, policyFile)),
                Optional.empty(),
                shuffle,
                trace == null ? Optional.empty() : Optional.of(SimulateCommand.read(console, trace, Profile.EMR)));
        choices.policy().ifPresent(policy -> SimulateCommand.warnOfTrino(console, policy));
        if (policyFile != null && shuffle != Shuffle.LOCAL) {
            console.warn("--shuffle has no effect on your own policy; write 'shuffle: remote' in it.");
        }
        if (history != null && statedDays != null) {
            console.warn("--days does not shorten --history: the whole file is assessed.");
        }
        if (history == null) {
            assess(console, subjects(console), choices);
        } else {
            assessFile(console, history, choices);
        }
        view.skipped.forEach(why -> console.warn("bellows: " + why));
        if (view.ranked().isEmpty()) {
            return cloudFailed || all ? Console.FAILURE : Console.BAD_INPUT;
        }
        if (json) {
            console.printJson(view.json(all || clusters.size() > 1));
        } else {
            console.print(view.toString());
        }
        if (report != null) {
            Files.writeString(report, view.page());
            console.warn("Wrote " + report + ".");
        }
        return cloudFailed ? Console.FAILURE : 0;
    }

    private void assessFile(Console console, String file, Estimator.Choices choices) throws IOException {
        try (InputStream in = console.open(file)) {
            try {
                Usage usage = HistoryFile.read(String.valueOf(Path.of(file).getFileName()), in);
                view.add(
                        Estimator.assess(usage, choices, prices.of(usage, "", kind -> Optional.empty())),
                        Optional.empty());
            } catch (BadInput unfit) {
                throw new BadInput(file + ": " + unfit.getMessage());
            }
        }
    }

    private List<Subject> subjects(Console console) throws IOException {
        Map<Site, CloudHistory> clouds = new HashMap<>();
        Function<Site, CloudHistory> cloudOf = key -> clouds.computeIfAbsent(key, site -> {
            // CloudWatch answers nothing at all for a period that starts before its five-minute points do.
            Instant from =
                    console.now().minus(Duration.ofDays(days())).plus(Duration.ofHours(days() == MOST_DAYS ? 2 : 0));
            return site.cloud() == Cloud.EMR
                    ? new EmrHistory(site.console().settings(), from, console.now())
                    : new DataprocHistory(
                            site.console().settings(), site.deployment().clusters(), from, console.now());
        });
        List<Subject> listed = new ArrayList<>();
        if (all
                || clusters.stream()
                        .anyMatch(name -> SiteOptions.addressed(name).isEmpty())) {
            for (Site site : sites.all(console)) {
                attempt(
                        site.name(),
                        () -> cloudOf.apply(site)
                                .all()
                                .forEach(group -> listed.add(new Subject(site, cloudOf.apply(site), group))));
            }
            if (listed.isEmpty() && !cloudFailed) {
                view.skipped.add(
                        "no cluster ran here in the last " + days() + " days; check --profile, --region or --project");
            }
        }
        List<Subject> chosen = all ? listed : new ArrayList<>();
        for (String name : new LinkedHashSet<>(clusters)) {
            if (SiteOptions.addressed(name).isPresent()) {
                Site.Located one = sites.locate(console, name);
                chosen.add(new Subject(
                        one.site(),
                        cloudOf.apply(one.site()),
                        cloudOf.apply(one.site()).of(one.ref())));
            } else if (!chosen.addAll(listed.stream()
                    .filter(subject -> subject.group().isCalled(name))
                    .toList())) {
                view.skipped.add(
                        "no cluster with the name " + Text.quote(name) + " ran in the last " + days() + " days");
            }
        }
        // A cluster may be named twice, or lie in two deployments, and must be counted once.
        return chosen.stream()
                .collect(Collectors.toMap(
                        one -> one.group().newest(), one -> one, (first, again) -> first, LinkedHashMap::new))
                .values()
                .stream()
                .toList();
    }

    /** Clusters are read one at a time, for the quotas' sake, and each is simulated while the next is read. */
    private void assess(Console console, List<Subject> subjects, Estimator.Choices choices) {
        ProgressBar progress = new ProgressBar(console, 2 * subjects.size());
        ExecutorService cores = Executors.newWorkStealingPool();
        Map<Subject, Future<Assessment>> running = new LinkedHashMap<>();
        for (Subject subject : subjects) {
            progress.next("reading " + subject.group().name());
            attempt(subject.group().name(), () -> {
                Usage usage = subject.group().usage().get();
                ClusterRef where = subject.group().newest();
                Prices priced = prices.of(
                        usage,
                        subject.site().name() + where,
                        kind -> subject.cloud().price(kind, where));
                Estimator.Choices own = choices.withDeployed(deployed(subject.site(), usage));
                running.put(subject, cores.submit(() -> Estimator.assess(usage, own, priced)));
            });
        }
        running.forEach((subject, result) -> {
            progress.next("simulating " + subject.group().name());
            attempt(
                    subject.group().name(),
                    () -> view.add(
                            outcome(result),
                            Readiness.of(
                                    subject.site().deployment(), subject.group().newest())));
        });
        progress.finish();
        cores.shutdown();
    }

    /** Nothing if the cluster has no policy, or this command cannot read it. */
    private static Optional<Policy> deployed(Site site, Usage usage) {
        try {
            return usage.lives().stream()
                    .flatMap(life -> life.shape().flatMap(Description::policyName).stream())
                    .reduce((older, newer) -> newer)
                    .flatMap(name -> site.deployment().policies().reading(name).policy());
        } catch (Fault unreadable) {
            return Optional.empty();
        }
    }

    private static Assessment outcome(Future<Assessment> result) {
        try {
            return requireNonNull(Futures.getUnchecked(result));
        } catch (UncheckedExecutionException failure) {
            Throwables.throwIfUnchecked(Throwables.getRootCause(failure));
            throw failure;
        }
    }

    private void attempt(String name, Runnable work) {
        try {
            work.run();
        } catch (Fault | BadInput failure) {
            cloudFailed |= failure instanceof Fault;
            view.skipped.add(name + " was not assessed: " + failure.getMessage());
        }
    }
}
