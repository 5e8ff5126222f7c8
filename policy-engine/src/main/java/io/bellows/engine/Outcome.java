package io.bellows.engine;

import io.bellows.engine.memory.WorkerDrain;
import java.time.Duration;
import java.util.List;

/**
 * A decision, and the memory to keep after it.
 *
 * @param memory holds the decision's intent; save it before calling the cloud
 * @param memoryWithoutCall is what to keep if the call is refused or never made
 * @param drainTimeout the timeout to send with the call, whether or not the decision expects a drain
 * @param strayWorkers the Trino workers that are drained for no reason, and should go back to work
 */
public record Outcome(
        Decision decision, Memory memory, Memory memoryWithoutCall, Duration drainTimeout, List<String> strayWorkers) {
    /** What to keep if the cloud refuses the call. Draining Trino workers for a removal that fails is not repeated at once. */
    public Memory memoryAfterRefusal() {
        WorkerDrain drain = memory.trinoDrain();
        return drain != null && drain.removing() && decision.action() == Action.SCALE_IN
                ? memoryWithoutCall.withTrinoDrain(new WorkerDrain(List.of(), decision.time(), false, true))
                : memoryWithoutCall;
    }
}
