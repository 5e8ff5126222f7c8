package io.bellows.cli.simulation;

import io.bellows.assess.history.CloudHistory;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.core.Fault;
import io.bellows.policy.Market;
import io.bellows.policy.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The prices of an assessment: those that the user states, and the cloud's for the rest. */
final class PriceOptions {
    private static final Pattern PRICE =
            Pattern.compile("(?i)(?:(spot|on[-_ ]?demand) *[=:] *)?\\$?(\\d{0,6}\\.?\\d{1,12})");

    @Option(
            names = "--price",
            paramLabel = "P",
            description =
                    "The price of a node-hour, fee included, in place of the cloud's. For one market, write spot=0.2 or on-demand=0.5.")
    private List<String> prices = new ArrayList<>();

    @Option(names = "--currency", paramLabel = "CODE", description = "The currency of --price (default USD).")
    private String currency = "USD";

    private final Map<List<Object>, Optional<CloudHistory.Price>> looked = new HashMap<>();

    /** Throws {@link BadInput}. A price for one market wins over a price for both. */
    Map<Market, Double> stated() {
        Map<Market, Double> stated = new EnumMap<>(Market.class);
        for (String text : prices.stream()
                .flatMap(Pattern.compile(", *(?=\\p{L})")::splitAsStream)
                .toList()) {
            Matcher price = PRICE.matcher(text.strip());
            if (!price.matches() || Double.parseDouble(price.group(2)) == 0) {
                throw new BadInput("--price is " + Text.quote(text)
                        + "; write a number above zero with a decimal point, such as 0.48 or spot=0.2");
            }
            double hourly = Double.parseDouble(price.group(2));
            if (price.group(1) == null) {
                Arrays.stream(Market.values()).forEach(market -> stated.putIfAbsent(market, hourly));
            } else {
                stated.put(price.group(1).equalsIgnoreCase("spot") ? Market.SPOT : Market.ON_DEMAND, hourly);
            }
        }
        if (Currency.getAvailableCurrencies().stream()
                        .noneMatch(known -> known.getCurrencyCode().equalsIgnoreCase(currency))
                || (!currency.equalsIgnoreCase("USD") && stated.size() < Market.values().length)) {
            throw new BadInput(
                    "--currency needs a code such as EUR, and --price for both markets, since the clouds' prices are read in US dollars");
        }
        return stated;
    }

    /** {@code cloud} looks up one kind of machine at the place that {@code place} names. */
    Prices of(Usage usage, String place, Function<Usage.Kind, Optional<CloudHistory.Price>> cloud) {
        String code = currency.toUpperCase(Locale.ROOT);
        Map<Usage.Kind, Double> hourly = new HashMap<>();
        List<String> sources = new ArrayList<>();
        for (Usage.Kind kind : usage.kinds()) {
            String machine = (kind.market() == Market.SPOT ? "A Spot " : "An On-Demand ")
                    + (kind.type().isEmpty() ? "node" : kind.type());
            String missing = kind.type().isEmpty() ? "its instance type is not known" : "the cloud lists none for it";
            Optional<CloudHistory.Price> price = Optional.ofNullable(stated().get(kind.market()))
                    .map(given -> new CloudHistory.Price(given, "from --price"));
            try {
                if (price.isEmpty() && !kind.type().isEmpty()) {
                    String region = kind.market() == Market.SPOT ? place : place.replaceFirst("(j-|/[^/]*$).*", "");
                    price = looked.computeIfAbsent(List.of(kind, region), unused -> cloud.apply(kind));
                }
            } catch (Fault fault) {
                missing = fault.getMessage();
            }
            price.ifPresent(found -> hourly.put(kind, found.hourly()));
            sources.add(price.map(found -> String.format(
                            Locale.ROOT,
                            "%s costs %.4f %s an hour: %s.",
                            machine,
                            found.hourly(),
                            code,
                            found.source()))
                    .orElse(machine + " has no price, because " + missing
                            + ". Pass --price to see money in place of node-hours."));
        }
        return new Prices(code, hourly, sources);
    }
}
