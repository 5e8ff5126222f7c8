package io.bellows.core.events;

import io.bellows.core.ClusterRef;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.engine.Cloud;
import io.bellows.engine.Cluster;
import io.bellows.engine.Engine;
import io.bellows.engine.Memory;
import io.bellows.engine.Outcome;
import io.bellows.engine.Point;
import io.bellows.engine.Pool;
import io.bellows.engine.Snapshot;
import io.bellows.policy.Market;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.read.PolicyReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/**
 * Loads the policy reader, the engine and the JSON bindings on a second thread, while the first is busy starting a
 * cloud's SDK. It touches no port, and keeps nothing but loaded classes, so a SnapStart snapshot may be taken at any
 * point in it.
 */
public final class WarmUp {
    private WarmUp() {}

    /** Starts the warm-up and returns the process's settings, which is the first thing that a function does. */
    public static Settings andSettings() {
        beside(WarmUp::rehearse);
        return new Settings(System.getenv());
    }

    /** Runs this on a thread of its own. If it fails, the pass that needs it does it again, and reports the failure. */
    public static void beside(Runnable preparation) {
        Thread thread = new Thread(new FutureTask<>(preparation, null), "bellows-warm-up");
        thread.setDaemon(true);
        thread.start();
    }

    /** Does it all on this thread. */
    public static void rehearse() {
        Policy policy = PolicyReader.read("warm-up", "max: 9\nrules: [{when: {metric: IsIdle, below: 1}, add: 1}]")
                .orElseThrow();
        Cluster running = Cluster.of(Cloud.EMR, "j-0", Cluster.State.RUNNING, null);
        List<Pool> pools = List.of(Pool.of("task", Role.TASK, Market.SPOT, 0, 0));
        Description cluster = Description.of(ClusterRef.parse("emr:j-0"), "", Map.of(), running, pools);
        Snapshot snapshot = Snapshot.of(
                Instant.EPOCH, running, pools, Map.of(Metrics.IS_IDLE, List.of(new Point(Instant.EPOCH, 0, null))));
        Outcome outcome = Engine.decide(policy, snapshot, Memory.empty());
        State state = State.BLANK
                .withMemory(outcome.memory())
                .withCall(new State.Call("", null))
                .withSeen(State.Seen.of(cluster, Instant.EPOCH, false))
                .after(new History.Entry(outcome.decision(), Mode.SHADOW, null, null, null));
        Json.bind(Json.parse(Json.write(state)), State.class);
    }
}
