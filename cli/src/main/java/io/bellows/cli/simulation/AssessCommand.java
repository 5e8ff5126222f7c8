package io.bellows.cli.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.bellows.assess.billing.Measurement;
import io.bellows.assess.estimate.Assessment;
import io.bellows.assess.estimate.Estimator;
import io.bellows.assess.history.HistoryFile;
import io.bellows.assess.report.MeasurementPage;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.cli.clusters.Readiness;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.ProgressBar;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.console.Table;
import io.bellows.cli.policies.PolicyOptions;
import io.bellows.cli.sites.Site;
import io.bellows.cli.sites.SiteOptions;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Description;
import io.bellows.model.Profile;
import io.bellows.policy.Policy;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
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
            "  bellows assess nightly --measured",
            "  bellows assess --history metrics.json --price 0.48"
        })
public final class AssessCommand extends Subcommand {
    /** CloudWatch keeps five-minute points for this long. */
    static final int MOST_DAYS = 63;

    private static final int USUAL_DAYS = 14;

    @Parameters(
            arity = "0..*",
            paramLabel = "CLUSTER",
            description = SiteOptions.CLUSTER + " It may have ended, or be a job's name.")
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

    @Option(
            names = "--measured",
            description = "Simulate nothing: compare a job's runs under Bellows with its other runs.")
    private boolean measured;

    @Option(
            names = "--split",
            paramLabel = "TIME",
            description = "With --measured, compare the days before this time with those after it.")
    private @Nullable String split;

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
        Subjects subjects = new Subjects(console, sites, days());
        if (measured || split != null) {
            return measure(console, subjects);
        }
        AssessView view = new AssessView(subjects.skipped);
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
            assess(console, subjects, choices, view);
        } else {
            view.add(
                    ofFile(console, history, (usage, priced) -> Estimator.assess(usage, choices, priced)),
                    Optional.empty());
        }
        subjects.skipped.forEach(why -> console.warn("bellows: " + why));
        if (view.ranked().isEmpty()) {
            return subjects.cloudFailed || all ? Console.FAILURE : Console.BAD_INPUT;
        }
        show(console, view.json(all || clusters.size() > 1), view.toString());
        console.write(report, view::page);
        return subjects.cloudFailed ? Console.FAILURE : 0;
    }

    private <T> T ofFile(Console console, String file, BiFunction<Usage, Prices, T> work) throws IOException {
        String text = console.read(file, 64, "a history");
        try {
            Usage usage = HistoryFile.read(String.valueOf(Path.of(file).getFileName()), text);
            return work.apply(usage, prices.of(usage, "", kind -> Optional.empty()));
        } catch (BadInput unfit) {
            throw new BadInput(file + ": " + unfit.getMessage());
        }
    }

    private Prices pricesOf(Subjects.Subject subject, Usage usage) {
        ClusterRef where = subject.group().newest();
        return prices.of(
                usage, subject.site().name() + where, kind -> subject.cloud().price(kind, where));
    }

    private int measure(Console console, Subjects subjects) throws IOException {
        if (!measured || all || clusters.size() > 1 || policyFile != null || trace != null) {
            throw new BadInput(
                    "--measured takes one job, one cluster or --history, and no --policy or --trace; --split goes with it");
        }
        Optional<Instant> time = Optional.ofNullable(split).map(written -> Console.time("--split", written));
        Measurement result;
        if (history == null) {
            List<Subjects.Subject> found = subjects.find(clusters);
            subjects.skipped.forEach(why -> console.warn("bellows: " + why));
            if (found.size() > 1) {
                throw new BadInput(Text.quote(clusters.get(0)) + " ran in several deployments; pass --deployment");
            }
            if (found.isEmpty()) {
                return subjects.cloudFailed ? Console.FAILURE : Console.BAD_INPUT;
            }
            Usage usage = found.get(0).usage();
            result = Measuring.of(
                    usage,
                    pricesOf(found.get(0), usage),
                    time,
                    Optional.of(found.get(0).site().deployment()));
        } else {
            result = ofFile(console, history, (usage, priced) -> Measuring.of(usage, priced, time, Optional.empty()));
        }
        show(console, result.json(), result.summary() + "\n\n" + new Table(MeasurementPage.rows(result)));
        console.write(report, () -> MeasurementPage.render(result));
        return 0;
    }

    /** Clusters are read one at a time, for the quotas' sake, and each is simulated while the next is read. */
    private void assess(Console console, Subjects subjects, Estimator.Choices choices, AssessView view)
            throws IOException {
        List<Subjects.Subject> found = subjects.find(clusters);
        ProgressBar progress = new ProgressBar(console, 2 * found.size());
        ExecutorService cores = Executors.newWorkStealingPool();
        Map<Subjects.Subject, Future<Assessment>> running = new LinkedHashMap<>();
        for (Subjects.Subject subject : found) {
            progress.next("reading " + subject.group().name());
            subjects.attempt(subject.group().name(), () -> {
                Usage usage = subject.usage();
                Prices priced = pricesOf(subject, usage);
                Estimator.Choices own = choices.withDeployed(deployed(subject.site(), usage));
                running.put(subject, cores.submit(() -> Estimator.assess(usage, own, priced)));
            });
        }
        running.forEach((subject, result) -> {
            progress.next("simulating " + subject.group().name());
            subjects.attempt(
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
}
