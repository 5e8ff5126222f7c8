package io.bellows.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bellows.cli.clusters.DoctorCommand;
import io.bellows.cli.clusters.HistoryCommand;
import io.bellows.cli.clusters.InvokeCommand;
import io.bellows.cli.clusters.PauseCommand;
import io.bellows.cli.clusters.PlanCommand;
import io.bellows.cli.clusters.ResetCommand;
import io.bellows.cli.clusters.ResizeCommand;
import io.bellows.cli.clusters.ResumeCommand;
import io.bellows.cli.clusters.StatusCommand;
import io.bellows.cli.clusters.WarmCommand;
import io.bellows.cli.console.Console;
import io.bellows.cli.policies.ImportCommand;
import io.bellows.cli.policies.ReplayCommand;
import io.bellows.cli.policies.ValidateCommand;
import io.bellows.cli.simulation.AssessCommand;
import io.bellows.cli.simulation.DemoCommand;
import io.bellows.cli.simulation.SandboxCommand;
import io.bellows.cli.simulation.SimulateCommand;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.core.Release;
import io.bellows.core.settings.Settings;
import io.bellows.policy.Text;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The entry point.  */
@Command(
        name = "bellows",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Bellows.Version.class,
        usageHelpWidth = 100,
        description = "A serverless autoscaler for Amazon EMR and Google Dataproc.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DemoCommand.class,
            SandboxCommand.class,
            AssessCommand.class,
            ValidateCommand.class,
            ImportCommand.class,
            SimulateCommand.class,
            PlanCommand.class,
            InvokeCommand.class,
            ReplayCommand.class,
            StatusCommand.class,
            HistoryCommand.class,
            DoctorCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            WarmCommand.class,
            ResizeCommand.class,
            ResetCommand.class
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  bellows demo",
            "  bellows assess --all --report savings.html",
            "  bellows validate policy.yaml",
            "  bellows plan emr:j-1K48XXXXXXHCB --policy policy.yaml",
            "  source <(bellows completion)",
            "",
            "Give a cluster by its name, its id, emr:CLUSTER_ID or dataproc:PROJECT/REGION/NAME.",
            "Commands find your deployments in ~/.config/bellows, or in BELLOWS_POLICIES and BELLOWS_STATE.",
            "'bellows sandbox' serves simulated clusters to try them on."
        })
public final class Bellows implements Supplier<Console> {
    private final Console console;

    private Bellows(Console console) {
        this.console = console;
    }

    @Override
    public Console get() {
        return console;
    }

    public static void main(String[] args) {
        System.exit(run(
                new Console(
                        new Settings(System.getenv()),
                        Clock.systemUTC(),
                        System.in,
                        writer(FileDescriptor.out),
                        writer(FileDescriptor.err)),
                args));
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)), true);
    }

    static int run(Console console, String... args) {
        int exit;
        try {
            exit = commandLine(console).execute(args.length == 0 ? new String[] {"--help"} : args);
        } catch (OutOfMemoryError tooLarge) {
            console.warn("bellows: the input needs more memory than Java was given; raise -Xmx in JAVA_TOOL_OPTIONS");
            return Console.BAD_INPUT;
        }
        if (exit == Console.FAILURE) {
            remindOfStandIns(console);
        }
        return exit;
    }

    static CommandLine commandLine(Console console) {
        CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
        completion
                .getCommandSpec()
                .usageMessage()
                .description("Print a completion script for bash or zsh.")
                .footer("  source <(bellows completion)");
        CommandLine bellows = new CommandLine(new Bellows(console)).addSubcommand("completion", completion);
        bellows.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
        bellows.getHelpSectionMap()
                .put(
                        UsageMessageSpec.SECTION_KEY_COMMAND_LIST,
                        help -> help.subcommands().isEmpty() ? "" : CommandGroups.render(help));
        return bellows.setOut(console.out())
                .setErr(console.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(
                        Duration.class,
                        text -> Text.parseDuration(text)
                                .orElseThrow(() -> unlike(text, "a duration with a unit, such as 90s, 90m or 6h")))
                .setParameterExceptionHandler((wrong, unused) -> {
                    console.warn("bellows: " + wrong.getMessage());
                    CommandLine.UnmatchedArgumentException.printSuggestions(wrong, console.err());
                    console.warn(
                            "See '" + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
                    return Console.BAD_INPUT;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    console.warn("bellows: "
                            + (failure instanceof BadInput || failure instanceof Fault
                                    ? failure.getMessage()
                                    : failure));
                    return failure instanceof BadInput || failure instanceof InvalidPathException
                            ? Console.BAD_INPUT
                            : Console.FAILURE;
                });
    }

    /** A sandbox's settings outlive it in a shell, and then make a real cluster look gone. */
    private static void remindOfStandIns(Console console) {
        for (String setting : List.of("AWS_ENDPOINT_URL", "BELLOWS_GCP_ENDPOINT")) {
            console.settings()
                    .get(setting)
                    .ifPresent(url -> console.warn("Note: " + setting + " sends calls to " + url + "."));
        }
    }

    private static CommandLine.TypeConversionException unlike(String text, String expected) {
        return new CommandLine.TypeConversionException(Text.quote(text) + " is not " + expected);
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"bellows " + Release.VERSION};
        }
    }
}
