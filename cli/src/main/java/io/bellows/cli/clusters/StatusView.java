package io.bellows.cli.clusters;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.console.Table;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.operator.ClusterStatus;
import io.bellows.engine.Cluster;
import io.bellows.engine.Decision;
import io.bellows.engine.Intent;
import io.bellows.engine.Pool;
import io.bellows.engine.pools.Forecast;
import io.bellows.policy.Role;
import io.bellows.policy.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** A cluster's status, written for people or as JSON. */
record StatusView(String deployment, ClusterStatus status) {
    private static final Description.Hardware UNKNOWN = new Description.Hardware(null, List.of(), Map.of());

    static String overview(List<StatusView> all, Instant now) {
        Table table = new Table(
                "Deployment",
                "Name",
                "Cluster",
                "Mode",
                "Policy",
                "Requested",
                "Running",
                "Conditions",
                "Last seen",
                "Last decision");
        all.forEach(view -> view.addTo(table, now));
        return table.toString();
    }

    /** Where no decision is stored, the function is not running or this is not its state. Neither is an all-clear. */
    boolean troubled() {
        return !status.conditions().isEmpty()
                || status.problem().isPresent()
                || status.last().isEmpty();
    }

    private String conditions() {
        return status.conditions().isEmpty() ? "none" : String.join(", ", status.conditions());
    }

    private void addTo(Table table, Instant now) {
        List<Pool> workers = cluster().pools().stream()
                .filter(pool -> pool.role() != Role.MASTER)
                .toList();
        String decided = status.last()
                .map(last -> last.action().code() + " (" + last.reason().code() + ") at " + last.time())
                .orElse("none yet");
        table.row(
                deployment,
                cluster().name(),
                cluster().ref(),
                status.mode(),
                cluster().policyName().orElse("-"),
                total(workers, Pool::requested),
                total(workers, Pool::running),
                conditions(),
                lastSeen()
                        .map(time -> Math.max(0, Duration.between(time, now).toMinutes()) + " min ago")
                        .orElse("never"),
                status.problem().map(problem -> "error: " + problem).orElse(decided));
    }

    private static String total(List<Pool> workers, ToIntFunction<Pool> size) {
        return workers.isEmpty()
                ? "unknown"
                : workers.stream().mapToInt(size).sum() + (workers.get(0).inFleet() ? " units" : "");
    }

    String inFull(Optional<Decision> now, Optional<Forecast.Expected> rise) {
        Cluster condition = cluster().cluster();
        String state = requireNonNullElse(condition.detail(), condition.state().code());
        String decided = status.last()
                .map(last -> last.time() + " " + Decisions.headline(last))
                .orElse("none stored");
        String inFlight = status.inFlight()
                .map(resize ->
                        resize.action().code() + " of " + Text.targets(resize.targets()) + " since " + resize.at())
                .orElse("none");
        String unheld = status.inFlight().isPresent()
                ? "when the resize ends, or sooner if the load calls for it"
                : "on the next tick";
        String next = status.nextActionAt()
                .map(time -> "at " + time)
                .orElse(
                        status.mode().equals(ClusterStatus.ENDED)
                                ? "never again"
                                : cluster().pausedByTag() ? "when the tag is removed" : unheld);
        String job = cluster().job().equals(cluster().name())
                ? ""
                : ", a run of the job " + cluster().job();
        String release = status.state().watch().release();
        String error = status.problem().map(problem -> "; error: " + problem).orElse("");
        Table summary = new Table("Cluster", cluster().ref() + " (" + state + ")")
                .row("Name", cluster().name() + job)
                .row("Conditions", conditions())
                .row(
                        "Last seen",
                        lastSeen()
                                .map(time -> time + (release == null ? "" : " by Bellows " + release))
                                .orElse("never"))
                .row("Mode", status.mode())
                .row("Policy", cluster().policyName().orElse("none: the cluster has not opted in"))
                .row("Last decision", decided + error)
                .row("Would decide now", now.map(Decisions::headline).orElse("nothing"))
                .row("In flight", inFlight)
                .row("May act", next);
        rise.ifPresent(expected -> summary.row("Next rise", expected.told()));
        now.ifPresent(decision -> decision.notes().forEach(note -> summary.row("Note", note)));
        return summary + "\n\n" + pools();
    }

    private Table pools() {
        Table table = new Table("Pool", "Role", "Market", "Requested", "Running", "Type", "Bid", "Volumes");
        for (Pool pool : cluster().pools()) {
            table.row(
                    pool.id(),
                    pool.role().code(),
                    pool.market().code(),
                    pool.inWords(pool.requested()),
                    pool.inWords(pool.running()),
                    String.join(", ", pool.instanceTypes()),
                    requireNonNullElse(hardware(pool).bid(), "-"),
                    String.join(", ", hardware(pool).volumes()));
        }
        return table;
    }

    ObjectNode json() {
        ObjectNode json = Json.object()
                .put("cluster", cluster().ref().toString())
                .put("ref", cluster().ref().toString())
                .put("name", cluster().name())
                .put("deployment", deployment)
                .putPOJO("conditions", status.conditions())
                .putPOJO("lastSeen", status.state().passedAt())
                .put("release", status.state().watch().release())
                .put("state", cluster().cluster().state().code())
                .put("mode", status.mode())
                .put("policy", cluster().policyName().orElse(null))
                .putPOJO("lastDecision", status.last().orElse(null))
                .putPOJO(
                        "resizeInFlight",
                        status.inFlight().map(StatusView::inFlight).orElse(null))
                .putPOJO("nextActionAt", status.nextActionAt().orElse(null))
                .put("error", status.problem().orElse(null));
        ArrayNode pools = json.putArray("pools");
        for (Pool pool : cluster().pools()) {
            pools.addObject()
                    .put("id", pool.id())
                    .put("role", pool.role().code())
                    .put("market", pool.market().code())
                    .put("requested", pool.requested())
                    .put("running", pool.running())
                    .putPOJO("instanceTypes", pool.instanceTypes())
                    .put("bid", hardware(pool).bid())
                    .putPOJO("volumes", hardware(pool).volumes());
        }
        return json;
    }

    private static ObjectNode inFlight(Intent resize) {
        return Json.object()
                .putPOJO("action", resize.action())
                .putPOJO("targets", resize.targets())
                .putPOJO("since", resize.at());
    }

    private Optional<Instant> lastSeen() {
        return Optional.ofNullable(status.state().passedAt());
    }

    private Description cluster() {
        return status.cluster();
    }

    private Description.Hardware hardware(Pool pool) {
        return cluster().hardware().getOrDefault(pool.id(), UNKNOWN);
    }
}
