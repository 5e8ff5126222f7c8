package io.bellows.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Java process that sees only the settings that it is given. */
public final class Jvm implements AutoCloseable {
    /** What the Terraform modules set, on a machine of 256 MB. */
    public static final List<String> FUNCTION_FLAGS = functionFlags();

    private final Process process;
    private final Path output;

    public Jvm(Map<String, String> settings, List<String> flags, String... arguments) throws IOException {
        output = Files.createTempFile("bellows", ".log");
        ProcessBuilder builder = new ProcessBuilder(Stream.of(
                        List.of(Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString()),
                        flags,
                        List.of(arguments))
                .flatMap(List::stream)
                .toList());
        builder.environment().clear();
        builder.environment().putAll(settings);
        builder.environment().put("NO_GCE_CHECK", "true");
        process = builder.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    private static List<String> functionFlags() {
        try {
            return List.of(
                    (Files.readString(Path.of("infra/jvm-options")).strip() + " -XX:+UseSerialGC -XX:MaxRAM=256m")
                            .split(" "));
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }

    public Process process() {
        return process;
    }

    public String output() throws IOException {
        return Files.readString(output);
    }

    /** On Linux. */
    public int peakResidentMb() throws IOException {
        return Integer.parseInt(Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                        .replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
                / 1024;
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(output);
    }
}
