package io.bellows.bench.workloads;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Hadoop's ResourceManager, which drains the hosts in its exclude file as soon as that changes. Starting {@code yarn rmadmin}
 * for each change would take so long that it would hide the harm of a drain.
 */
public final class DrainingManager {
    private static final int DRAIN_SECONDS = 86_400;

    private DrainingManager() {}

    public static void main(String[] args) throws Exception {
        YarnConfiguration configuration = new YarnConfiguration();
        ResourceManager manager = new ResourceManager();
        manager.init(configuration);
        manager.start();
        Path file = Path.of(configuration.get(YarnConfiguration.RM_NODES_EXCLUDE_FILE_PATH));
        for (String applied = ""; ; Thread.sleep(200)) {
            String hosts = Files.readString(file);
            if (!hosts.equals(applied)) {
                manager.getRMContext().getNodesListManager().refreshNodesGracefully(configuration, DRAIN_SECONDS);
                applied = hosts;
            }
        }
    }
}
