package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A sandbox that keeps a log of its calls, and fails those that a test names. */
public final class WatchedSandbox extends Sandbox {
    /** A call that arrived: its IAM action or permission, and its parameters and JSON body. */
    public record Received(Instant time, String action, Map<String, String> query, JsonNode body, int status) {}

    private final List<Received> received = new ArrayList<>();
    private final Map<String, Refusal> failing = new HashMap<>();
    private Predicate<String> throttled = action -> false;

    public WatchedSandbox(Clock clock) throws IOException {
        super(clock, 0);
    }

    /** Makes every call of an action, or to a path, fail, until {@link #mend}. */
    public synchronized void fail(String action, int status, String code) {
        failing.put(action, new Refusal(status, code, "The sandbox was told to fail this call."));
    }

    public synchronized void mend() {
        failing.clear();
    }

    /** Answers as AWS does to too many calls, whenever the test holds of a call's action. */
    public synchronized void throttle(Predicate<String> when) {
        throttled = when;
    }

    /** The calls since this was last asked. */
    public synchronized List<Received> takeCalls() {
        List<Received> calls = List.copyOf(received);
        received.clear();
        return calls;
    }

    /** Takes the queue's messages whose delay is over. */
    public synchronized List<String> receiveMessages() {
        return storage.receive(clock.instant());
    }

    @Override
    synchronized Answer answer(Call call) throws IOException {
        Refusal refusal = failing.getOrDefault(call.action(), failing.get(call.path()));
        if (refusal == null && throttled.test(call.action())) {
            refusal = new Refusal(400, "ThrottlingException", "Rate exceeded");
        }
        Answer answer = refusal == null ? super.answer(call) : Wire.error(call.action(), refusal);
        JsonNode body =
                call.action().matches(".*(:Modify.*|\\.update)|webhook") ? call.json() : MissingNode.getInstance();
        received.add(new Received(clock.instant(), call.action(), call.query(), body, answer.status()));
        return answer;
    }
}
