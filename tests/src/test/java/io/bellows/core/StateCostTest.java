package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.cloud.Description;
import io.bellows.core.state.Learnt;
import io.bellows.core.state.State;
import io.bellows.engine.Cloud;
import io.bellows.engine.Memory;
import io.bellows.engine.memory.Keep;
import io.bellows.engine.memory.Keeps;
import io.bellows.engine.memory.NodeActivity;
import io.bellows.engine.memory.Protection;
import io.bellows.testing.Rig;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateCostTest {
    @ParameterizedTest
    @CsvSource({
        "EMR,demand: balanced,0,true",
        "EMR,demand: balanced,16,true",
        "EMR,demand: balanced,16,false",
        "DATAPROC,demand: balanced,16,true",
        "EMR,'rules: [{when: {metric: IsIdle, above: 0}, remove: 1}]',0,true"
    })
    void aQuietClusterCostsAtMostFourHundredWritesADay(Cloud cloud, String sizing, int tasks, boolean route) {
        try (Rig rig = new Rig(cloud)) {
            rig.policy("{min: 1, max: 9, " + sizing + "}");
            rig.cluster("j-a", 1, tasks).reachable(route);
            rig.ticks(20);
            String writes = "dynamodb:PutItem|storage.objects.create";
            int before = rig.calls(writes).size();
            rig.ticks(90);
            // On EMR, each sweep also writes the roster, once for all clusters.
            assertThat((rig.calls(writes).size() - before - (cloud == Cloud.EMR ? 18 : 0)) * 16)
                    .isBetween(200, 400);
        }
    }

    @Test
    void theStateOfFiveThousandNodesFitsInDynamoDb() {
        try (Rig rig = new Rig(Cloud.EMR)) {
            Random random = new Random(1);
            Map<String, Description.Machine> machines = new HashMap<>();
            Map<String, Instant> busyAt = new HashMap<>();
            Map<String, Keep> keeps = new HashMap<>();
            while (machines.size() < 5000) {
                String id = "i-0%016x".formatted(random.nextLong());
                String host = "ip-10-%d-%d-%d".formatted(random.nextInt(4), random.nextInt(256), random.nextInt(256));
                machines.put(
                        host,
                        new Description.Machine(
                                id,
                                "ig-2X4XXXXXXXQ",
                                1,
                                List.of(host.substring(3).replace('-', '.'), host + ".eu-west-1.compute.internal")));
                busyAt.put(id, rig.birth().plusSeconds(60 * random.nextInt(40)));
                keeps.put(
                        id,
                        new Keep("ig-2X4XXXXXXXQ", Keep.Kind.LIKELY_DATA, "application_1_0001", busyAt.get(id), false));
            }
            Memory memory = Memory.empty()
                    .withActivity(new NodeActivity(rig.birth(), busyAt, null, null, null, Map.of()))
                    .withProtection(Protection.NONE.withKeeps(new Keeps(keeps)));
            State large = State.BLANK.withMemory(memory).withLearnt(Learnt.NOTHING.withMachines(machines));
            rig.handler().deployment().records().states.update("j-A", blank -> large, rig.birth());
            assertThat(rig.coldStart().deployment().records().state("j-A")).isEqualTo(large);
        }
    }
}
