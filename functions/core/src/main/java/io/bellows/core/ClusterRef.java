package io.bellows.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A cluster's address: {@code emr:CLUSTER_ID} or {@code dataproc:PROJECT/REGION/NAME}. EMR's project and region are
 * empty.
 */
public record ClusterRef(Cloud cloud, String project, String region, String name) {
    private static final Pattern EMR = Pattern.compile("(?i:emr):(j-[\\w-]{1,64})");
    private static final Pattern DATAPROC =
            Pattern.compile("(?i:dataproc):(\\w[\\w.:-]{0,99})/([a-z0-9-]{1,40})/([a-z][a-z0-9-]{0,62})");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static ClusterRef parse(String text) {
        return tryParse(text)
                .orElseThrow(() -> new BadInput(Text.quote(text)
                        + " is not a cluster; write emr:j-XXXXXXXXXXXXX or dataproc:PROJECT/REGION/NAME"));
    }

    public static Optional<ClusterRef> tryParse(String text) {
        Matcher emr = EMR.matcher(text.strip());
        Matcher parts = DATAPROC.matcher(text.strip());
        if (parts.matches()) {
            return Optional.of(new ClusterRef(Cloud.DATAPROC, parts.group(1), parts.group(2), parts.group(3)));
        }
        return emr.matches() ? Optional.of(new ClusterRef(Cloud.EMR, "", "", emr.group(1))) : Optional.empty();
    }

    @JsonValue
    @Override
    public String toString() {
        return cloud == Cloud.EMR ? "emr:" + name : "dataproc:" + project + "/" + region + "/" + name;
    }
}
