package io.bellows.core.operator;

import io.bellows.core.ClusterRef;
import io.bellows.core.passes.Deployment;
import io.bellows.policy.Coded;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks everything that scaling a cluster depends on, and changes nothing. */
public final class Doctor {
    /** An error stops Bellows from scaling the cluster; a warning puts its jobs or its bill at risk. */
    public enum Status implements Coded {
        OK,
        WARNING,
        ERROR
    }

    /** One thing that was checked. */
    public record Check(
            String name,
            Status status,
            String message,
            @Nullable String fix) {}

    private Doctor() {}

    public static List<Check> examine(Deployment deployment, ClusterRef ref) {
        return Checkup.of(deployment, ref);
    }
}
