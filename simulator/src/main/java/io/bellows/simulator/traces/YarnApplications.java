package io.bellows.simulator.traces;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.Text;
import java.io.IOException;
import java.io.Reader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/**
 * Turns YARN's record of applications into jobs. YARN keeps totals only, so each becomes like tasks that ran for its
 * whole time.
 */
public final class YarnApplications {
    private static final double LONGEST_RUN_SECONDS = 366 * 86_400.0;

    /** Where an application stands in a list of them, and in YARN's answer about one. */
    private static final Pattern APPLICATION = Pattern.compile("(/\\d+)?(/apps/app/\\d+|/app)");

    private final String file;
    private final Profile profile;
    private final TraceBuilder jobs;

    /** Two exports overlap, and the later record of an application is the more complete. */
    private final Map<String, Optional<Job>> byId = new LinkedHashMap<>();

    public YarnApplications(String file, Profile profile, TraceBuilder jobs) {
        this.file = file;
        this.profile = profile;
        this.jobs = jobs;
    }

    public void read(Reader text) throws IOException {
        boolean listed = false;
        ObjectReader one = Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            // One application at a time: a week of them, with their resource requests, can be large.
            while (parser.nextToken() != null) {
                listed |= "apps".equals(parser.currentName());
                if (parser.currentToken() == JsonToken.START_OBJECT
                        && APPLICATION
                                .matcher(parser.getParsingContext()
                                        .pathAsPointer()
                                        .toString())
                                .matches()) {
                    String where = file + ":" + parser.currentTokenLocation().getLineNr();
                    JsonNode app = one.readTree(parser);
                    if (byId.put(app.path("id").asText("#" + byId.size()), job(app, where)) != null) {
                        jobs.leaveOut("repeating an application");
                    }
                }
            }
        } catch (JsonProcessingException broken) {
            throw new BadInput(file + ":"
                    + (broken.getLocation() == null ? 1 : broken.getLocation().getLineNr()) + ": not valid JSON: "
                    + Text.complaint(broken.getOriginalMessage()));
        }
        if (byId.isEmpty() && !listed) {
            throw new BadInput(
                    file + ": this JSON lists no applications; pass what YARN gives for /ws/v1/cluster/apps");
        }
        jobs.caveat("Task shapes are estimated from each application's memory-seconds, vcore-seconds and run time.");
        byId.values().forEach(job -> job.ifPresentOrElse(jobs::add, () -> jobs.leaveOut("that never ran")));
    }

    private Optional<Job> job(JsonNode app, String where) {
        ToDoubleFunction<String> figure = name -> {
            double value = app.path(name).asDouble(-1);
            if (!(value >= 0 && value < 1e16)) {
                throw new BadInput(
                        where + ": application " + Text.quote(app.path("id").asText()) + " has no valid " + name);
            }
            return value;
        };
        double started = figure.applyAsDouble("startedTime");
        if (started >= 1e9 && started < 1e10) {
            throw new BadInput(where + ": startedTime is in seconds; keep the milliseconds that YARN gives");
        }
        double finished = app.path("finishedTime").asDouble() > 0
                ? figure.applyAsDouble("finishedTime")
                : started + figure.applyAsDouble("elapsedTime");
        double seconds = (finished - Math.max(started, app.path("launchTime").asDouble())) / 1000;
        double memoryMb = figure.applyAsDouble("memorySeconds") / seconds;
        if (!(seconds > 0 && memoryMb > 0)) {
            return Optional.empty();
        }
        double tasks = Math.max(
                Math.rint(app.path("vcoreSeconds").asDouble() / seconds), Math.ceil(memoryMb / profile.nodeMemoryMb()));
        if (seconds > LONGEST_RUN_SECONDS || tasks > 1e8) {
            throw new BadInput(
                    where + ": application " + Text.quote(app.path("id").asText()) + " has impossible totals");
        }
        return Optional.of(new Job(started / 1000, (int) tasks, seconds, (int) Math.max(1, memoryMb / tasks), 1));
    }
}
