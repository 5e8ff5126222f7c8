package io.bellows.core.internal.observing;

import io.bellows.core.Settings;
import io.bellows.core.internal.http.ClusterHttp;
import io.bellows.core.internal.settings.Secrets;
import io.bellows.core.internal.spark.SparkSource;
import io.bellows.core.internal.trino.TrinoSource;
import io.bellows.core.internal.yarn.YarnSource;
import java.util.List;

/** The work sources that Bellows has, in the order in which they are read. */
public final class WorkSources {
    private WorkSources() {}

    public static List<WorkSource> of(Settings settings, ClusterHttp.Credentials credentials, Secrets secrets) {
        ClusterHttp http = new ClusterHttp(settings.get(ClusterHttp.CA_BUNDLE), credentials);
        return List.of(
                new YarnSource(http, settings.list(Settings.YARN)),
                new SparkSource(http),
                new TrinoSource(http, settings, secrets));
    }
}
