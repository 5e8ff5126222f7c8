package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.operator.Doctor;
import io.bellows.core.operator.Operator;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.sandbox.Hosted;
import io.bellows.testing.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrainsTest {
    @ParameterizedTest
    @CsvSource({
        "emr-5.36.0,,CONTAINERS",
        "emr-6.8.0,,APPLICATIONS",
        "emr-6.8.1,,CONTAINERS",
        "emr-6.10.0,,APPLICATIONS",
        "emr-7.5.0,,CONTAINERS",
        "emr-6.15.0,wait-for-applications,APPLICATIONS",
        "emr-7.3.0,wait-for-shuffle-data,CONTAINERS",
        "emr-7.10.0,wait-for-shuffle-data,SHUFFLE",
        "custom,wait-for-applications,CONTAINERS"
    })
    void emrsReleaseAndConfigurationSayWhatADrainWaitsFor(
            String release, String setting, Cluster.DrainWaitsFor expected) {
        try (Rig rig = new Rig(Cloud.EMR)) {
            Hosted cluster = rig.cluster("j-A", 2, 0)
                    .release(release)
                    .property("yarn.resourcemanager.decommissioning-nodes-watcher." + setting, "true");
            assertThat(new Operator(rig.handler().deployment())
                            .status(cluster.ref())
                            .cluster()
                            .cluster()
                            .drainWaitsFor())
                    .isEqualTo(expected);
        }
    }

    @Test
    void doctorGivesTheLinesThatMakeADrainWaitForShuffleData() {
        try (Rig rig = new Rig(Cloud.EMR)) {
            ClusterRef ref = rig.cluster("j-A", 2, 0).ref();
            assertThat(Doctor.examine(rig.handler().deployment(), ref))
                    .anyMatch(check ->
                            check.name().equals("drain") && check.fix().contains("wait-for-shuffle-data=true"));
        }
    }
}
