package io.bellows.core.alerts;

import io.bellows.core.http.ClusterHttp;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Who hears of a deployment's conditions, and the AWS account and region to name. A Dataproc cluster names its own. */
public record Audience(String account, String region, List<Announcement.Channel> channels) {
    public static final Audience NONE = new Audience("unknown", "unknown", List.of());

    public static final String WEBHOOK = "BELLOWS_WEBHOOK_URL";

    public static Audience of(
            Settings settings, Secrets secrets, String account, List<Announcement.Channel> ofTheCloud) {
        Stream<Announcement.Channel> webhook = settings.get(WEBHOOK).stream()
                .map(address ->
                        new Webhook(address, secrets, new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE)));
        return new Audience(
                account,
                settings.get("AWS_REGION").orElse(NONE.region()),
                Stream.concat(ofTheCloud.stream(), webhook).toList());
    }
}
