package io.bellows.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.internal.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Rewrites the stored state as another release would leave it. {@code RollbackTest} runs the last release itself. */
final class OtherReleases {
    private static final List<String> OLD_STATE = List.of("memory", "call", "pause", "kept", "seen", "last");
    private static final List<String> OLD_MEMORY =
            List.of(("intent requested floors waits detours drainDeadline grownAt settledAt firedOn growthCooldownEnd"
                            + " shrinkCooldownEnd resizedAt outsideChangeAt reversals learntNode trend stall busyAt")
                    .split(" "));

    private OtherReleases() {}

    /** An older release drops the fields that it does not know. */
    static void rollBack(World world) {
        rewrite(
                world,
                state -> state.retain(OLD_STATE).withObjectProperty("memory").retain(OLD_MEMORY));
    }

    /** A newer one adds fields and codes. */
    static void upgrade(World world) {
        rewrite(world, state -> {
            state.put("novelty", 1).withObjectProperty("memory").putObject("novelty");
            if (state.has("last")) {
                state.withObject("/last/decision").put("reason", "a-reason-of-tomorrow");
            }
        });
    }

    private static void rewrite(World world, Consumer<ObjectNode> change) {
        world.store.read(world.model.id()).ifPresent(stored -> {
            JsonNode document = Json.parse(stored.document());
            change.accept((ObjectNode) document.path("content"));
            world.store.write(
                    world.model.id(), Json.write(document), Optional.of(stored.revision()), world.clock.instant());
        });
    }
}
