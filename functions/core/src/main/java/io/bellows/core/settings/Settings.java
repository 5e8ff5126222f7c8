package io.bellows.core.settings;

import io.bellows.core.BadInput;
import io.bellows.core.Mode;
import io.bellows.core.store.FolderPolicies;
import io.bellows.core.store.FolderStore;
import io.bellows.core.store.PolicyFiles;
import io.bellows.core.store.Store;
import io.bellows.policy.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A deployment's settings, from its environment. */
public final class Settings {
    public static final String POLICIES = "BELLOWS_POLICIES";
    public static final String STATE = "BELLOWS_STATE";
    public static final String MODE = "BELLOWS_MODE";
    public static final String YARN = "BELLOWS_YARN_URL";

    private final Map<String, String> environment;

    public Settings(Map<String, String> environment) {
        this.environment = Map.copyOf(environment);
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** These settings with some changed. An empty value unsets one. */
    public Settings with(Map<String, String> changes) {
        Map<String, String> changed = new HashMap<>(environment);
        changed.putAll(changes);
        return new Settings(changed);
    }

    public List<String> list(String name) {
        return get(name).map(value -> List.of(value.split("\\s*,\\s*"))).orElse(List.of());
    }

    public Mode mode() {
        String mode = get(MODE).orElse("shadow");
        return Stream.of(Mode.LIVE, Mode.OPT_IN, Mode.SHADOW)
                .filter(option -> option.code().equalsIgnoreCase(mode))
                .findFirst()
                .orElseThrow(
                        () -> new BadInput(MODE + " is " + Text.quote(mode) + "; it must be shadow, opt-in or live"));
    }

    /** A setting that holds the address of a service. */
    public Optional<URI> endpoint(String name) {
        return get(name).map(value -> url(name, value));
    }

    public static boolean onLoopback(URI url) {
        return url.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]");
    }

    /** A bucket or table, and a prefix that is empty or ends in a slash. */
    public record Location(String container, String prefix) {}

    /** The state: in a folder, or at a location under the one scheme that this cloud offers for it. */
    public Optional<Store> state(String scheme, Function<Location, Store> remote) {
        return open(STATE, scheme, remote, FolderStore::new);
    }

    /** The policies, likewise. */
    public Optional<PolicyFiles> policies(String scheme, Function<Location, PolicyFiles> remote) {
        return open(POLICIES, scheme, remote, FolderPolicies::new);
    }

    private <T> Optional<T> open(String name, String scheme, Function<Location, T> remote, Function<Path, T> folder) {
        return get(name).map(value -> {
            Matcher location =
                    Pattern.compile(scheme + "://([\\w.-]+)/*(.*?)/*").matcher(value);
            if (location.matches()) {
                return remote.apply(
                        new Location(location.group(1), location.group(2).isEmpty() ? "" : location.group(2) + "/"));
            }
            if (value.contains("://")) {
                throw new BadInput(name + " is " + Text.quote(value)
                        + "; on this cloud it must be a folder or start with " + scheme + "://");
            }
            return folder.apply(Path.of(value));
        });
    }

    /** Throws {@link BadInput}, naming the setting, unless its value is a URL. */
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
