package io.bellows.simulator;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.bellows.core.BadInput;
import io.bellows.core.internal.json.Json;
import io.bellows.model.Job;
import io.bellows.model.Profile;
import io.bellows.policy.internal.Text;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Turns YARN's record of applications into jobs. YARN keeps totals only, so each becomes like tasks that ran for its
 * whole time.
 */
final class YarnApplications {
    private static final double LONGEST_RUN_SECONDS = 366 * 86_400.0;

    private YarnApplications() {}

    static List<Job> read(String file, Reader text, Profile profile) throws IOException {
        List<Job> jobs = new ArrayList<>();
        ObjectReader one = Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            // One application at a time: a week of them, with their resource requests, can be large.
            while (parser.nextToken() != null) {
                if (parser.currentToken() == JsonToken.START_OBJECT
                        && parser.getParsingContext().pathAsPointer().toString().matches("/apps/app/\\d+")) {
                    String where = file + ":" + parser.currentTokenLocation().getLineNr();
                    job(one.readTree(parser), profile, where).ifPresent(jobs::add);
                }
            }
        } catch (JsonProcessingException broken) {
            throw new BadInput(file + ":"
                    + (broken.getLocation() == null ? 1 : broken.getLocation().getLineNr()) + ": not valid JSON: "
                    + Text.complaint(broken.getOriginalMessage()));
        }
        return jobs;
    }

    private static Optional<Job> job(JsonNode app, Profile profile, String where) {
        ToDoubleFunction<String> figure = name -> {
            double value = app.path(name).asDouble(-1);
            if (!(value >= 0 && value < 1e16)) {
                throw new BadInput(
                        where + ": application " + Text.quote(app.path("id").asText()) + " has no valid " + name);
            }
            return value;
        };
        double started = figure.applyAsDouble("startedTime");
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
