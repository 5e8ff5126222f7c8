package io.bellows.core.sources.yarn;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.policy.Source;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Fetches from YARN's REST API, whichever of a cluster's masters is the active one. */
public final class YarnSource implements WorkSource {
    private final ClusterHttp http;

    private final List<String> statedUrls;

    /** Stated addresses take the place of the cloud's. In them, {@code {cluster}} is the cluster's id or name. */
    public YarnSource(ClusterHttp http, List<String> statedUrls) {
        this.http = http;
        statedUrls.forEach(url -> Settings.url(Settings.YARN, url.replace("{cluster}", "cluster")));
        this.statedUrls = statedUrls;
    }

    @Override
    public Source source() {
        return Source.YARN;
    }

    @Override
    public String advice() {
        return "Open its port to the function's network, use Dataproc's Component Gateway, or set " + Settings.YARN
                + "; this machine's route may differ from the function's";
    }

    /** Asks each address until one answers as the active ResourceManager. The exception says what each did instead. */
    @Override
    public Readings read(Description cluster, Readings known, Look look) throws IOException {
        List<String> addresses = statedUrls.isEmpty()
                ? cluster.resourceManagers()
                : statedUrls.stream()
                        .map(url -> url.replace("{cluster}", cluster.ref().name()))
                        .toList();
        List<String> problems = new ArrayList<>();
        for (String address : addresses) {
            try {
                return new Attempt(cluster, address, addresses, look.deadline()).read();
            } catch (IOException | IllegalArgumentException failure) {
                problems.add(address + ": " + failure.getMessage());
            }
        }
        throw new IOException(problems.isEmpty() ? "the cloud gives no address for it" : String.join("; ", problems));
    }

    /** The machine that YARN, or an application on it, knows by this host name. */
    public static Optional<Description.Machine> machineOf(String host, Map<String, Description.Machine> machines) {
        String name = host.toLowerCase(Locale.ROOT);
        return Optional.ofNullable(machines.getOrDefault(name, machines.get(name.replaceFirst("\\..*", ""))));
    }

    /** The calls to one address. */
    private final class Attempt {
        private final Description cluster;
        private final List<String> trusted;
        private final Deadline deadline;
        /** The address of the active ResourceManager, which a standby may have pointed to. */
        private String active;

        Attempt(Description cluster, String address, List<String> trusted, Deadline deadline) {
            this.cluster = cluster;
            this.active = address.replaceFirst("/+$", "");
            this.trusted = trusted;
            this.deadline = deadline;
        }

        Readings read() throws IOException {
            JsonNode metrics = get("metrics");
            JsonNode nodes = get("nodes");
            JsonNode apps = get("apps?states=ACCEPTED,RUNNING&deSelects=resourceRequests");
            Optional<JsonNode> scheduler =
                    YarnPartitions.inUse(metrics, nodes) ? Optional.of(get("scheduler")) : Optional.empty();
            return YarnReplies.read(metrics, nodes, apps, scheduler, cluster.machines(), active);
        }

        /** A standby names the active one, but is followed only to a host that the cloud or the settings vouch for. */
        private JsonNode get(String resource) throws IOException {
            URI url = URI.create(active + "/ws/v1/cluster/" + resource);
            try {
                return http.getJson(cluster, url, deadline);
            } catch (ClusterHttp.Refused refused) {
                if (refused.location == null) {
                    throw refused;
                }
                URI next = url.resolve(refused.location);
                boolean vouchedFor = trusted.stream()
                        .map(known -> String.valueOf(URI.create(known).getHost()))
                        .anyMatch(host -> host.equalsIgnoreCase(next.getHost()));
                if (!vouchedFor || !next.toString().startsWith("http")) {
                    throw new IOException(
                            "it is a standby, and points to a host that is not one of the cluster's masters");
                }
                active = next.toString().replaceFirst("/ws/v1/cluster/.*", "");
                return http.getJson(cluster, next, deadline);
            }
        }
    }
}
