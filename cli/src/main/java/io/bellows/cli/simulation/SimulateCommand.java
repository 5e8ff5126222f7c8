package io.bellows.cli.simulation;

import static java.util.Objects.requireNonNullElse;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.ProgressBar;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.console.Table;
import io.bellows.cli.policies.PolicyOptions;
import io.bellows.core.BadInput;
import io.bellows.model.Profile;
import io.bellows.policy.Demand;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import io.bellows.policy.read.Reading;
import io.bellows.simulator.report.Comparison;
import io.bellows.simulator.report.ReportPage;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.EventLogFiles;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import io.bellows.simulator.traces.TraceReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "simulate",
        description =
                "Replay Spark's event logs, or a trace of jobs, against policies and baselines, in a model of a cluster.",
        footer = {
            "  bellows simulate --platform dataproc --report report.html",
            "  bellows simulate --policy a.yaml --policy b.yaml --trace apps.json --boot 7m"
        })
public final class SimulateCommand extends Subcommand {
    @Option(
            names = "--policy",
            paramLabel = "FILE",
            description = "A policy to compare; repeat for more (default: the three kinds of demand).")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description =
                    "Spark event logs (a file or a folder), a CSV of stages or jobs, or YARN's /ws/v1/cluster/apps (default: a synthetic day of Spark).")
    private @Nullable String traceFile;

    @Option(
            names = "--platform",
            paramLabel = "emr|emr-yarn|dataproc",
            description = "Whose boot time, metrics and drains to model (default emr).")
    private String platform = "emr";

    @Option(
            names = "--drain-waits",
            description = "Model an EMR cluster that is set up so that a drain waits for applications.")
    private boolean drainWaits;

    @Option(names = "--node-memory-mb", paramLabel = "N", description = "A node's YARN memory (default 24576).")
    private int memoryMb = Profile.EMR.nodeMemoryMb();

    @Option(names = "--node-vcores", paramLabel = "N", description = "A node's vcores (default 8).")
    private int vcores = Profile.EMR.nodeVcores();

    @Option(
            names = "--boot",
            paramLabel = "DURATION",
            description = "From ordering a node to its first task (default 5m; on Dataproc 2m).")
    private @Nullable Duration boot;

    @Option(names = "--price", paramLabel = "N", description = "The price of a node-hour in dollars (default 0.48).")
    private double price = 0.48;

    @Option(
            names = "--max-nodes",
            paramLabel = "N",
            description = "The most task nodes that the built-in policies may have (default 198).")
    private int maxNodes = 198;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the synthetic day (default 1).")
    private long seed = 1;

    @Option(names = "--report", paramLabel = "FILE.html", description = "Also write a page with charts.")
    private @Nullable Path report;

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    @Override
    protected int run(Console console) throws IOException {
        Profile profile = profile();
        List<Contender> contenders = new ArrayList<>();
        for (String file : files) {
            contenders.add(contender(console, file));
        }
        if (files.isEmpty()) {
            Arrays.stream(Demand.values()).forEach(demand -> contenders.add(Contender.demand(demand, maxNodes)));
        }
        Console.requireWritable(report, Stream.<@Nullable String>concat(files.stream(), Stream.ofNullable(traceFile)));
        Trace trace = traceFile == null
                ? SyntheticSpark.day(seed, List.of(SyntheticSpark.Kind.values()))
                : read(console, traceFile, profile);
        contenders.addAll(Contender.baselines(profile, trace, maxNodes));

        Comparison comparison = new Comparison(trace, profile, price, simulate(console, contenders, trace, profile));
        show(
                console,
                comparison.json(),
                comparison.caption() + "\n\n" + new Table(comparison.rows()) + "\n\n" + comparison.conclusion());
        comparison.results().stream()
                .filter(result -> result.warning() != null)
                .forEach(result -> console.warn(result.policy() + " held for most of the run: " + result.warning()));
        console.write(report, () -> ReportPage.render(comparison));
        return 0;
    }

    private Contender contender(Console console, String file) throws IOException {
        Reading reading = policies.read(console, file);
        Policy policy = PolicyOptions.valid(reading);
        String name = String.valueOf(Path.of(file).getFileName());
        warnOfTrino(console, policy);
        if (reading.format().contains("managed scaling")) {
            console.warn(name + " is an EMR managed scaling policy. That algorithm is unpublished and cannot be"
                    + " simulated, so its row shows Bellows' own sizing within the same limits.");
            return Contender.of("Bellows within the limits of " + name + " (not EMR managed scaling)", policy);
        }
        return Contender.of(name, policy);
    }

    static void warnOfTrino(Console console, Policy policy) {
        if (policy.readTrino() == Source.Use.DEMANDED) {
            console.warn("The model runs only YARN work, so these figures say nothing about Trino.");
        }
    }

    private Profile profile() {
        Profile reference = Profile.ALL.stream()
                .filter(profile -> profile.name().equalsIgnoreCase(platform))
                .findFirst()
                .orElseThrow(() ->
                        new BadInput("--platform must be emr, emr-yarn or dataproc, not " + Text.quote(platform)));
        if (vcores < 1 || memoryMb < vcores || maxNodes < 1 || maxNodes > 10_000 || !(price >= 0 && price < 1e6)) {
            throw new BadInput("--node-memory-mb and --node-vcores must be above zero,"
                    + " --max-nodes from 1 to 10000, and --price not negative");
        }
        return (drainWaits ? reference.withWaitingDrain() : reference)
                .withNodes(requireNonNullElse(boot, reference.boot()), memoryMb, vcores);
    }

    static Trace read(Console console, String file, Profile profile) throws IOException {
        if (Files.isDirectory(Path.of(file))) {
            return EventLogFiles.read(Path.of(file));
        }
        try (InputStream in = console.open(file)) {
            return TraceReader.read(file, in, profile);
        }
    }

    private static List<Result> simulate(Console console, List<Contender> contenders, Trace trace, Profile profile) {
        ProgressBar progress = new ProgressBar(console, contenders.size());
        List<Result> results = contenders.parallelStream()
                .map(contender -> {
                    progress.next("simulating " + contender.name());
                    return Simulation.run(contender, trace, profile);
                })
                .toList();
        progress.finish();
        return results;
    }
}
