package io.bellows.assess.history;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.assess.usage.Usage;
import io.bellows.aws.Aws;
import io.bellows.core.json.Json;
import io.bellows.core.json.Scalars;
import io.bellows.policy.Market;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.regions.Region;

/** List prices from AWS's Price List API, and Spot prices from EC2's history of them. */
record AwsPrices(Aws aws, Instant from, Instant to) {
    private static final Pattern ITEM = Pattern.compile("(?s)<item>.*?</item>");

    private static final Map<String, String> MACHINE =
            Map.of("operatingSystem", "Linux", "tenancy", "Shared", "preInstalledSw", "NA", "capacitystatus", "Used");
    private static final Map<String, String> FEE =
            Map.of("productFamily", "Elastic Map Reduce Instance", "softwareType", "EMR");

    Optional<CloudHistory.Price> of(Usage.Kind kind, Optional<String> zone) {
        boolean spot = kind.market() == Market.SPOT;
        Optional<Double> machine = spot ? spot(kind.type(), zone) : listed("AmazonEC2", kind.type(), MACHINE);
        String source = spot ? "the period's mean Spot price in " + zone.orElse("all zones") : "the Price List API";
        return machine.flatMap(ec2 -> listed("ElasticMapReduce", kind.type(), FEE)
                .map(fee -> {
                    String told = String.format(Locale.ROOT, "$%.4f from %s, and EMR's fee of $%.4f", ec2, source, fee);
                    return new CloudHistory.Price(ec2 + fee, told + " from the Price List API, for " + aws.region());
                }));
    }

    /** The API answers in us-east-1 for every region. A product that is only reserved or bought in blocks has a price of zero. */
    private Optional<Double> listed(String service, String type, Map<String, String> terms) {
        Map<String, String> all = new TreeMap<>(terms);
        all.putAll(Map.of("regionCode", aws.region().id(), "instanceType", type));
        List<Map<String, String>> filters = all.entrySet().stream()
                .map(term -> Map.of("Type", "TERM_MATCH", "Field", term.getKey(), "Value", term.getValue()))
                .toList();
        return aws.to("pricing", Region.US_EAST_1)
                .json("AWSPriceListService.GetProducts", Map.of("ServiceCode", service, "Filters", filters))
                .path("PriceList")
                .valueStream()
                .flatMap(product -> Json.parse(product.asText()).at("/terms/OnDemand").findValues("USD").stream())
                .map(JsonNode::asDouble)
                .filter(price -> price > 0)
                .findFirst();
    }

    /** Each price counts for as long as it held. Where the cluster's zone is not known, each zone counts alike. */
    private Optional<Double> spot(String type, Optional<String> zone) {
        Map<String, String> request =
                new TreeMap<>(Map.of("InstanceType.1", type, "ProductDescription.1", "Linux/UNIX"));
        request.putAll(Map.of("StartTime", from.toString(), "EndTime", to.toString()));
        zone.ifPresent(name -> request.put("AvailabilityZone", name));
        Map<String, NavigableMap<Instant, Double>> changes = new TreeMap<>();
        do {
            String page = aws.to("ec2", aws.region()).form("DescribeSpotPriceHistory", "2016-11-15", request);
            for (String item :
                    ITEM.matcher(page).results().map(MatchResult::group).toList()) {
                String where = field(item, "availabilityZone").orElse("");
                Instant time = field(item, "timestamp").flatMap(Scalars::time).orElse(from);
                field(item, "spotPrice")
                        .ifPresent(price -> changes.computeIfAbsent(where, unused -> new TreeMap<>())
                                .put(time, Double.valueOf(price)));
            }
            request.compute("NextToken", (key, last) -> field(page, "nextToken").orElse(null));
        } while (request.containsKey("NextToken"));
        return changes.values().stream().mapToDouble(this::meanOverTime).average().stream()
                .boxed()
                .findFirst();
    }

    private double meanOverTime(NavigableMap<Instant, Double> changes) {
        return Stream.iterate(from, to::isAfter, time -> time.plusSeconds(300))
                .mapToDouble(time -> requireNonNullElse(changes.floorEntry(time), changes.firstEntry())
                        .getValue())
                .average()
                .orElseThrow();
    }

    private static Optional<String> field(String xml, String name) {
        Matcher found = Pattern.compile("<" + name + ">([^<]+)<").matcher(xml);
        return found.find() ? Optional.of(found.group(1)) : Optional.empty();
    }
}
