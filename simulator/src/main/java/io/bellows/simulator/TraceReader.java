package io.bellows.simulator;

import io.bellows.core.BadInput;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.internal.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;

/** Reads a trace: CSV with a row for each job, or the answer of YARN's {@code /ws/v1/cluster/apps}. */
public final class TraceReader {
    private static final long LARGEST_BYTES = 64L << 20;
    private static final double LONGEST_SECONDS = 366 * 86_400.0;
    private static final long MOST_TASKS = 200_000_000;

    private TraceReader() {}

    /** Throws {@link BadInput}, with the line, for a trace that cannot be run on these nodes. */
    public static Trace read(String file, InputStream bytes, Profile profile) throws IOException {
        BufferedReader text = new BufferedReader(Text.reader(BoundedInputStream.builder()
                .setInputStream(bytes)
                .setMaxCount(LARGEST_BYTES)
                .setOnMaxCount((most, read) -> {
                    throw new BadInput(file + ": a trace may be at most 64 MB");
                })
                .get()));
        char[] opening = new char[4096];
        text.mark(opening.length);
        boolean json = new String(opening, 0, Math.max(0, text.read(opening)))
                .stripLeading()
                .startsWith("{");
        text.reset();
        List<Job> jobs = json ? YarnApplications.read(file, text, profile) : new CsvJobs(file, profile).read(text);
        if (jobs.isEmpty()) {
            throw new BadInput(file + ": the trace holds no job that ran");
        }

        // Times since the epoch are as good as times since the start.
        DoubleSummaryStatistics arrivals =
                jobs.stream().mapToDouble(Job::submitSeconds).summaryStatistics();
        double origin = arrivals.getMin() > 86_400 ? arrivals.getMin() : 0;
        if (arrivals.getMax() - origin > LONGEST_SECONDS
                || jobs.stream().mapToLong(Job::tasks).sum() > MOST_TASKS) {
            throw new BadInput(file + ": a trace may span at most 366 days and hold at most 200 million tasks;"
                    + " are its times in seconds?");
        }
        return new Trace(
                String.valueOf(Path.of(file).getFileName()),
                jobs.stream()
                        .map(job -> new Job(
                                job.submitSeconds() - origin,
                                job.tasks(),
                                job.taskSeconds(),
                                job.taskMemoryMb(),
                                job.taskVcores()))
                        .toList(),
                json
                        ? Optional.of("Task shapes are estimated from each application's memory-seconds,"
                                + " vcore-seconds and run time.")
                        : Optional.empty());
    }
}
