package io.bellows.simulator.traces;

import io.bellows.core.BadInput;
import io.bellows.model.Profile;
import io.bellows.policy.Text;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Reads a trace: a CSV of jobs or of Spark's stages, Spark's event logs, or YARN's {@code /ws/v1/cluster/apps}. */
public final class TraceReader {
    private static final long LARGEST_BYTES = 64L << 20;
    private static final String WHAT_TO_PASS =
            "pass Spark's event logs, a CSV of jobs or stages, or the JSON that YARN gives for /ws/v1/cluster/apps";

    private TraceReader() {}

    /** Throws {@link BadInput}, with the line, for a trace that cannot be run on these nodes. */
    public static Trace read(String file, InputStream content, Profile profile) throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(content);
        EventLogFiles.refuseTar(file, bytes);
        if (EventLogFiles.recognises(bytes)) {
            return EventLogFiles.read(file, bytes);
        }
        BadInput tooLarge = new BadInput(file + ": a trace may be at most 64 MB");
        // A file says at once how long it is. A pipe does not, and is cut off as it is read.
        if (bytes.available() > LARGEST_BYTES) {
            throw tooLarge;
        }
        BufferedReader text = new BufferedReader(Text.reader(BoundedInputStream.builder()
                .setInputStream(bytes)
                .setMaxCount(LARGEST_BYTES)
                .setOnMaxCount((most, read) -> {
                    throw tooLarge;
                })
                .get()));
        char[] opening = new char[4096];
        text.mark(opening.length);
        String start = new String(opening, 0, Math.max(0, text.read(opening))).stripLeading();
        text.reset();
        if (start.startsWith("<")) {
            throw new BadInput(
                    file + ": this is XML or HTML; " + WHAT_TO_PASS + ", asked for with 'Accept: application/json'");
        }
        if (start.matches("(?s)[{\\[].*\"(MetricDataResults|Datapoints|timeSeries)\".*")) {
            throw new BadInput(
                    file + ": this is a history of metrics from CloudWatch or Cloud Monitoring, not of jobs; "
                            + WHAT_TO_PASS);
        }
        TraceBuilder jobs = new TraceBuilder(file);
        if (start.matches("(?s)(\\{|\\[\\s*\\{).*")) {
            new YarnApplications(file, profile, jobs).read(text);
        } else {
            CsvTraces.read(file, text, profile, jobs);
        }
        return jobs.trace();
    }
}
