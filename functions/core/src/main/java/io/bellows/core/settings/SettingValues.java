package io.bellows.core.settings;

import io.bellows.core.BadInput;
import io.bellows.policy.Text;
import java.net.URI;
import java.net.URISyntaxException;

/** Checks the values of settings. Each method throws {@link BadInput}, naming the setting. */
public final class SettingValues {
    private SettingValues() {}

    public static URI url(String setting, String value) {
        try {
            URI url = new URI(value.replaceFirst("/+$", ""));
            if (url.getHost() == null || !value.matches("https?://.*")) {
                throw new URISyntaxException(value, "no host");
            }
            return url;
        } catch (URISyntaxException malformed) {
            throw new BadInput(
                    setting + " is " + Text.quote(value) + "; it must be a URL such as http://127.0.0.1:8080");
        }
    }
}
