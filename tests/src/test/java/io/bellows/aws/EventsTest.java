package io.bellows.aws;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.testing.Rig;
import io.bellows.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventsTest {
    @AutoClose
    final Rig rig = new Rig(Cloud.EMR);

    static List<Path> ours() throws IOException {
        return Samples.files(Path.of("events/aws"), ".*\\.json");
    }

    @ParameterizedTest
    @MethodSource("ours")
    void everyShippedEventLeadsToOneLoggedDecision(Path event) throws IOException {
        rig.cluster("j-SANDBOXGROUPS", 2, 99);
        rig.handler().handle(Files.readString(event));
        assertThat(rig.log)
                .filteredOn(record -> record.has("action"))
                .extracting(record -> record.path("action").asText())
                .containsExactly("scale-out");
        assertThat(rig.resizes()).hasSize(event.endsWith("manual.json") ? 0 : 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
  {'detail-type': 'Scheduled Event', 'source': 'aws.events', 'detail': {}} | heartbeat
  {'detail-type': 'EMR Step Status Change', 'source': 'aws.emr', 'detail': {'clusterId': 'j-A'}} | ignored-event
  {'detail-type': 'EMR Cluster State Change', 'source': 'aws.emr', 'detail': {'clusterId': 'j-A', 'state': 'TERMINATED'}} | decision
  {'detail-type': 'EC2 Instance State-change Notification', 'source': 'aws.ec2'} | ignored-event
  {'alarmData': {'alarmName': 'cpu', 'configuration': {'metrics': [{'dimensions': {'InstanceId': 'i-1'}}]}}} | ignored-event
  {'alarmData': {'alarmName': 'both', 'configuration': {'alarmRule': 'ALARM(a) AND ALARM(b)'}}} | ``
  {'Records': [{'eventSource': 'aws:sqs', 'messageId': '1', 'body': 'some text'}]} | malformed-event
  """)
    void anEventAboutSomethingElseIsUnderstoodOrCleanlyIgnored(String event, String logged) {
        rig.handler().handle(event.replace('\'', '"'));
        assertThat(rig.log.stream().map(record -> record.path("type").asText()).collect(joining()))
                .isEqualTo(logged);
    }

    @Test
    void onlyTheMessageThatMetAPassingFaultIsReturnedToTheQueue() {
        rig.cluster("j-A", 2, 99);
        rig.sandbox.fail("elasticmapreduce:ListInstanceGroups", 500, "InternalServerError");
        ObjectNode batch = Json.object();
        Map.of("broken", "{", "gone", rig.alarmFor("j-B"), "failing", rig.alarmFor("j-A"))
                .forEach((id, body) -> batch.withArrayProperty("Records")
                        .addObject()
                        .put("eventSource", "aws:sqs")
                        .put("messageId", id)
                        .put("body", body));
        assertThat(rig.handler().handle(batch.toString()).toString())
                .isEqualTo("{\"batchItemFailures\":[{\"itemIdentifier\":\"failing\"}]}");
    }

    @Test
    void aDryRunTakesAPolicyAndWhatIfMetricsAndWritesNothing() {
        rig.cluster("j-A", 2, 0);
        JsonNode answer = rig.handler().handle("""
                {"cluster": "emr:j-A", "metrics": {"Queue": 9}, "policy": {"max": 9, "rules": [{"when": {"metric": "Queue", "above": 1, "for": "30m"}, "add": 5}]}}""");
        assertThat(answer.at("/targets/ig-TASK").asInt()).isEqualTo(7);
        assertThat(rig.calls(".*(PutItem|Modify.*)")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{\"cluster\": 7}",
                "{\"cluster\": \"emr:j-A\", \"dryrun\": false}",
                "{\"cluster\": \"emr:j-A\", \"dryRun\": \"false\"}",
                "{\"cluster\": \"emr:j-A\", \"dryRun\": false, \"metrics\": {\"IsIdle\": 1}}",
                "{\"cluster\": \"dataproc:p/r/n\"}"
            })
    void aMalformedEventIsLoggedAndAcknowledgedBeforeAnyCall(String event) {
        assertThat(rig.handler().handle(event).has("error")).isTrue();
        assertThat(rig.log).extracting(record -> record.path("type").asText()).containsExactly("malformed-event");
        assertThat(rig.calls(".*")).isEmpty();
    }
}
