package io.bellows.cli.simulation;

import static java.util.stream.Collectors.joining;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.model.ClusterModel;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.sandbox.Hosted;
import io.bellows.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        description = "Serve simulated clusters on loopback, and print the settings to try the other commands.",
        footer = {"  bellows sandbox > sandbox.env &", "  source sandbox.env && bellows status"})
public final class SandboxCommand extends Subcommand {
    private static final String NATIVE_POLICY = """
            {"ComputeLimits": {"UnitType": "Instances", "MinimumCapacityUnits": 2, "MaximumCapacityUnits": 20}}""";
    private static final int DAYS_OF_LOAD = 7;

    @Option(names = "--port", paramLabel = "N", description = "The port to listen on (default: any free one).")
    private int port;

    @Override
    protected int run(Console console) throws IOException, InterruptedException {
        if (port < 0 || port > 65_535) {
            throw new BadInput("--port must be from 0 to 65535");
        }
        try (Sandbox sandbox = new Sandbox(console.clock(), port)) {
            Path folder = Files.createTempDirectory("bellows-sandbox");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
            Files.writeString(
                    Files.createDirectory(folder.resolve("policies")).resolve("demo.yaml"), DemoCommand.POLICY);
            Map<String, String> settings = sandbox.settings();
            settings.put(Settings.POLICIES, folder.resolve("policies").toString());
            settings.put(
                    Settings.STATE,
                    Files.createDirectory(folder.resolve("state")).toString());
            List<ClusterRef> clusters = populate(
                    sandbox, console.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(1)));
            if (json) {
                console.printJson(Json.object().putPOJO("settings", settings).putPOJO("clusters", clusters));
            } else {
                console.print(settings.entrySet().stream()
                        .map(pair -> "export " + pair.getKey() + "='"
                                + pair.getValue().replace("'", "'\\''") + "'")
                        .collect(joining("\n")));
            }
            console.warn(
                    "\nThe sandbox runs in real time until you stop it."
                            + " No tick runs by itself. With those settings, try:\n"
                            + clusters.stream()
                                    .map(ref -> "  bellows plan " + ref + "\n")
                                    .collect(joining())
                            + "  bellows invoke events/aws/tick.json\n  bellows status\n  bellows assess --all --report savings.html");
            Thread.currentThread().join();
            return 0;
        }
    }

    /** Each cluster gets more work than it starts with room for, so there is something to decide. Its past is for {@code assess}. */
    private static List<ClusterRef> populate(Sandbox sandbox, Instant start) {
        ClusterModel fleets = new ClusterModel("j-SANDBOXFLEETS", Profile.EMR, start)
                .withPool("if-CORE/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                .withPool("if-TASK/on-demand", Role.TASK, Market.ON_DEMAND, 0, 2)
                .withPool("if-TASK/spot", Role.TASK, Market.SPOT, 2, 2);
        Instant created = start.minus(Duration.ofDays(14));
        List<Hosted> clusters = List.of(
                sandbox.add(ClusterModel.standard("j-SANDBOXGROUPS", Profile.EMR, start, 2))
                        .name("etl")
                        .past(created, start, true),
                sandbox.add(fleets).name("adhoc").past(created, start, false),
                sandbox.add(ClusterModel.standard("j-SANDBOXNATIVE", Profile.EMR, start, 2))
                        .name("reports")
                        .past(created, start, false)
                        .nativePolicy(NATIVE_POLICY),
                sandbox.add(ClusterModel.standard("analytics", Profile.DATAPROC, start, 2))
                        .past(created, start, false));
        for (int run = 1; run <= 4; run++) {
            Instant night = start.truncatedTo(ChronoUnit.DAYS).minus(Duration.ofDays(run));
            sandbox.add(ClusterModel.standard("j-SANDBOXNIGHT" + run, Profile.EMR, start, 0))
                    .name("nightly-" + LocalDate.ofInstant(night, ZoneOffset.UTC))
                    .past(night, night.plus(Duration.ofHours(6)), true)
                    .state("TERMINATED");
        }
        for (Hosted cluster : clusters) {
            cluster.model().withTag(Description.POLICY_TAG, "demo");
            IntStream.range(0, DAYS_OF_LOAD * 24 * 6)
                    .forEach(job -> cluster.model().submit(new Job(job * 600, 36, 600, 3072, 1)));
        }
        return clusters.stream().map(Hosted::ref).toList();
    }
}
