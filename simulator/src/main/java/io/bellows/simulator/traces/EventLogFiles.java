package io.bellows.simulator.traces;

import static java.util.Objects.requireNonNull;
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
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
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
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyInputStream;

/** Finds Spark's event logs in a file, a folder or a history server's zip, and streams each through its codec. */
public final class EventLogFiles {
    private static final int OPENING_BYTES = 256;
    private static final Pattern ROLLED = Pattern.compile("(.*/)?events_(\\d{1,9})_([^./]+).*");
    /** Some platforms roll a log into files that are named by their time, beside the newest, which has none. */
    private static final Pattern DATED = Pattern.compile("((?:.*/)?eventlog)(?:-(\\d{4}-[\\d-]{5,14}))?(?:\\.\\w+)?");

    private static final Pattern NOT_A_LOG = Pattern.compile("(.*/)?(\\.[^/]*|appstatus_[^/]*)|__MACOSX/.*");
    private static final int NAMES_SHOWN = 3;
    private static final int TAR_HEADER_BYTES = 262;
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

    /** The codecs that unpack a library into the temporary folder. */
    private static final List<String> NATIVE = List.of("28b52ffd", "82534e41505059");

    /** One file. A rolling log has several, which are numbered. */
    private record Part(String name, IOSupplier<InputStream> content) {
        String log() {
            Matcher rolled = ROLLED.matcher(name);
            return rolled.matches()
                    ? requireNonNullElse(rolled.group(1), "") + rolled.group(3)
                    : DATED.matcher(name).replaceFirst("$1");
        }

        long number() {
            Matcher rolled = ROLLED.matcher(name);
            Matcher dated = DATED.matcher(name);
            return rolled.matches()
                    ? Long.parseLong(rolled.group(2))
                    : dated.matches() && dated.group(2) != null
                            ? Long.parseLong(dated.group(2).replace("-", ""))
                            : Long.MAX_VALUE;
        }
    }

    private final TraceBuilder trace;

    /** A log may be there twice, unfinished and finished, or loose and in a zip. The fuller one counts. */
    private final Map<String, Logged> applications = new TreeMap<>();

    private record Logged(String file, SparkApp application, Trace.AsItRan asItRan) {}

    /** What went wrong with each file that could not be read to its end. */
    private final List<String> damaged = new ArrayList<>();

    private EventLogFiles(TraceBuilder trace) {
        this.trace = trace;
    }

    /** Whether the stream starts as an event log or a zip does. It is left at its start. */
    public static boolean recognises(BufferedInputStream bytes) throws IOException {
        String opening = opening(bytes);
        return opening.startsWith(ZIP)
                || CODECS.keySet().stream().anyMatch(opening::startsWith)
                || Text.decode(HexFormat.of().parseHex(opening)).matches("(?s)\\s*\\{.*\"Event\"\\s*:.*");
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
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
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
        if (logs.applications.isEmpty() && !logs.damaged.isEmpty()) {
            throw new BadInput(logs.damaged.get(0));
        }
        if (logs.applications.isEmpty()) {
            throw new BadInput(name + ": found no Spark event log with a task that succeeded"
                    + (parts.stream().anyMatch(part -> part.name().endsWith(".csv"))
                            ? "; for a CSV trace, pass the file itself"
                            : ""));
        }
        List<Logged> recent = logs.withinAYear();
        recent.forEach(logged -> logs.trace.add(logged.application()));
        logs.trace.asItRan = recent.stream().map(Logged::asItRan).reduce(Trace.AsItRan::plus);
        logs.trace.caveat(
                "Tasks keep their recorded lengths, and executors the sizes and limits that each log gives. Failed and repeated tasks are left out.");
        logs.damaged.stream()
                .limit(NAMES_SHOWN)
                .forEach(why -> logs.trace.caveat(why + ", so it was read as far as that."));
        logs.trace.leaveOut(logs.damaged.size() - NAMES_SHOWN, "more ends of damaged files");
        return logs.trace.trace();
    }

    /** A history server's folder often has a few logs from long ago, and a trace may span only a year. */
    private List<Logged> withinAYear() {
        double newest = applications.values().stream()
                .mapToDouble(logged -> logged.application().submitSeconds())
                .max()
                .orElseThrow();
        Map<Boolean, List<Logged>> old = applications.values().stream()
                .collect(
                        Collectors.partitioningBy(logged -> logged.application().submitSeconds()
                                < newest - Duration.ofDays(365).toSeconds()));
        List<Logged> left = requireNonNull(old.get(true));
        left.stream()
                .findFirst()
                .ifPresent(first -> trace.leaveOut(
                        left.size(), "over a year older than the newest log, such as " + Text.quote(first.file())));
        return requireNonNull(old.get(false));
    }

    private void readAll(List<Part> parts, boolean mayHoldZips) throws IOException {
        Map<String, List<Part>> logs = parts.stream()
                .filter(part ->
                        parts.size() == 1 || !NOT_A_LOG.matcher(part.name()).matches())
                .sorted(Comparator.comparingLong(Part::number))
                .collect(Collectors.groupingBy(Part::log, TreeMap::new, Collectors.toList()));
        for (Map.Entry<String, List<Part>> log : logs.entrySet()) {
            EventLog events = new EventLog(log.getKey());
            for (Part part : log.getValue()) {
                try (BufferedInputStream bytes =
                        new BufferedInputStream(part.content().get(), 1 << 16)) {
                    if (!recognises(bytes)) {
                        trace.leaveOut("not being an event log");
                    } else if (!opening(bytes).startsWith(ZIP)) {
                        readEvents(part.name(), bytes, events);
                    } else if (mayHoldZips) {
                        readZip(part.name(), bytes);
                    } else {
                        trace.leaveOut("being a zip inside a zip");
                    }
                }
            }
            trace.leaveOut(events.orphans, "tasks whose job began in a missing part of its log");
            events.application()
                    .ifPresent(app -> applications.merge(
                            app.name(),
                            new Logged(log.getKey(), app, events.asItRan()),
                            (one, other) -> one.application().tasks()
                                            >= other.application().tasks()
                                    ? one
                                    : other));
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

    private void readEvents(String file, BufferedInputStream bytes, EventLog events) {
        try {
            String opening = opening(bytes);
            Codec codec = CODECS.entrySet().stream()
                    .filter(one -> opening.startsWith(one.getKey()))
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .orElse(plain -> plain);
            Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
            if (NATIVE.stream().anyMatch(opening::startsWith)
                    && !(Files.isDirectory(temporary) && Files.isWritable(temporary))) {
                throw new BadInput(file + ": its codec is a native library, which cannot be unpacked into " + temporary
                        + "; point Java's property java.io.tmpdir at a folder that can be written to");
            }
            try (BufferedInputStream text = new BufferedInputStream(codec.open(bytes))) {
                refuseTar(file, text);
                events.read(text);
            }
        } catch (IOException | SnappyError cutShort) {
            damaged.add(file + " is cut short or damaged");
        }
    }

    /** The stream is left at its start. */
    static void refuseTar(String file, BufferedInputStream bytes) throws IOException {
        bytes.mark(TAR_HEADER_BYTES);
        if (new String(bytes.readNBytes(TAR_HEADER_BYTES), StandardCharsets.ISO_8859_1).endsWith("ustar")) {
            throw new BadInput(file + ": this is a tar archive; unpack it, and pass the folder");
        }
        bytes.reset();
    }
}
