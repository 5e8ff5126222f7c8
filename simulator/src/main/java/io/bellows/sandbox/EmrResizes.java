package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Decision;
import io.bellows.model.WorkerPool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** EMR's two resize calls, with what they refuse. */
final class EmrResizes {
    private static final String VALIDATION = EmrService.VALIDATION;

    private EmrResizes() {}

    static JsonNode ofGroups(Hosted cluster, JsonNode changes) {
        List<Runnable> accepted = new ArrayList<>();
        for (JsonNode change : changes) {
            String id = change.path("InstanceGroupId").asText();
            WorkerPool pool = cluster.model.pools().stream()
                    .filter(candidate -> candidate.id().equals(id))
                    .findFirst()
                    .orElseThrow(() -> new Refusal(400, VALIDATION, "Instance group '" + id + "' cannot be modified."));
            int count = change.path("InstanceCount").asInt(-1);
            int floor = pool.role() == Role.CORE
                    ? Integer.parseInt(cluster.properties.getOrDefault("dfs.replication", "1"))
                    : 0;
            Refusal.unless(count >= floor, VALIDATION, "The instance count must be at least " + floor + ".");
            // EMR takes these two, and kills or restarts running work for them.
            Refusal.unless(
                    change.path("EC2InstanceIdsToTerminate").isEmpty() && !change.has("Configurations"),
                    VALIDATION,
                    "The sandbox takes graceful changes of size only.");
            JsonNode lists = change.path("ShrinkPolicy").path("InstanceResizePolicy");
            Decision.NodeChoice choice = new Decision.NodeChoice(
                    strings(lists.path("InstancesToTerminate")), strings(lists.path("InstancesToProtect")));
            Refusal.unless(
                    Collections.disjoint(choice.remove(), choice.protect()),
                    VALIDATION,
                    "An instance cannot be both terminated and protected.");
            JsonNode timeout = choice.remove().isEmpty()
                    ? change.path("ShrinkPolicy").path("DecommissionTimeout")
                    : lists.path("InstanceTerminationTimeout");
            accepted.add(() -> {
                cluster.suspended.remove(id);
                if (!lists.isMissingNode()) {
                    cluster.resizeSettings.put(id, change.path("ShrinkPolicy"));
                }
                pool.resize(count, Duration.ofSeconds(timeout.asLong(yarnTimeout(cluster))), choice);
            });
        }
        accepted.forEach(Runnable::run);
        return Json.object();
    }

    static JsonNode ofFleet(Hosted cluster, JsonNode change) {
        List<WorkerPool> markets =
                cluster.fleets().getOrDefault(change.path("InstanceFleetId").asText(), List.of());
        Refusal.unless(!markets.isEmpty(), EmrService.INVALID, "The instance fleet is not valid.");
        Refusal.unless(
                Arrays.stream(Market.values())
                        .allMatch(market -> change.path("Target" + EmrShapes.capacity(market))
                                        .asInt(-1)
                                >= 0),
                VALIDATION,
                "Both target capacities are required.");
        Refusal.unless(
                change.findValues("TimeoutDurationMinutes").stream()
                        .allMatch(minutes -> minutes.asInt() >= 5 && minutes.asInt() <= 10_080),
                VALIDATION,
                "The timeout must be from 5 to 10080 minutes.");
        Refusal.unless(
                change.findValuesAsText("AllocationStrategy").stream()
                        .allMatch(strategy -> strategy.matches("[a-z-]+")),
                VALIDATION,
                "The allocation strategy is not valid.");
        String id = change.path("InstanceFleetId").asText();
        if (change.has("ResizeSpecifications")) {
            cluster.resizeSettings.put(id, change.path("ResizeSpecifications"));
        }
        Duration orderTimeout =
                cluster.resizeSettings.getOrDefault(id, Json.object()).findValues("TimeoutDurationMinutes").stream()
                        .map(minutes -> Duration.ofMinutes(minutes.asInt()))
                        .max(Comparator.naturalOrder())
                        .orElse(null);
        Map<String, Integer> targets = new LinkedHashMap<>();
        for (WorkerPool pool : markets) {
            cluster.suspended.remove(pool.id());
            targets.put(
                    pool.id(),
                    change.path("Target" + EmrShapes.capacity(pool.market())).asInt());
        }
        cluster.model.fleetOf(markets.get(0)).request(targets, Duration.ofSeconds(yarnTimeout(cluster)), orderTimeout);
        return Json.object();
    }

    private static long yarnTimeout(Hosted cluster) {
        return Long.parseLong(cluster.properties.getOrDefault(
                "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs", "3600"));
    }

    private static List<String> strings(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}
