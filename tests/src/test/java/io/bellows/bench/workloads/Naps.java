package io.bellows.bench.workloads;

import io.trino.server.Server;
import io.trino.spi.Plugin;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Starts a Trino node, and gives it a function that makes a query long without making it busy. */
public final class Naps implements Plugin {
    public static void main(String[] version) {
        new Server().start(version[0]);
    }

    @Override
    public Set<Class<?>> getFunctions() {
        return Set.of(Naps.class);
    }

    @ScalarFunction(value = "nap", deterministic = false)
    @SqlType("bigint")
    public static long nap(@SqlType("bigint") long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
        return 1;
    }
}
