package io.bellows.core;

/**
 * Loads Bellows' classes on a second thread.
 *
 * @deprecated This was public only for Bellows' own handlers. Use {@code new Settings(System.getenv())}.
 */
@Deprecated
public final class WarmUp {
    private WarmUp() {}

    public static Settings andSettings() {
        return io.bellows.core.internal.events.WarmUp.andSettings();
    }
}
