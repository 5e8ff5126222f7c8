package io.bellows.cli.console;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.aws.ScalingHandler;
import io.bellows.core.BadInput;
import io.bellows.core.events.Platform;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.gcp.PubSubFunction;
import io.bellows.policy.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a command may touch: settings, the clock, and the standard streams. Results go to {@code out}, all else to
 * {@code err}.
 */
public record Console(Settings settings, Clock clock, InputStream in, PrintWriter out, PrintWriter err) {
    /** The exit codes, besides 0 for success. */
    public static final int BAD_INPUT = 2;

    public static final int FAILURE = 1;

    private static final Pattern CONTROL = Pattern.compile("(?!\n)" + Text.UNSAFE.pattern());

    public Console with(Map<String, String> changes) {
        return new Console(settings.with(changes), clock, in, out, err);
    }

    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }

    /** Names and messages come from files and clouds, and must not be able to drive the terminal. */
    public void print(String text) {
        line(out, CONTROL.matcher(text).replaceAll(" "));
    }

    public void warn(String text) {
        line(err, CONTROL.matcher(text).replaceAll(" "));
    }

    public void printJson(Object value) {
        line(
                out,
                CONTROL.matcher(Json.write(value))
                        .replaceAll(found ->
                                "\\\\u%04x".formatted((int) found.group().charAt(0))));
    }

    private static void line(PrintWriter stream, String text) {
        stream.print(text + "\n");
        stream.flush();
    }

    public Platform platform(Cloud cloud, Consumer<ObjectNode> log) {
        return cloud == Cloud.EMR ? new ScalingHandler(settings, clock, log) : new PubSubFunction(settings, clock, log);
    }

    /** With no log: the command itself tells what happened. */
    public Deployment deployment(Cloud cloud) {
        return platform(cloud, record -> {}).deployment();
    }

    /** A file, or standard input for "-". */
    public InputStream open(String file) throws IOException {
        if (file.equals("-")) {
            return in;
        }
        if (Files.isDirectory(Path.of(file)) || !Files.isReadable(Path.of(file))) {
            throw new BadInput(file + ": no such file, or it cannot be read");
        }
        return Files.newInputStream(Path.of(file));
    }

    /** The text of a file that is read whole. {@code what} names it in the error, as in "an event". */
    public String read(String file, int mostMegabytes, String what) throws IOException {
        try (InputStream content = open(file)) {
            byte[] bytes = content.readNBytes((mostMegabytes << 20) + 1);
            if (bytes.length > mostMegabytes << 20) {
                throw new BadInput(file + ": " + what + " may be at most " + mostMegabytes + " MB");
            }
            return Text.decode(bytes);
        }
    }

    /** Writes a page, if a file was named for it. */
    public void write(@Nullable Path file, IOSupplier<String> page) throws IOException {
        if (file != null) {
            Files.writeString(file, page.get());
            warn("Wrote " + file + ".");
        }
    }

    /** Checked before a long run, so that neither its result nor one of its inputs is lost. */
    public static void requireWritable(@Nullable Path file, Stream<@Nullable String> inputs) throws IOException {
        if (file == null) {
            return;
        }
        if (Files.isDirectory(file)
                || !Files.isDirectory(requireNonNull(file.toAbsolutePath().getParent()))) {
            throw new BadInput(file + ": cannot write a file there");
        }
        for (Path input : inputs.filter(Objects::nonNull).map(Path::of).toList()) {
            if (Files.exists(file) && Files.exists(input) && Files.isSameFile(file, input)) {
                throw new BadInput(file + ": this is an input, and the report would overwrite it");
            }
        }
    }

    /** A date alone means its first moment in UTC. */
    public static Instant time(String flag, String written) {
        return Scalars.time(written.matches("\\d{4}-\\d\\d-\\d\\d") ? written + "T00:00:00Z" : written)
                .orElseThrow(() -> new BadInput(flag + " is " + Text.quote(written)
                        + "; write a time with its zone, such as 2026-03-02T09:00Z or 2026-03-02T09:00+01:00"));
    }
}
