package io.bellows.cli.simulation;

import static java.util.stream.Collectors.joining;

import io.bellows.cli.console.Console;
import io.bellows.core.cloud.Description;
import io.bellows.core.events.Platform;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import io.bellows.model.ClusterModel;
import io.bellows.model.Profile;
import io.bellows.model.SparkApp;
import io.bellows.model.SteppedClock;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Text;
import io.bellows.sandbox.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One cluster under a real handler, with a tick at the end of every minute. */
final class Story {
    static final Instant START = Instant.parse("2026-03-02T08:50:00Z");

    /** One line of the timeline. */
    record Moment(String time, String event, String what, String detail) {}

    final List<Moment> timeline = new ArrayList<>();
    private final SteppedClock clock;
    final ClusterModel model;
    private final Platform handler;
    private final String tick;
    private int running = 2;

    Story(Console console, Sandbox sandbox, SteppedClock clock, Cloud cloud, String policy) {
        boolean emr = cloud == Cloud.EMR;
        this.clock = clock;
        model = ClusterModel.standard(emr ? "j-DEMO" : "demo", Profile.of(cloud), START, 0)
                .withTag(Description.POLICY_TAG, "demo");
        sandbox.add(model);
        sandbox.putObject("policies/demo.yaml", policy);
        Map<String, String> settings = sandbox.settings();
        settings.put(Settings.POLICIES, emr ? "s3://policies" : "gs://policies");
        settings.put(Settings.STATE, emr ? "dynamodb://state" : "gs://state");
        handler = new Console(new Settings(settings), clock, console.in(), console.out(), console.err())
                .platform(cloud, record -> {});
        tick = emr ? "{\"detail-type\": \"Scheduled Event\"}" : "{\"tick\": {}}";
    }

    Story at(String time) {
        while (!time().equals(time)) {
            handle("tick", tick, Decision::acts);
            clock.advance(Duration.ofMinutes(1));
            model.advanceTo(clock.instant());
            int now = model.pools().stream().mapToInt(WorkerPool::running).sum();
            if (now != running) {
                String change = now > running ? " have booted" : " finished their work and left";
                note("cluster", now + " nodes", Math.abs(now - running) + change);
            }
            running = now;
        }
        return this;
    }

    Story load(String what, int tasks, int minutes) {
        model.load(tasks, Duration.ofMinutes(minutes));
        note("load", "", what);
        return this;
    }

    Story spark(String what, List<SparkApp.Stage> stages) {
        double seconds = (double) Duration.between(START, clock.instant()).toSeconds();
        model.submit(new SparkApp(what, List.of(new SparkApp.Query(seconds, -1, 0, stages))));
        note("load", "", what);
        return this;
    }

    /** Runs this minute's tick, and tells what it decided even if that is to hold. */
    void explain() {
        send("tick", tick);
    }

    void send(String name, String event) {
        handle(name, event, any -> true);
    }

    private void handle(String name, String event, Predicate<Decision> worthTelling) {
        handler.handle(event)
                .path("decisions")
                .valueStream()
                .map(summary -> Json.bind(summary, Decision.class))
                .filter(worthTelling)
                .forEach(decision -> {
                    Long drain = decision.gracefulDecommissionTimeoutSeconds();
                    String limit =
                            drain == null ? "" : ", draining for up to " + Text.duration(Duration.ofSeconds(drain));
                    note(name, decision.action().code(), decision.explanation() + limit);
                });
    }

    private String time() {
        return LocalTime.ofInstant(clock.instant(), ZoneOffset.UTC).toString();
    }

    private void note(String event, String what, String detail) {
        timeline.add(new Moment(time(), event, what, detail));
    }

    String told(String title) {
        return "\n" + title + "\n"
                + timeline.stream()
                        .map(moment -> "  %s  %-10s %-12s %s\n"
                                .formatted(moment.time, moment.event, moment.what, moment.detail))
                        .collect(joining())
                + "  Jobs finished: " + model.endedCount() + ". Tasks killed: " + model.tasksKilled()
                + ". Work redone: " + Text.number(100 * model.workRedone()) + "%.";
    }
}
