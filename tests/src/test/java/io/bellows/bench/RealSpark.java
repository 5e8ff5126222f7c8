package io.bellows.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Real Spark runs ordinary applications while Bellows scales the cluster. Nothing tells Bellows when to look. */
final class RealSpark {
    /** The long pause in a workload. It outlasts the quick policy's keeping of output. */
    private static final Duration PAUSE = Duration.ofSeconds(35);

    /** Idle executors leave within seconds here. One that outstays this on a draining node was not going to. */
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(30);

    private final Services services;
    private final ScaledYarn cluster;
    private final Scaler scaler;

    private RealSpark(Services services, ScaledYarn cluster, Scaler scaler) {
        this.scaler = scaler;
        this.services = services;
        this.cluster = cluster;
    }

    /** The arguments name versions of Spark, situations and "control". If they name none of a kind, all of that kind run. They may name one policy too. */
    static JsonNode run(List<String> arguments) throws Exception {
        List<String> versions = chosen(List.of("spark-3", "spark-4"), arguments);
        List<String> names = Stream.concat(Arrays.stream(Situation.values()).map(Situation::code), Stream.of("control"))
                .toList();
        Scaler scaler = Arrays.stream(Scaler.values())
                .filter(one -> arguments.contains(one.code()))
                .findFirst()
                .orElse(Scaler.QUICK);
        if (!arguments.stream()
                .allMatch(word -> word.equals(scaler.code()) || versions.contains(word) || names.contains(word))) {
            throw new IllegalArgumentException("name spark-3, spark-4, a policy, or any of " + names);
        }
        List<String> failures = new ArrayList<>();
        int runs = 0;
        Bench.heading(
                "Spark",
                "Situation",
                "Seconds",
                "Passes",
                "Resizes",
                "Drains taken back",
                "Last node gone after",
                "Harm");
        for (String version : versions) {
            try (Services services = new Services(Path.of(System.getProperty("java.home")));
                    ScaledYarn cluster = new ScaledYarn(services, version, scaler.policy)) {
                for (String name : chosen(names, arguments)) {
                    List<String> harm = new RealSpark(services, cluster, scaler).run(version, name);
                    boolean asExpected = harm.isEmpty() != name.equals("control");
                    if (!asExpected) {
                        failures.add(name + " on " + version + " gave " + harm + "; see " + services.root);
                    }
                    runs++;
                }
            }
        }
        failures.forEach(System.err::println);
        return Json.object().put("runs", runs).put("harmed", failures.size());
    }

    private static List<String> chosen(List<String> all, List<String> arguments) {
        return Collections.disjoint(all, arguments)
                ? all
                : all.stream().filter(arguments::contains).toList();
    }

    /** The control is the loop, with its nodes removed by hand once its first stage has ended. */
    private List<String> run(String version, String name) throws Exception {
        boolean control = name.equals("control");
        Situation situation = control
                ? Situation.LOOP
                : Situation.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
        Instant began = Instant.now();
        cluster.decisions.clear();
        cluster.busyDrains.clear();
        cluster.removalTime = situation == Situation.TAKE_BACK ? Duration.ofSeconds(45) : Duration.ZERO;
        Path marks = Files.createDirectories(services.root.resolve("marks").resolve(name));
        List<String> open = new ArrayList<>();
        if (situation == Situation.SECOND_APPLICATION) {
            open.add(cluster.yarn.submit("idle", "", List.of("idle", marks.toString(), "0")));
        }
        String pause = String.valueOf(PAUSE.toSeconds());
        String id = cluster.yarn.submit(name, situation.settings, List.of(situation.code(), marks.toString(), pause));
        if (control || situation == Situation.NOTEBOOK) {
            services.await("the first job has ended", () -> hasEndedAJob(id));
        }
        if (control) {
            cluster.removeByHand();
        }
        List<String> harm = new ArrayList<>();
        if (situation == Situation.NOTEBOOK) {
            open.add(id);
        } else {
            services.await(name + " has ended", () -> hasEnded(id));
            String status = YarnWithSpark.application(id).path("finalStatus").asText();
            harm.addAll(status.equals("SUCCEEDED") ? List.of() : List.of("the application ended as " + status));
        }
        cluster.removalTime = Duration.ZERO;
        Instant ended = Instant.now();
        if (!Services.within(
                scaler.longestStay.plus(open.contains(id) ? scaler.keepsOutputFor() : Duration.ZERO),
                () -> cluster.taskNodes().isEmpty())) {
            harm.add(cluster.taskNodes() + " stayed long after the work had ended");
        }
        harm.addAll(harmTo(id, situation, marks));
        Bench.row(
                version,
                name,
                Duration.between(began, ended).toSeconds(),
                cluster.decisions.size(),
                cluster.decisions.stream()
                        .filter(decision -> decision.has("outcome"))
                        .count(),
                cluster.decisions.stream()
                        .filter(decision -> decision.path("reason").asText().equals("drain-taken-back"))
                        .count(),
                Duration.between(ended, Instant.now()).toSeconds() + " s",
                harm.isEmpty() ? "none" : String.join("; ", harm));
        for (String session : open) {
            YarnWithSpark.kill(session);
            services.await("the session has ended", () -> hasEnded(session));
        }
        return harm;
    }

    private boolean hasEnded(String id) throws Exception {
        cluster.taskNodes();
        return YarnWithSpark.application(id).path("state").asText().matches("FINISHED|FAILED|KILLED");
    }

    private static boolean hasEndedAJob(String id) throws InterruptedException {
        return !Services.get(
                        "http://127.0.0.1:20888/proxy/" + id + "/api/v1/applications/" + id + "/jobs?status=succeeded")
                .isEmpty();
    }

    private List<String> harmTo(String id, Situation situation, Path marks) throws IOException {
        List<String> harm = new ArrayList<>();
        List<String> taskEnds;
        try (Stream<Path> logs = Files.list(services.root.resolve("events"))) {
            Path log = logs.filter(file -> file.getFileName().toString().startsWith(id))
                    .findFirst()
                    .orElseThrow();
            taskEnds = Files.readAllLines(log).stream()
                    .filter(event -> event.contains("SparkListenerTaskEnd"))
                    .toList();
        }
        long unfetched = taskEnds.stream()
                .filter(event -> event.contains("\"Reason\":\"FetchFailed\""))
                .count();
        long failed = taskEnds.stream()
                        .filter(event -> !event.contains("\"Reason\":\"Success\""))
                        .count()
                - unfetched;
        List<String> computed = Arrays.stream(marks.toFile().list())
                .map(file -> file.replaceFirst("-.*", ""))
                .toList();
        long repeated = computed.size() - computed.stream().distinct().count();
        Map.of("fetch failures", unfetched, "tasks failed", failed, "tasks ran twice", repeated)
                .forEach((what, count) -> harm.addAll(count == 0 ? List.of() : List.of(count + " " + what)));
        if (taskEnds.isEmpty()) {
            harm.add("no task ran");
        }
        cluster.busyDrains.forEach((host, time) -> {
            if (situation.holdsItsExecutors() || time.compareTo(LONGEST_DRAIN) > 0) {
                harm.add(host + " was drained with a container that stayed for " + time.toSeconds() + " s");
            }
        });
        return harm.stream().sorted().toList();
    }
}
