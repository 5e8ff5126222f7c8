package io.bellows.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import io.bellows.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.zip.GZIPInputStream;
import org.apache.hc.core5.net.WWWFormCodec;

/** Tells the services' requests apart, and puts a refusal in each service's own format. */
final class Wire {
    /** By the start of a request's target. Any other service is named as it stands there, in small letters. */
    private static final Map<String, String> AWS_SERVICES =
            Map.of("DynamoDB_20120810", "dynamodb", "AmazonSQS", "sqs", "AWSPriceListService", "pricing");

    private Wire() {}

    static Call decode(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getRequestHeaders();
        String method = requireNonNullElse(headers.getFirst("X-HTTP-Method-Override"), exchange.getRequestMethod());
        String path = exchange.getRequestURI().getPath();
        InputStream stream = "gzip".equals(headers.getFirst("Content-Encoding"))
                ? new GZIPInputStream(exchange.getRequestBody())
                : exchange.getRequestBody();
        byte[] body = stream.readAllBytes();
        boolean form = path.equals("/")
                && String.valueOf(headers.getFirst("Content-Type")).contains("form-urlencoded");
        Map<String, String> query = new TreeMap<>();
        String encoded =
                form ? new String(body, UTF_8) : exchange.getRequestURI().getRawQuery();
        WWWFormCodec.parse(requireNonNullElse(encoded, ""), UTF_8)
                .forEach(pair -> query.put(pair.getName(), requireNonNullElse(pair.getValue(), "")));
        String action = form
                ? (query.containsKey("TopicArn") ? "sns:" : "ec2:") + query.get("Action")
                : action(method, path, requireNonNullElse(headers.getFirst("X-Amz-Target"), ""));
        return new Call(action, method, path, query, headers, body);
    }

    private static String action(String method, String path, String target) {
        Matcher dataproc = DataprocService.PATH.matcher(path);
        if (!target.isEmpty()) {
            String service = target.replaceFirst("\\..*", "");
            return AWS_SERVICES.getOrDefault(service, service.toLowerCase(Locale.ROOT)) + ":"
                    + target.replaceFirst(".*\\.", "").replace("Batch", "");
        }
        if (dataproc.matches()) {
            return DataprocService.permission(method, dataproc);
        }
        if (StorageServices.CLOUD_STORAGE.matcher(path).matches()) {
            return method.equals("GET") ? "storage.objects.get" : "storage.objects.create";
        }
        if (path.matches(".*/operation/(Get|Put)MetricData")) {
            return "cloudwatch:" + path.replaceFirst(".*/", "");
        }
        if (path.startsWith("/gateway/")) {
            return "dataproc.clusters.use";
        }
        if (path.matches("/v1/services/.*/skus|/compute/.*/machineTypes")) {
            return path.endsWith("/skus") ? "cloudbilling.skus.list" : "compute.machineTypes.list";
        }
        if (path.startsWith("/webhook")) {
            return "webhook";
        }
        if (path.endsWith("/timeSeries")) {
            return "monitoring.timeSeries.list";
        }
        return YarnService.PATH.matcher(path).matches()
                        || SparkService.PATH.matcher(path).matches()
                ? "yarn"
                : "s3:GetObject";
    }

    static Answer error(String action, Refusal refusal) throws IOException {
        ObjectNode aws = Json.object().put("__type", refusal.code).put("message", refusal.getMessage());
        if (action.startsWith("cloudwatch:")) {
            return CloudWatchService.answer(
                    refusal.status,
                    Map.of("x-amzn-query-error", refusal.code + ";Sender"),
                    CloudWatchService.CBOR.writeValueAsBytes(aws));
        }
        if (action.startsWith("s3:")) {
            return new Answer(
                    refusal.status, Map.of(), ("<Error><Code>" + refusal.code + "</Code></Error>").getBytes(UTF_8));
        }
        ObjectNode google = Json.object();
        google.putObject("error")
                .put("code", refusal.status)
                .put("message", refusal.getMessage())
                .put("status", refusal.code);
        return Answer.json(refusal.status, action.contains(":") ? aws : google);
    }
}
