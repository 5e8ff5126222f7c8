package io.bellows.core.observing;

import io.bellows.core.cloud.Description;
import io.bellows.core.http.Deadline;
import io.bellows.core.sources.Contact;
import io.bellows.core.sources.Drainer;
import io.bellows.core.sources.Readings;
import io.bellows.core.sources.WorkSource;
import io.bellows.engine.readings.SourceState;
import io.bellows.policy.Policy;
import io.bellows.policy.Source;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads those of a cluster's own services that are installed and that the policy has not turned off, in their order. */
final class SourceReader {
    final Map<String, SourceState> states = new TreeMap<>();
    final Map<String, Contact> contacts;
    final List<String> notes = new ArrayList<>();
    Readings readings = Readings.NONE;

    private final Description cluster;
    private final Policy policy;
    private final Observer.Effort effort;
    private final Instant now;

    SourceReader(Description cluster, Policy policy, Map<String, Contact> known, Observer.Effort effort, Instant now) {
        this.cluster = cluster;
        this.policy = policy;
        this.effort = effort;
        this.now = now;
        contacts = new TreeMap<>(known);
    }

    void read(WorkSource reader) {
        states.put(reader.source().code(), stateAfterReading(reader, reader.source()));
    }

    private SourceState stateAfterReading(WorkSource reader, Source source) {
        Contact contact = contacts.getOrDefault(source.code(), Contact.NONE);
        boolean expected = contact.expected(policy.use(source));
        SourceState silent = expected ? SourceState.LOST : SourceState.NEVER_REACHED;
        if (policy.use(source) == Source.Use.OFF) {
            return SourceState.OFF;
        }
        if (!expected && !cluster.has(source)) {
            return SourceState.ABSENT;
        }
        if (source == Source.SPARK && states.get(Source.YARN.code()) != SourceState.READ) {
            return silent;
        }
        if (!expected && !effort.triesEverySource() && !contact.due(now)) {
            notes.add(source.title + " has never answered, and was last asked at " + contact.triedAt());
            return silent;
        }
        Optional<Boolean> answered = ask(reader, expected);
        answered.ifPresent(yes -> contacts.put(
                source.code(), yes ? Contact.ANSWERED : contact.answered() ? contact : new Contact(false, now)));
        return answered.orElse(true) ? SourceState.READ : silent;
    }

    private Optional<Boolean> ask(WorkSource reader, boolean expected) {
        try {
            Readings read = reader.read(
                    cluster, readings, new WorkSource.Look(policy, effort.inDepth(), now, Deadline.forCluster()));
            Optional<Boolean> answered = reader.answered(read, now);
            notes.addAll(read.notes());
            // The silence of a source that nobody relies on changes nothing of what the others said.
            readings = (expected || answered.orElse(true) ? read : readings).withNotes(List.of());
            return answered;
        } catch (IOException unreachable) {
            notes.add(reader.source().title + " could not be read"
                    + (reader instanceof Drainer ? ": " : ", so the cloud's metrics are used: ")
                    + unreachable.getMessage());
            return Optional.of(false);
        }
    }
}
