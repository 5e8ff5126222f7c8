package io.bellows.core.sources;

import io.bellows.policy.Source;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of the way to one source of one cluster.
 *
 * @param triedAt when it was last asked in vain, if it has never answered
 */
public record Contact(boolean answered, @Nullable Instant triedAt) {
    public static final Contact NONE = new Contact(false, null);
    public static final Contact ANSWERED = new Contact(true, null);

    /** A source that has never answered is asked only this often, because each try can take seconds. */
    private static final Duration RETRY = Duration.ofMinutes(15);

    /** Whether Bellows relies on the source, so that its silence is trouble. */
    public boolean expected(Source.Use use) {
        return use == Source.Use.DEMANDED || (answered && use != Source.Use.OFF);
    }

    public boolean due(Instant now) {
        return triedAt == null || !now.isBefore(triedAt.plus(RETRY)) || now.isBefore(triedAt);
    }
}
