package io.bellows.core.cloud;

import io.bellows.engine.Pool;
import io.bellows.engine.readings.Shortage;
import io.bellows.policy.Market;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Works out from the cloud's words which pools are short, and by how much. */
public final class Shortages {
    private static final Pattern QUOTA =
            Pattern.compile("(?i)insufficient.{0,60}quota|quota.{0,60}exceeded|QUOTA_EXCEEDED");
    private static final Pattern RATE = Pattern.compile("(?i)per minute|rate ?limit");
    private static final Pattern AMOUNTS =
            Pattern.compile("(?i)requested (\\d+(?:\\.\\d+)?), available (-?\\d+(?:\\.\\d+)?)");
    private static final Pattern POOL_ID = Pattern.compile("\\bi[gf]-\\w+");

    /** An event which says that an order cannot be met. Its text may name the pool, its role and its market. */
    public record Notice(Instant time, String text) {}

    private Shortages() {}

    /** The pools with nodes on order that the event may mean. */
    public static List<Shortage> of(Notice notice, List<Pool> pools) {
        List<String> ids =
                POOL_ID.matcher(notice.text()).results().map(MatchResult::group).toList();
        String words = notice.text().toLowerCase(Locale.ROOT).replace('_', '-');
        boolean oneMarket = words.contains(Market.SPOT.code()) != words.contains(Market.ON_DEMAND.code());
        return pools.stream()
                .filter(Pool::booting)
                .filter(pool -> ids.isEmpty() || ids.contains(pool.id().replaceFirst("/.*", "")))
                .filter(pool -> !oneMarket || words.contains(pool.market().code()))
                .map(pool -> new Shortage(pool.id(), notice.time(), null))
                .toList();
    }

    /** What fits, if a quota on machines is why this growth was refused. Where no figures are given, half is tried. */
    public static List<Shortage> ofRefusal(String why, Map<String, Integer> targets, List<Pool> pools, Instant now) {
        if (!QUOTA.matcher(why).find() || RATE.matcher(why).find()) {
            return List.of();
        }
        double share = AMOUNTS.matcher(why)
                .results()
                .mapToDouble(amounts ->
                        Double.parseDouble(amounts.group(2)) / Math.max(1e-9, Double.parseDouble(amounts.group(1))))
                .filter(fraction -> fraction < 1)
                .min()
                .orElse(0.5);
        List<Shortage> shortages = new ArrayList<>();
        for (Pool pool : pools) {
            int added = targets.getOrDefault(pool.id(), 0) - pool.running();
            if (added > 0) {
                shortages.add(new Shortage(pool.id(), now, pool.running() + (int) Math.max(0, added * share + 1e-9)));
            }
        }
        return shortages;
    }
}
