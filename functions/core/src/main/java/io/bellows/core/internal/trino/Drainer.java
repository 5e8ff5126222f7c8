package io.bellows.core.internal.trino;

import io.bellows.core.Description;
import java.io.IOException;

/** A service whose workers Bellows drains itself. A worker goes by its address, and each call may be repeated. */
public interface Drainer {
    void drain(Description cluster, String worker) throws IOException;

    /** True once the worker is back at work, or has stopped, so that there is nothing more to take back. */
    boolean recall(Description cluster, String worker) throws IOException;

    /** Throws if the worker would refuse to drain. It changes nothing. */
    void checkAccess(Description cluster, String worker) throws IOException;
}
