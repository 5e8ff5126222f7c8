package io.bellows.cli.clusters;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Decisions;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.BadInput;
import io.bellows.core.ClusterRef;
import io.bellows.core.events.Reply;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "invoke",
        description = "Run one event through the real handler. With BELLOWS_MODE=live it may resize.",
        footer = {"  bellows invoke events/aws/alarm-direct.json", "  bellows invoke events/gcp/tick.json --log"})
public final class InvokeCommand extends Subcommand {
    @Parameters(
            paramLabel = "EVENT_FILE",
            description = "A Lambda payload, a Pub/Sub message or a CloudEvent; - for standard input.")
    private String file = "";

    @Option(names = "--log", description = "Also print the function's log records, on standard error.")
    private boolean log;

    @Override
    protected int run(Console console) throws IOException {
        String event = console.read(file, 6, "an event");
        List<ObjectNode> records = new ArrayList<>();
        JsonNode answer = console.platform(cloudOf(event), Collections.synchronizedList(records)::add)
                .handle(event);
        // An envelope with junk inside is a real event, which the function logs and acknowledges.
        if (answer.has("malformed")
                && Stream.of("Records", "specversion", "message").noneMatch(Json.parse(event)::has)) {
            throw new BadInput(file + ": " + answer.path("error").asText());
        }
        for (ObjectNode record : records) {
            if (log) {
                console.warn(Json.write(record));
            }
            if (!json) {
                console.print(
                        record.has("action")
                                ? Decisions.pass(record)
                                : record.path("message").asText());
            }
        }
        if (json) {
            console.printJson(answer);
        }
        if (answer.has(Reply.REFUSED)) {
            console.warn("bellows: the request can never take effect: "
                    + answer.path("error").asText());
            return Console.FAILURE;
        }
        return records.stream().anyMatch(record -> record.has("cause")) ? Console.FAILURE : 0;
    }

    private Cloud cloudOf(String text) {
        try {
            JsonNode event = Json.parse(text);
            boolean google =
                    Stream.of("specversion", "message", "incident", "tick").anyMatch(event::has)
                            || ClusterRef.tryParse(event.path("cluster").asText())
                                    .filter(ref -> ref.cloud() == Cloud.DATAPROC)
                                    .isPresent();
            return google ? Cloud.DATAPROC : Cloud.EMR;
        } catch (BadInput malformed) {
            throw new BadInput(file + ": " + malformed.getMessage());
        }
    }
}
