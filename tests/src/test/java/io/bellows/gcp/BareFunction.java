package io.bellows.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.client.http.GenericUrl;
import com.google.api.client.json.GenericJson;
import com.google.cloud.dataproc.v1.UpdateClusterRequest;
import com.google.cloud.functions.CloudEventsFunction;
import io.bellows.core.settings.Settings;
import io.bellows.core.store.Store;
import io.bellows.testing.BareYarn;
import io.cloudevents.CloudEvent;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The yardstick for cold starts: the calls of one scale-out, through the same clients, with no policy, JSON or
 * decision.
 */
public final class BareFunction implements CloudEventsFunction {
    private final Google google = new Google(new Settings(System.getenv()));

    private final BareYarn yarn = new BareYarn();

    @Override
    public void accept(CloudEvent event) throws IOException {
        String data = new String(event.getData().toBytes(), UTF_8).replaceFirst(".*\"data\":\"([^\"]*)\".*", "$1");
        String name = new String(Base64.getDecoder().decode(data), UTF_8).replaceFirst(".*(j-\\d+).*", "$1");
        Store store = new Bucket(google, new Settings.Location("bucket", "state/")).asStore();
        Instant now = Instant.now();
        String uuid = google.dataproc().getCluster("sandbox", "local", name).getClusterUuid();
        store.read(uuid);
        new Bucket(google, new Settings.Location("bucket", "policies/"))
                .asPolicies()
                .read("test.yaml");
        store.read("index/all");
        google.dataproc().getCluster("sandbox", "local", name);
        store.read("jobs/" + name);
        store.read("jobs/" + name);
        store.write("jobs/" + name, "{}", Optional.empty(), now);
        for (String type : List.of("memory_size", "containers", "nodemanagers", "apps")) {
            GenericUrl series = new GenericUrl(google.storage().getRootUrl() + "v3/projects/sandbox/timeSeries")
                    .set("interval.startTime", now.minusSeconds(1200).toString())
                    .set("interval.endTime", now.toString())
                    .set(
                            "filter",
                            "metric.type = \"dataproc.googleapis.com/cluster/yarn/" + type
                                    + "\" AND resource.labels.cluster_uuid = \"" + uuid + "\"");
            do {
                series.set(
                        "pageToken",
                        google.storage()
                                .getRequestFactory()
                                .buildGetRequest(series)
                                .setParser(google.storage().getObjectParser())
                                .execute()
                                .parseAs(GenericJson.class)
                                .get("nextPageToken"));
            } while (series.get("pageToken") != null);
        }
        yarn.answers(name);
        Optional<String> revision = store.write(uuid, "{}", Optional.empty(), now);
        store.read("index/all");
        UpdateClusterRequest.Builder update = UpdateClusterRequest.newBuilder()
                .setProjectId("sandbox")
                .setRegion("local")
                .setClusterName(name)
                .setRequestId(UUID.randomUUID().toString());
        update.getClusterBuilder()
                .getConfigBuilder()
                .getSecondaryWorkerConfigBuilder()
                .setNumInstances(4);
        update.getUpdateMaskBuilder().addPaths("config.secondary_worker_config.num_instances");
        google.dataproc().updateClusterCallable().call(update.build());
        store.write(uuid, "{}", revision, now);
        store.read("history/" + uuid);
        store.write("history/" + uuid, "{}", Optional.empty(), now);
    }
}
