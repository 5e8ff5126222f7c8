package io.bellows.assess.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.assess.usage.Usage;
import io.bellows.aws.Aws;
import io.bellows.core.json.Json;
import io.bellows.policy.Market;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import software.amazon.awssdk.regions.Region;

/** List prices from AWS's Price List API, and Spot prices from EC2's history of them. */
record AwsPrices(Aws aws, Instant from, Instant to) {
    private static final Pattern SPOT_PRICE = Pattern.compile("<spotPrice>([\\d.]+)</spotPrice>");

    Optional<CloudHistory.Price> of(Usage.Kind kind) {
        Optional<Double> machine = kind.market() == Market.SPOT
                ? spot(kind.type())
                : listed(
                        "AmazonEC2",
                        kind.type(),
                        Map.of(
                                "operatingSystem",
                                "Linux",
                                "tenancy",
                                "Shared",
                                "preInstalledSw",
                                "NA",
                                "capacitystatus",
                                "Used"));
        return machine.flatMap(ec2 -> listed(
                        "ElasticMapReduce",
                        kind.type(),
                        Map.of("productFamily", "Elastic Map Reduce Instance", "softwareType", "EMR"))
                .map(fee -> new CloudHistory.Price(
                        ec2 + fee,
                        String.format(
                                Locale.ROOT,
                                "$%.4f from %s, and EMR's fee of $%.4f from the Price List API, for %s",
                                ec2,
                                kind.market() == Market.SPOT
                                        ? "the mean of the period's Spot prices over all zones"
                                        : "the Price List API",
                                fee,
                                aws.region()))));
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

    /** The first page is a thousand changes of price, which is more than two weeks have. */
    private Optional<Double> spot(String type) {
        String history = aws.to("ec2", aws.region())
                .form(
                        "DescribeSpotPriceHistory",
                        "2016-11-15",
                        Map.of(
                                "InstanceType.1",
                                type,
                                "ProductDescription.1",
                                "Linux/UNIX",
                                "StartTime",
                                from.toString(),
                                "EndTime",
                                to.toString()));
        return SPOT_PRICE
                .matcher(history)
                .results()
                .mapToDouble(price -> Double.parseDouble(price.group(1)))
                .average()
                .stream()
                .boxed()
                .findFirst();
    }
}
