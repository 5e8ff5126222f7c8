package io.bellows.core.settings;

import java.io.IOException;

/** Turns the value of a secret setting into the secret. On Google Cloud the platform has done that already. */
public interface Secrets {
    Secrets AS_GIVEN = value -> value;

    String reveal(String value) throws IOException;
}
