package io.bellows.core;

import static java.util.Objects.requireNonNull;

import io.bellows.policy.Coded;
import org.jspecify.annotations.Nullable;

/** A call to a cloud or a store that did not succeed. */
public final class Fault extends RuntimeException {
    /** What went wrong, as the health metrics and their alarms name it. */
    public enum Cause implements Coded {
        PERMISSION,
        THROTTLED,
        UNAVAILABLE,
        REJECTED,
        POLICY,
        STATE,
        INTERNAL
    }

    private final Cause kind;

    public Fault(Cause kind, String message) {
        super(message);
        this.kind = kind;
    }

    /** Classifies an HTTP status; zero stands for no answer at all. */
    public static Fault ofStatus(int status, String permission, @Nullable String detail) {
        Cause kind = switch (status) {
            case 401, 403 -> Cause.PERMISSION;
            case 408 -> Cause.UNAVAILABLE;
            case 429 -> Cause.THROTTLED;
            default -> status / 100 == 4 ? Cause.REJECTED : Cause.UNAVAILABLE;
        };
        String verb = switch (kind) {
            case PERMISSION -> " was denied; grant that permission";
            case THROTTLED -> " was throttled";
            case REJECTED -> " was refused";
            case UNAVAILABLE, POLICY, STATE, INTERNAL -> " failed";
        };
        return new Fault(kind, permission + verb + " (" + String.valueOf(detail).replaceAll("\\s+", " ") + ")");
    }

    public Cause kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** Whether the same call may well succeed in a moment. */
    public boolean mayPass() {
        return kind == Cause.THROTTLED || kind == Cause.UNAVAILABLE;
    }
}
