package io.bellows.cli.policies;

import static java.util.stream.Collectors.joining;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.cli.sites.Site;
import io.bellows.cli.sites.SiteOptions;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.events.Platform;
import io.bellows.core.json.Json;
import io.bellows.core.operator.Operator;
import io.bellows.model.Profile;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.PolicyWriter;
import io.bellows.policy.read.Reading;
import io.bellows.simulator.run.Contender;
import io.bellows.simulator.run.Simulation;
import io.bellows.simulator.traces.SyntheticSpark;
import io.bellows.simulator.traces.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = "Print the nearest Bellows policy to an EMR or Dataproc one, and say what differs.",
        footer = {
            "  bellows import template.yaml --var MaxNodes=40 > policy.yaml",
            "  bellows import emr:j-1K48XXXXXXHCB"
        })
public final class ImportCommand extends Subcommand {
    @Parameters(
            paramLabel = "FILE|CLUSTER",
            description = "A document that holds a policy, or a cluster that has one attached.")
    private String source = "";

    @Mixin
    private PolicyOptions policies = new PolicyOptions();

    @Mixin
    private SiteOptions sites = new SiteOptions();

    @Override
    protected int run(Console console) throws IOException {
        boolean cluster = source.matches("(?i)(emr|dataproc):.*")
                || (source.matches("\\w[\\w -]*") && !Files.exists(Path.of(source)));
        Reading reading = cluster ? attached(sites.locate(console, source)) : policies.read(console, source);
        String yaml = PolicyWriter.write(PolicyOptions.valid(reading));
        List<String> differences = Stream.concat(
                        PolicyWriter.differences(reading).stream(),
                        higherBill(PolicyOptions.valid(reading), yaml).stream())
                .toList();
        if (json) {
            console.printJson(Json.object()
                    .put("policy", yaml)
                    .putPOJO("differences", differences)
                    .putPOJO("findings", reading.findings()));
        } else {
            reading.findings().forEach(finding -> console.warn(finding.toString()));
            console.print("# Imported from this format: " + reading.format() + ".\n"
                    + differences.stream().map(how -> "# - " + how + ".\n").collect(joining()) + yaml.stripTrailing());
        }
        return 0;
    }

    /** Dataproc's algorithm has no spelling in a Bellows policy, so sizing by demand takes its place. That may cost more. */
    private static Optional<String> higherBill(Policy read, String yaml) {
        if (read.algorithm() == null) {
            return Optional.empty();
        }
        Trace day = SyntheticSpark.day(1, List.of(SyntheticSpark.Kind.values()));
        ToDoubleFunction<Policy> bill =
                policy -> Simulation.run(Contender.of("imported", policy), day, Profile.DATAPROC)
                        .nodeHours();
        long percent = Math.round(100
                * (bill.applyAsDouble(PolicyReader.read("imported", yaml).orElseThrow()) / bill.applyAsDouble(read)
                        - 1));
        return Optional.of("On a simulated day of Spark this policy cost " + percent
                        + "% more than the one that was read; try 'demand: cost', or use the original file as it is")
                .filter(unused -> percent > 0);
    }

    private static Reading attached(Site.Located found) {
        ClusterRef ref = found.ref();
        Platform platform = found.site().console().platform(ref.cloud(), record -> {});
        return PolicyReader.read(
                ref.toString(),
                platform.nativePolicy(new Operator(platform.deployment()).find(ref))
                        .orElseThrow(
                                () -> new Fault(Fault.Cause.REJECTED, ref + " has no native scaling policy attached")));
    }
}
