package io.bellows.core.passes;

import io.bellows.core.BadInput;
import io.bellows.policy.Text;

/** Who did something by hand, and why, in their own words. The cloud's audit log has the identity that made the call. */
public record Author(String name, String reason) {
    private static final int LONGEST = 2000;

    public Author {
        if (name.length() + reason.length() > LONGEST + 100 || reason.length() > LONGEST) {
            throw new BadInput("--reason may have at most " + LONGEST + " characters");
        }
    }

    /** The end of a sentence, such as ": 'backfill' (by alice)". */
    public String signature() {
        return (reason.isBlank() ? "" : ": '" + Text.oneLine(reason) + "'") + " (by " + Text.oneLine(name) + ")";
    }
}
