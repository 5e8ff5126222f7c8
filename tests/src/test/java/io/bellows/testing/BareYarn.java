package io.bellows.testing;

import io.bellows.core.ClusterRef;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;

/** The one call in which a new cluster's YARN turns out not to answer, for the bare handlers of the cold-start benchmark. */
public final class BareYarn {
    private final ClusterHttp http = new ClusterHttp(Optional.empty(), ClusterHttp.Credentials.NONE);

    public boolean answers(String cluster) {
        URI url = URI.create(System.getenv(Settings.YARN).replace("{cluster}", cluster) + "/ws/v1/cluster/metrics");
        try {
            return http.call(
                    Description.unknown(ClusterRef.parse("emr:" + cluster)),
                    ClusterHttp.request("GET", url),
                    Deadline.forCluster(),
                    body -> true);
        } catch (IOException noRoute) {
            return false;
        }
    }
}
