package io.bellows.core;

import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.core.cloud.MetricSource;
import io.bellows.core.settings.Catalogue;
import io.bellows.core.store.FolderPolicies;
import io.bellows.core.store.FolderStore;
import io.bellows.core.store.Store;
import io.bellows.engine.Cloud;
import io.bellows.model.ClusterModel;
import io.bellows.model.ModelCloud;
import io.bellows.model.Profile;
import io.bellows.model.SteppedClock;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.testing.MemoryStore;
import io.bellows.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** One suite for each port, on every adapter that needs no outside program. */
class ContractsTest {
    /** An adapter as the handler wires it. */
    abstract static class OnRig {
        @AutoClose
        final Rig rig;

        OnRig(Cloud cloud) {
            rig = new Rig(cloud);
        }

        public Store store() {
            return rig.handler().deployment().store().orElseThrow();
        }

        public Catalogue storing(String fileName, String content) {
            rig.sandbox.putObject("bucket/policies/" + fileName, content);
            return rig.handler().deployment().policies();
        }

        public Clusters clusters() {
            return rig.handler().deployment().clusters();
        }

        public MetricSource metrics() {
            return rig.handler().deployment().metrics();
        }

        public Instant now() {
            return rig.clock.instant();
        }
    }

    @Nested
    class Aws extends OnRig implements StoreContract, PoliciesContract, ClustersContract, MetricsContract {
        Aws() {
            super(Cloud.EMR);
        }

        @Override
        public ClusterRef fullCluster() {
            return rig.cluster("j-A", 3, 50).ref();
        }
    }

    @Nested
    class AwsFleets extends OnRig implements ClustersContract {
        AwsFleets() {
            super(Cloud.EMR);
        }

        @Override
        public ClusterRef fullCluster() {
            return rig.host(
                            new ClusterModel("j-A", Profile.EMR, rig.birth())
                                    .withPool("if-C/on-demand", Role.CORE, Market.ON_DEMAND, 2, 1)
                                    .withPool("if-T/spot", Role.TASK, Market.SPOT, 3, 1),
                            50)
                    .ref();
        }
    }

    @Nested
    class Google extends OnRig implements StoreContract, PoliciesContract, ClustersContract, MetricsContract {
        Google() {
            super(Cloud.DATAPROC);
        }

        @Override
        public ClusterRef fullCluster() {
            return rig.cluster("a", 3, 50).ref();
        }
    }

    @Nested
    class Folder implements StoreContract, PoliciesContract {
        @TempDir
        Path folder;

        @Override
        public Store store() {
            return new FolderStore(folder.resolve("not yet made"));
        }

        @Override
        public Catalogue storing(String fileName, String content) throws IOException {
            return new Catalogue(Optional.of(new FolderPolicies(
                    Files.writeString(folder.resolve(fileName), content).getParent())));
        }
    }

    @Nested
    class InMemory implements StoreContract, ClustersContract, MetricsContract {
        private final ModelCloud cloud = new ModelCloud(new SteppedClock(now()));

        @Override
        public Store store() {
            return new MemoryStore();
        }

        @Override
        public Clusters clusters() {
            return cloud;
        }

        @Override
        public MetricSource metrics() {
            return cloud;
        }

        @Override
        public Instant now() {
            return Instant.ofEpochSecond(600);
        }

        @Override
        public ClusterRef fullCluster() {
            ClusterModel model =
                    ClusterModel.standard("j-A", Profile.EMR, Instant.EPOCH, 3).withTag(Description.POLICY_TAG, "test");
            model.load(50, Duration.ofHours(1));
            return cloud.add(model);
        }
    }
}
