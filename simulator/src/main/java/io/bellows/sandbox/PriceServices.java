package io.bellows.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The clouds' price lists, with made-up prices for the machines that the sandbox has. */
final class PriceServices {
    private static final Pattern M5 = Pattern.compile("m5\\.(\\d+)xlarge");

    private PriceServices() {}

    static Answer serve(Call call) {
        return switch (call.action()) {
            case "pricing:GetProducts" -> Answer.json(products(call.json()));
            case "ec2:DescribeSpotPriceHistory" -> Answer.xml(spotPrices(call));
            case "compute.machineTypes.list" ->
                Answer.json(Json.parse(
                        call.parameter("filter").contains("n2-standard-8")
                                ? "{\"items\": {\"zones/local-a\": {\"machineTypes\": [{\"guestCpus\": 8, \"memoryMb\": 32768}]}}}"
                                : "{}"));
            default ->
                Answer.json(Json.object()
                        .putPOJO(
                                "skus",
                                List.of(
                                        sku("N2 Instance Core", 0.032),
                                        sku("N2 Instance Ram", 0.004),
                                        sku("Spot Preemptible N2 Instance Core", 0.012),
                                        sku("Spot Preemptible N2 Instance Ram", 0.002))));
        };
    }

    /** The first page has a brief spike at the end of the period, so that a mean which is not weighted by time is found out. */
    private static String spotPrices(Call call) {
        boolean first = call.parameter("NextToken").isEmpty();
        return priced(call.parameter("InstanceType.1"), first ? 8 : 0.08)
                .map(price -> "<item><spotPrice>" + price + "</spotPrice><timestamp>"
                        + call.parameter(first ? "EndTime" : "StartTime") + "</timestamp></item>")
                .collect(Collectors.joining(
                        "",
                        "<spotPriceHistorySet>",
                        "</spotPriceHistorySet><nextToken>" + (first ? "more" : "") + "</nextToken>"));
    }

    private static Stream<Double> priced(String type, double anXlarge) {
        return M5.matcher(type).results().map(size -> anXlarge * Integer.parseInt(size.group(1)));
    }

    /** Each product is a JSON document inside a string. */
    private static JsonNode products(JsonNode request) {
        double anXlarge = request.path("ServiceCode").asText().equals("AmazonEC2") ? 0.2 : 0.05;
        return Json.object()
                .putPOJO(
                        "PriceList",
                        priced(request.path("Filters").toString(), anXlarge)
                                .map(price -> {
                                    ObjectNode product = Json.object();
                                    product.withObject("/terms/OnDemand/term/priceDimensions/rate/pricePerUnit")
                                            .put("USD", price.toString());
                                    return product.toString();
                                })
                                .toList());
    }

    private static ObjectNode sku(String what, double price) {
        ObjectNode sku = Json.object()
                .put("description", what + " running in the sandbox")
                .putPOJO("serviceRegions", List.of("local"));
        sku.withObject("/pricingInfo/0/pricingExpression/tieredRates/0/unitPrice")
                .put("units", "0")
                .put("nanos", Math.round(price * 1e9));
        return sku;
    }
}
