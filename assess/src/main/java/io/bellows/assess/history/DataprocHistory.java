package io.bellows.assess.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import io.bellows.assess.billing.Run;
import io.bellows.assess.usage.LoadHistory;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.passes.Deployment;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.Jobs;
import io.bellows.engine.Cloud;
import io.bellows.gcp.DataprocFigures;
import io.bellows.gcp.Google;
import io.bellows.gcp.MonitoringMetrics;
import io.bellows.policy.Market;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cloud Monitoring's record of Dataproc's clusters, which outlasts them, and the list prices of Cloud Billing. */
public final class DataprocHistory implements CloudHistory {
    private static final List<String> TYPES =
            List.of("yarn/memory_size", "yarn/pending_memory_size", "yarn/nodemanagers", "yarn/apps", "nodes/running");
    private static final String COMPUTE_ENGINE = "6F81-5844-456A";

    /** Dataproc's published fee, which no API gives. */
    private static final double FEE_A_VCPU = 0.01;

    /** The families whose SKUs are not named after them. */
    private static final Map<String, String> OTHER_NAMES = Map.ofEntries(
            Map.entry("C2", "Compute optimized (Instance )?"),
            Map.entry("M1", "Memory-optimized Instance "),
            Map.entry("M2", "Memory-optimized Instance "),
            Map.entry("M3", "M3 Memory-optimized Instance "));

    private final Google google;
    private final Clusters clusters;
    private final Jobs jobs;
    private final List<String> projects;
    private final List<String> regions;
    private final Instant from;
    private final Instant to;
    private final Supplier<List<JsonNode>> skus = Suppliers.memoize(this::listSkus);

    public DataprocHistory(Settings settings, Deployment deployment, Instant from, Instant to) {
        this.google = new Google(settings);
        this.clusters = deployment.clusters();
        this.jobs = deployment.records().jobs;
        this.projects = settings.list("BELLOWS_GCP_PROJECT");
        this.regions = settings.list("BELLOWS_GCP_REGIONS");
        this.from = from;
        this.to = to;
    }

    private List<JsonNode> series(String project, String type, Map<String, String> labels, String view) {
        return new MonitoringMetrics(google)
                .list(project, MonitoringMetrics.PREFIX + type, labels, from, to, view)
                .orElseThrow(
                        () -> Fault.ofStatus(0, "monitoring.timeSeries.list", "the answer is incomplete; try again"));
    }

    @Override
    public List<Run> runs(List<String> wanted) {
        if (projects.isEmpty()) {
            throw new BadInput("which project? Pass --project");
        }
        return projects.stream()
                .flatMap(project -> series(project, "yarn/nodemanagers", Map.of(), "HEADERS").stream()
                        .map(one -> one.at("/resource/labels"))
                        .flatMap(labels -> ClusterRef.tryParse("dataproc:" + project + "/"
                                        + labels.path("region").asText() + "/"
                                        + labels.path("cluster_name").asText())
                                .stream()))
                .filter(ref -> regions.isEmpty() || regions.contains(ref.region()))
                .distinct()
                .sorted(Comparator.comparing(ClusterRef::name))
                .map(ref -> new Run(ref, ref.name(), jobOf(ref)))
                .toList();
    }

    /** Dataproc forgets a deleted cluster's labels, but Bellows has filed any that it watched. */
    private String jobOf(ClusterRef ref) {
        return clusters.describe(ref)
                .map(Description::job)
                .or(() -> jobs.named(ref.name()).stream().map(Jobs.Run::job).reduce((older, newer) -> newer))
                .orElse(Description.jobOf(ref.name()));
    }

    @Override
    public Usage usage(Group group) {
        return new Usage(
                group.name(),
                Cloud.DATAPROC,
                group.refs().stream().flatMap(ref -> lives(ref).stream()).toList(),
                List.of());
    }

    private List<Usage.Life> lives(ClusterRef ref) {
        Optional<Description> live = clusters.describe(ref);
        Map<String, String> filter = Map.of("resource.labels.cluster_name", ref.name());
        List<JsonNode> series = TYPES.stream()
                .flatMap(type -> series(ref.project(), type, filter, "FULL").stream())
                .filter(one ->
                        one.at("/resource/labels/region").asText(ref.region()).equals(ref.region()))
                .toList();
        List<Usage.Life> lives = new ArrayList<>();
        String liveId = live.map(Description::id).orElse(null);
        readings(series)
                .forEach((id, load) -> lives.add(new Usage.Life(id, !id.equals(liveId), load, live, List.of())));
        return lives;
    }

