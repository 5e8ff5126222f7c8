package io.bellows.core.internal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.BadInput;
import io.bellows.core.Description;
import io.bellows.core.Settings;
import io.bellows.core.internal.json.Json;
import io.bellows.core.internal.observing.Work;
import io.bellows.core.internal.observing.WorkSource;
import io.bellows.core.internal.settings.SettingValues;
import io.bellows.policy.Policy;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Fetches from YARN's REST API, whichever of a cluster's masters is the active one. */
public final class YarnSource implements WorkSource {
    private static final int CONNECT_MILLIS = 1500;
    private static final int READ_MILLIS = 3000;
    private static final int LARGEST_ANSWER_BYTES = 16 << 20;

    private final List<String> statedUrls;

    /** Stated addresses take the place of the cloud's. In them, {@code {cluster}} is the cluster's id or name. */
    public YarnSource(List<String> statedUrls) {
        statedUrls.forEach(url -> SettingValues.url(Settings.YARN, url.replace("{cluster}", "cluster")));
        this.statedUrls = statedUrls;
    }

    @Override
    public String name() {
        return "YARN";
    }

    @Override
    public boolean wantedBy(Policy policy) {
        return policy.readYarn();
    }

    @Override
    public String advice() {
        return "Open its port to the function's network, or set " + Settings.YARN
                + "; this machine's route may differ from the function's";
    }

    /** Asks each address until one answers as the active ResourceManager. The exception says what each did instead. */
    @Override
    public Work read(Description cluster, Work known) throws IOException {
        List<String> addresses = statedUrls.isEmpty()
                ? cluster.resourceManagers()
                : statedUrls.stream()
                        .map(url -> url.replace("{cluster}", cluster.ref().name()))
                        .toList();
        List<String> problems = new ArrayList<>();
        for (String address : addresses) {
            try {
                String base = address.replaceFirst("/+$", "") + "/ws/v1/cluster/";
                JsonNode metrics = get(base + "metrics", addresses);
                JsonNode nodes = get(base + "nodes", addresses);
                JsonNode apps = get(base + "apps?states=ACCEPTED,RUNNING&deSelects=resourceRequests", addresses);
                Optional<JsonNode> scheduler = YarnPartitions.inUse(metrics, nodes)
                        ? Optional.of(get(base + "scheduler", addresses))
                        : Optional.empty();
                return YarnReplies.read(metrics, nodes, apps, scheduler, cluster.machines());
            } catch (IOException | BadInput | IllegalArgumentException failure) {
                problems.add(address + ": " + failure.getMessage());
            }
        }
        throw new IOException(problems.isEmpty() ? "the cloud gives no address for it" : String.join("; ", problems));
    }

    private static JsonNode get(String url, List<String> trusted) throws IOException {
        HttpURLConnection connection = open(URI.create(url));
        String location = connection.getHeaderField("Location");
        if (location != null) {
            // A standby names the active one, but is followed only to a host that the cloud or the settings vouch for.
            URI active = URI.create(url).resolve(location);
            connection.disconnect();
            boolean vouchedFor = trusted.stream()
                    .map(address -> String.valueOf(URI.create(address).getHost()))
                    .anyMatch(host -> host.equalsIgnoreCase(active.getHost()));
            if (!vouchedFor || !active.toString().startsWith("http")) {
                throw new IOException("it is a standby, and points to a host that is not one of the cluster's masters");
            }
            connection = open(active);
        }
        int status = connection.getResponseCode();
        if (status != HttpURLConnection.HTTP_OK) {
            connection.disconnect();
            throw new IOException(
                    status == HttpURLConnection.HTTP_UNAUTHORIZED
                            ? "it demands authentication, such as Kerberos"
                            : "it answered " + status);
        }
        try (InputStream body = connection.getInputStream()) {
            return Json.parse(new String(body.readNBytes(LARGEST_ANSWER_BYTES), UTF_8));
        }
    }

    private static HttpURLConnection open(URI url) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(READ_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Accept", "application/json");
        connection.getResponseCode();
        return connection;
    }
}
