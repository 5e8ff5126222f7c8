package io.bellows.core.cloud;

import io.bellows.engine.Pool;
import io.bellows.engine.readings.Shortage;
import io.bellows.policy.Market;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out from the cloud's words which pools are short, and by how much. */
public final class Shortages {
    private static final Pattern QUOTA =
            Pattern.compile("(?i)insufficient.{0,60}quota|quota.{0,60}exceeded|QUOTA_EXCEEDED");
    private static final Pattern RATE = Pattern.compile("(?i)per minute|rate ?limit");
    private static final Pattern AMOUNTS =
            Pattern.compile("(?i)requested (\\d+(?:\\.\\d+)?), available (-?\\d+(?:\\.\\d+)?)");
    private static final Pattern POOL_ID = Pattern.compile("\\bi[gf]-\\w+");

    /** A fleet's message ends with the counts of both markets, so only these two parts can say which is short. */
    private static final Pattern CODE = Pattern.compile("\"eventCode\":\\s*\"[^\"]*");

    private static final Pattern SHORT_OF =
            Pattern.compile("(?i)(insufficient|not enough|exceed|exhaust|limit)(?:[^.,\"]|\\.\\w){0,120}");

    /** An event which says that an order cannot be met. Its text may name the pool, its role and its market. */
    public record Notice(Instant time, String text) {}

    private Shortages() {}

    /** The pools with nodes on order that the event may mean. */
    public static List<Shortage> of(Notice notice, List<Pool> pools) {
        List<String> ids =
                POOL_ID.matcher(notice.text()).results().map(MatchResult::group).toList();
        Optional<Market> market = Stream.of(CODE, SHORT_OF)
                .flatMap(clause -> clause.matcher(notice.text()).results())
                .map(MatchResult::group)
                .flatMap(clause -> onlyMarketIn(clause).stream())
                .findFirst()
                .or(() -> onlyMarketIn(notice.text()));
        List<Pool> meant = pools.stream()
                .filter(Pool::booting)
                .filter(pool -> ids.isEmpty() || ids.contains(pool.group()))
                .toList();
        // Where nothing says which market is short, it is nearly always Spot.
        Market likely = market.orElse(
                meant.stream().anyMatch(pool -> pool.market() == Market.SPOT) ? Market.SPOT : Market.ON_DEMAND);
        return meant.stream()
                .filter(pool -> pool.market() == likely || ids.contains(pool.id()))
                .map(pool -> new Shortage(pool.id(), notice.time(), null))
                .toList();
    }

    private static Optional<Market> onlyMarketIn(String text) {
        String words = text.toLowerCase(Locale.ROOT).replaceAll("on[ _]?demand", Market.ON_DEMAND.code());
        List<Market> named = Arrays.stream(Market.values())
                .filter(market -> words.contains(market.code()))
                .toList();
        return named.size() == 1 ? Optional.of(named.get(0)) : Optional.empty();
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
