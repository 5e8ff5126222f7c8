package io.bellows.core.cloud;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The version in a label such as {@code emr-7.5.0} or {@code emr-spark-8.0.0}. It is 0.0.0 if there is none. */
public record EmrRelease(int major, int minor, int patch) {
    private static final Pattern LABEL = Pattern.compile("emr-(?:[a-z]+-)*(\\d{1,3})\\.(\\d{1,3})(?:\\.(\\d{1,3}))?.*");

    public static EmrRelease of(Map<String, String> properties) {
        Matcher label = LABEL.matcher(properties.getOrDefault(Property.RELEASE, ""));
        return label.matches()
                ? new EmrRelease(
                        Integer.parseInt(label.group(1)),
                        Integer.parseInt(label.group(2)),
                        Integer.parseInt(requireNonNullElse(label.group(3), "0")))
                : new EmrRelease(0, 0, 0);
    }

    public boolean atLeast(int otherMajor, int otherMinor) {
        return major > otherMajor || (major == otherMajor && minor >= otherMinor);
    }

    /** Only the 5.x line labels its core nodes unless told to. */
    public boolean labelsByDefault() {
        return major == 5 && minor >= 19;
    }
}
