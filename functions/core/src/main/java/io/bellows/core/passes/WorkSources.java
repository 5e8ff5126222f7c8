package io.bellows.core.passes;

import io.bellows.core.http.ClusterHttp;
import io.bellows.core.settings.Secrets;
import io.bellows.core.settings.Settings;
import io.bellows.core.sources.WorkSource;
import io.bellows.core.sources.spark.SparkSource;
import io.bellows.core.sources.trino.TrinoSource;
import io.bellows.core.sources.yarn.YarnSource;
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
