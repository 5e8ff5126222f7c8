package io.bellows.simulator.traces;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStream;
import com.ning.compress.lzf.LZFInputStream;
import io.bellows.core.BadInput;
import io.bellows.model.SparkApp;
import io.bellows.policy.Text;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipFile;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.xerial.snappy.SnappyInputStream;

/** Finds Spark's event logs in a file, a folder or a history server's zip, and streams each through its codec. */
public final class EventLogFiles {
    private static final int OPENING_BYTES = 64;
    private static final Pattern ROLLED = Pattern.compile("(.*/)?events_(\\d{1,9})_([^./]+).*");
    private static final Pattern NOT_A_LOG = Pattern.compile("(.*/)?(\\.[^/]*|appstatus_[^/]*)|__MACOSX/.*");
    private static final String ZIP = "504b0304";

    private interface Codec {
        InputStream open(InputStream bytes) throws IOException;
    }

    /** Spark's codecs, by the bytes that their files start with. */
    private static final Map<String, Codec> CODECS = Map.of(
            "28b52ffd", bytes -> new ZstdInputStream(bytes).setContinuous(true),
            "4c5a34426c6f636b",
                    bytes -> LZ4BlockInputStream.newBuilder()
                            .withStopOnEmptyBlock(false)
                            .build(bytes),
            "82534e41505059", SnappyInputStream::new,
            "5a56", LZFInputStream::new,
            "1f8b", GZIPInputStream::new);

    /** One file. A rolling log has several, which are numbered. */
    private record Part(String name, IOSupplier<InputStream> content) {
        String log() {
            Matcher rolled = ROLLED.matcher(name);
            return rolled.matches() ? requireNonNullElse(rolled.group(1), "") + rolled.group(3) : name;
        }

        int number() {
            Matcher rolled = ROLLED.matcher(name);
            return rolled.matches() ? Integer.parseInt(rolled.group(2)) : 0;
        }
    }

    private final TraceBuilder trace;

    /** A log may be there twice, unfinished and finished, or loose and in a zip. The fuller one counts. */
    private final Map<String, SparkApp> applications = new TreeMap<>();

    private EventLogFiles(TraceBuilder trace) {
        this.trace = trace;
    }

    /** Whether the stream starts as an event log or a zip does. It is left at its start. */
    public static boolean recognises(BufferedInputStream bytes) throws IOException {
        String opening = opening(bytes);
        return opening.startsWith(ZIP)
                || CODECS.keySet().stream().anyMatch(opening::startsWith)
                || Text.decode(HexFormat.of().parseHex(opening)).matches("(?s)\\s*\\{\\s*\"Event\".*");
    }

    private static String opening(BufferedInputStream bytes) throws IOException {
        bytes.mark(OPENING_BYTES);
        String hex = HexFormat.of().formatHex(bytes.readNBytes(OPENING_BYTES));
        bytes.reset();
        return hex;
    }

    public static Trace read(String file, BufferedInputStream bytes) throws IOException {
        return read(file, List.of(new Part(file, () -> CloseShieldInputStream.wrap(bytes))));
    }

    public static Trace read(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return read(
                    folder.toString(),
                    files.filter(Files::isRegularFile)
                            .map(file -> new Part(
                                    folder.relativize(file).toString().replace('\\', '/'),
                                    () -> Files.newInputStream(file)))
                            .toList());
        }
    }

    private static Trace read(String name, List<Part> parts) throws IOException {
        EventLogFiles logs = new EventLogFiles(new TraceBuilder(name));
        logs.readAll(parts, true);
        if (logs.applications.isEmpty()) {
            throw new BadInput(name + ": found no Spark event log with a task that succeeded"
                    + (parts.stream().anyMatch(part -> part.name().endsWith(".csv"))
                            ? "; for a CSV trace, pass the file itself"
                            : ""));
        }
        logs.applications.values().forEach(logs.trace::add);
        logs.trace.caveat(
                "Tasks keep their recorded lengths, on executors of four slots. Failed and repeated ones are left out.");
        return logs.trace.trace();
    }

    private void readAll(List<Part> parts, boolean mayHoldZips) throws IOException {
        Map<String, List<Part>> logs = parts.stream()
                .filter(part ->
                        parts.size() == 1 || !NOT_A_LOG.matcher(part.name()).matches())
                .sorted(Comparator.comparingInt(Part::number))
                .collect(Collectors.groupingBy(Part::log, TreeMap::new, Collectors.toList()));
        for (Map.Entry<String, List<Part>> log : logs.entrySet()) {
            EventLog events = new EventLog(log.getKey());
            for (Part part : log.getValue()) {
                try (BufferedInputStream bytes =
                        new BufferedInputStream(part.content().get(), 1 << 16)) {
                    if (!recognises(bytes)) {
                        trace.leaveOut("not being an event log");
                    } else if (!opening(bytes).startsWith(ZIP)) {
                        readEvents(bytes, events);
                    } else if (mayHoldZips) {
                        readZip(part.name(), bytes);
                    }
                }
            }
            events.application()
                    .ifPresent(app -> applications.merge(
                            app.name(), app, (one, other) -> one.tasks() >= other.tasks() ? one : other));
        }
    }

    /** A zip's entries are in any order, and a rolling log's must be read in theirs, so the zip is read from a file. */
    private void readZip(String name, InputStream bytes) throws IOException {
        Path copy = Files.createTempFile("bellows-logs", ".zip");
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                bytes.transferTo(out);
            }
            try (ZipFile zip = new ZipFile(copy.toFile())) {
                readAll(
                        zip.stream()
                                .filter(entry -> !entry.isDirectory())
                                .map(entry -> new Part(entry.getName(), () -> zip.getInputStream(entry)))
                                .toList(),
                        false);
            }
        } catch (java.util.zip.ZipException broken) {
            throw new BadInput(name + ": the zip is damaged or cut short; download it again");
        } finally {
            Files.delete(copy);
        }
    }

    private void readEvents(BufferedInputStream bytes, EventLog events) {
        try {
            String opening = opening(bytes);
            Codec codec = CODECS.entrySet().stream()
                    .filter(one -> opening.startsWith(one.getKey()))
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .orElse(plain -> plain);
            try (InputStream text = codec.open(bytes)) {
                events.read(text);
            }
        } catch (IOException cutShort) {
            trace.caveat("A log is cut short or damaged, and was read as far as that.");
        }
    }
}
