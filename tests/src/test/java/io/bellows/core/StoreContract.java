package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.core.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

interface StoreContract {
    Store store();

    @Test
    default void writesOnlyOverTheRevisionThatWasRead() {
        Store store = store();
        Instant now = Instant.now();
        assertThat(store.read("history/a")).isEmpty();
        Optional<String> first = store.write("history/a", "4 → 6", Optional.empty(), now);
        assertThat(store.read("history/a")).contains(new Store.Stored("4 → 6", first.orElseThrow()));
        assertThat(store.write("history/a", "again", Optional.empty(), now)).isEmpty();
        assertThat(store.write("history/a", "second", first, now)).isPresent();
        assertThat(store.write("history/a", "late", first, now)).isEmpty();
        assertThat(store.write("other", "absent", first, now)).isEmpty();
        assertThat(store.read("history/a").orElseThrow().document()).isEqualTo("second");
    }

    @Test
    default void eightRacingWritersGiveOneWinner() throws InterruptedException, ExecutionException {
        Store store = store();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        for (int round = 0; round < 3; round++) {
            Optional<String> revision = store.read("race").map(Store.Stored::revision);
            CyclicBarrier start = new CyclicBarrier(8);
            List<String> winners = new ArrayList<>();
            for (Future<Optional<String>> result :
                    threads.invokeAll(Collections.<Callable<Optional<String>>>nCopies(8, () -> {
                        String document = revision + " by " + start.await();
                        return store.write("race", document, revision, Instant.now())
                                .map(won -> document);
                    }))) {
                result.get().ifPresent(winners::add);
            }
            assertThat(winners).containsExactly(store.read("race").orElseThrow().document());
        }
        threads.shutdown();
    }
}
