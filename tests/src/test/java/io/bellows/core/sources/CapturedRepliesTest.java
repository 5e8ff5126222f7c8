package io.bellows.core.sources;

import static io.bellows.core.sources.Asking.node;
import static io.bellows.core.sources.Asking.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.readings.YarnNode;
import io.bellows.policy.Metrics;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What real YARN and Spark answered. The folder's README says at which moments. */
class CapturedRepliesTest {
    @AutoClose
    final Asking asking = new Asking();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
   loop       | [5, 6, 7]    | []           | []
   checkpoint | [11, 12, 13] | [11, 12, 13] | [11]
   sql        | [17, 18, 19] | []           | [18]
   draining   | [20, 21, 22] | []           | []
   """)
    void findsTheNodesWithNeededDataSteadyLoadAndTasks(String moment, String data, String steady, String tasks)
            throws IOException {
        Readings read = asking.replaying(moment).ofSpark(true);
        assertThat(read.notes()).isEmpty();
        assertThat(nodes(read, node -> node.shuffleMb() > 0)).hasToString(data);
        assertThat(nodes(read, node -> node.steadyFor() != null)).hasToString(steady);
        assertThat(nodes(read, node -> node.runningTasks() > 0)).hasToString(tasks);
        assertThat(nodes(read, YarnNode::applicationMaster)).containsExactly(1);
    }

    @Test
    void theLoopsOutputExpiresFiveMinutesAfterItsLastJob() throws IOException {
        Instant taken = asking.replaying("loop").now;
        assertThat(node(asking.ofSpark(true), 7).neededUntil())
                .isBetween(taken.plusSeconds(295), taken.plusSeconds(301));
        asking.now = taken.plusSeconds(302);
        assertThat(nodes(asking.ofSpark(true), node -> node.shuffleMb() > 0)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"stream,24,25", "fixed,27,28"})
    void idleExecutorsThatNeverLeaveAreSteady(String moment, int one, int other) throws IOException {
        assertThat(nodes(asking.replaying(moment).ofSpark(true), node -> node.steadyFor() != null))
                .contains(one, other);
    }

    @Test
    void aDrainingNodeIsListedButIsNotActive() throws IOException {
        Readings read = asking.replaying("draining").ofYarn();
        assertThat(nodes(read, YarnNode::draining)).containsExactly(20, 21, 22);
        assertThat(read.figures())
                .containsEntry(Metrics.ACTIVE_NODES, 1.0)
                .containsEntry(Metrics.CONTAINERS_ALLOCATED, 1.0);
    }
}
