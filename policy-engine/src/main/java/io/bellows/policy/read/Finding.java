package io.bellows.policy.read;

import io.bellows.policy.Coded;
import io.bellows.policy.Text;

/** One thing that is wrong with a policy, where it is, and how to put it right. */
public record Finding(Severity severity, String code, String file, int line, String field, String message, String fix) {
    /** An error stops a policy from running; a warning does not. */
    public enum Severity implements Coded {
        ERROR,
        WARNING
    }

    @Override
    public String toString() {
        return Text.oneLine(file + ":" + line + ": " + severity.code() + " [" + code + "] "
                + (field.isEmpty() ? "" : field + ": ") + message + ". " + fix + ".");
    }
}
