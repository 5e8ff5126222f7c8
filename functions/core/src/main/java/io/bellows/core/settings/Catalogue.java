package io.bellows.core.settings;

import static java.util.stream.Collectors.joining;

import io.bellows.core.Fault;
import io.bellows.core.store.PolicyFiles;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.Reading;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Policies by name. Each is fetched once an event, and parsed again only when its content has changed. */
public final class Catalogue {
    private static final List<String> ENDINGS = List.of(".yaml", ".yml", ".json", "");
    private static final int ERRORS_SHOWN = 5;

    private final Optional<PolicyFiles> files;
    private final Map<String, Optional<Reading>> fetched = new ConcurrentHashMap<>();
    private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();

    private record Parsed(ByteBuffer content, Reading reading) {}

    public Catalogue(Optional<PolicyFiles> files) {
        this.files = files;
    }

    /** Makes the next request for each policy look at its file again. */
    public void refresh() {
        fetched.clear();
    }

    /** A valid policy with its warnings. Throws a {@link Fault} that says why, if the policy is missing or broken. */
    public Reading reading(String name) {
        String where = files.isEmpty() ? ": " + Settings.POLICIES + " is not set" : " in " + Settings.POLICIES;
        Reading reading = fetched.computeIfAbsent(name, this::fetch)
                .orElseThrow(
                        () -> new Fault(Fault.Cause.POLICY, "there is no policy named " + Text.quote(name) + where));
        if (reading.policy().isEmpty()) {
            String errors = reading.errors().lines().limit(ERRORS_SHOWN).collect(joining(" "));
            throw new Fault(Fault.Cause.POLICY, "the policy is broken: " + errors);
        }
        return reading;
    }

    private Optional<Reading> fetch(String name) {
        if (files.isEmpty() || !name.matches("\\w[\\w .-]{0,200}")) {
            return Optional.empty();
        }
        for (String ending : name.matches(".*\\.(ya?ml|json)") ? List.of("") : ENDINGS) {
            Optional<byte[]> content = files.get().read(name + ending);
            if (content.isPresent()) {
                return Optional.of(parse(name + ending, content.get()));
            }
        }
        return Optional.empty();
    }

    private Reading parse(String file, byte[] content) {
        Parsed known = parsed.get(file);
        if (known == null || !known.content().equals(ByteBuffer.wrap(content))) {
            known = new Parsed(ByteBuffer.wrap(content), PolicyReader.read(file, content, Map.of()));
            parsed.put(file, known);
        }
        return known.reading();
    }
}