    /** The series of {@code timeSeries.list} under EMR's names, by the UUID of their cluster. */
    static Map<String, LoadHistory> readings(List<JsonNode> series) {
        record Moment(String cluster, String type, Instant time) {}
        Map<Moment, Map<String, Double>> moments = new HashMap<>();
        for (JsonNode one : series) {
            JsonNode labels = one.at("/metric/labels");
            String status =
                    labels.path("status").asText(labels.path("node_type").asText());
            for (JsonNode point : one.path("points")) {
                Moment moment = new Moment(
                        one.at("/resource/labels/cluster_uuid").asText(),
                        one.at("/metric/type").asText().replace(MonitoringMetrics.PREFIX, ""),
                        HistoryFile.time(point.at("/interval/endTime")).truncatedTo(ChronoUnit.MINUTES));
                double value = HistoryFile.number(
                        point.path("value").valueStream().findFirst().orElse(point));
                moments.computeIfAbsent(moment, unused -> new HashMap<>()).put(status.toLowerCase(Locale.ROOT), value);
            }
        }
        Map<String, LoadHistory> clusters = new TreeMap<>();
        moments.forEach((moment, values) -> {
            LoadHistory readings = clusters.computeIfAbsent(moment.cluster(), unused -> new LoadHistory());
            DataprocFigures.ofType(moment.type(), values)
                    .forEach((name, value) -> readings.put(name, moment.time(), value));
            Double primary = values.get("primary_worker");
            if (moment.type().equals("nodes/running") && primary != null) {
                readings.put(LoadHistory.CORE_NODES, moment.time(), primary);
                double secondary = values.getOrDefault("secondary_worker", 0.0);
                readings.put(LoadHistory.BILLED_NODES, moment.time(), primary + secondary);
            }
        });
        return clusters;
    }

    private List<JsonNode> listSkus() {
        String permission = "cloudbilling.skus.list (enable the Cloud Billing API)";
        String path = "/v1/services/" + COMPUTE_ENGINE + "/skus";
        return google.pages(permission, "cloudbilling", path, Map.of("currencyCode", "USD")).stream()
                .flatMap(page -> page.path("skus").valueStream())
                .toList();
    }

    /** A machine has no price of its own. It costs its vCPUs and its memory. */
    @Override
    public Optional<Price> price(Usage.Kind kind, ClusterRef where) {
        Matcher custom = Pattern.compile("(?:(\\w+)-)?custom-(\\d+)-(\\d+)").matcher(kind.type());
        JsonNode machine = custom.matches()
                ? Json.object().put("guestCpus", custom.group(2)).put("memoryMb", custom.group(3))
                : Google.call(
                        "compute.machineTypes.list",
                        () -> google.json(
                                "compute",
                                "/compute/v1/projects/" + where.project() + "/aggregated/machineTypes",
                                Map.of("filter", "name = " + Json.write(kind.type()))));
        int vcpus = machine.findPath("guestCpus").asInt();
        String family = kind.type().startsWith("custom")
                ? ""
                : kind.type().replaceFirst("-.*", "").toUpperCase(Locale.ROOT);
        String market = kind.market() == Market.SPOT ? "Spot Preemptible " : "";
        String name = market
                + OTHER_NAMES.getOrDefault(
                        family,
                        (family.isEmpty() ? "" : family + "( AMD| Arm| Predefined)? ")
                                + (custom.matches() ? "Custom " : "") + "Instance ");
        // An M2 costs an M1 and a premium.
        Function<String, Optional<Double>> rate = part -> rate(name + part, where)
                .flatMap(base -> family.equals("M2")
                        ? rate(market + "Memory Optimized Upgrade Premium for Memory-optimized Instance " + part, where)
                                .map(premium -> base + premium)
                        : Optional.of(base));
        return rate.apply("Core")
                .filter(unused -> vcpus > 0)
                .flatMap(core -> rate.apply("Ram").map(ram -> {
                    double compute = vcpus * core + machine.findPath("memoryMb").asDouble() / 1024 * ram;
                    double fee = vcpus * FEE_A_VCPU;
                    String told = String.format(
                            Locale.ROOT,
                            "$%.4f from the Cloud Billing catalogue for %s, and Dataproc's published fee of $%.2f",
                            compute,
                            where.region(),
                            fee);
                    return new Price(compute + fee, told);
                }));
    }

    private Optional<Double> rate(String description, ClusterRef where) {
        Pattern wanted = Pattern.compile(description + " running in .*");
        return skus.get().stream()
                .filter(sku -> wanted.matcher(sku.path("description").asText()).matches()
                        && sku.path("serviceRegions")
                                .valueStream()
                                .anyMatch(region -> region.asText().equals(where.region())))
                .flatMap(sku -> sku.findValues("unitPrice").stream())
                .map(price ->
                        price.path("units").asDouble() + price.path("nanos").asDouble() / 1e9)
                .filter(price -> price > 0)
                .findFirst();
    }
}
