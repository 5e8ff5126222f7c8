package io.bellows.core.sources;

import io.bellows.core.cloud.Description;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** A service whose workers Bellows drains itself. A worker goes by its address, and each call may be repeated. */
public interface Drainer {
    /** The worker answers, but cannot be drained safely. Trying again at once would not help. */
    public final class Declined extends IOException {
        private static final long serialVersionUID = 1;

        public Declined(String why) {
            super(why);
        }
    }

    void drain(Description cluster, String worker) throws IOException;

    /** True once the worker is back at work, or is shutting down, so that there is nothing more to take back. */
    boolean recall(Description cluster, String worker) throws IOException;

    /** Throws if the worker would refuse to drain. It changes nothing. */
    void checkAccess(Description cluster, String worker) throws IOException;

    /** Works on several workers, all at once where each call may have to wait. */
    <T, R> List<R> forEach(List<T> workers, Function<T, R> work);
}
