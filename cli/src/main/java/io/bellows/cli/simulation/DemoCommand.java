package io.bellows.cli.simulation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.cli.console.Subcommand;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.model.SparkApp;
import io.bellows.model.SteppedClock;
import io.bellows.sandbox.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Watch one policy scale both clouds: the real handlers and SDKs, against the sandbox.",
        footer = "  bellows demo")
public final class DemoCommand extends Subcommand {
    static final String POLICY = """
            version: 1
            min: 0
            max: 8
            gracefulDecommissionTimeout: 2h
            rules:
              - {name: busy, when: {metric: YARNMemoryAvailablePercentage, below: 15, for: 5m}, add: 4, cooldown: 5m}
              - {name: idle, when: {metric: YARNMemoryAvailablePercentage, above: 75, for: 5m}, remove: 4, cooldown: 5m}
            """;

    private static final String SPARK_POLICY = "{max: 8, demand: balanced, readSpark: true}";

    private record Chapter(String key, String title, Cloud cloud, String policy, Consumer<Story> plot) {}

    private static final List<Chapter> CHAPTERS = List.of(
            new Chapter("emr", "Amazon EMR, through the Lambda handler", Cloud.EMR, POLICY, DemoCommand::emr),
            new Chapter(
                    "dataproc",
                    "Google Dataproc, through the Pub/Sub function",
                    Cloud.DATAPROC,
                    POLICY,
                    DemoCommand::dataproc),
            new Chapter(
                    "spark",
                    "A Spark job on EMR keeps its shuffle data, under the policy " + SPARK_POLICY,
                    Cloud.EMR,
                    SPARK_POLICY,
                    DemoCommand::spark));

    @Override
    protected int run(Console console) throws IOException {
        if (!json) {
            console.print(
                    "The clusters here are simulated, on a fast clock. No cloud account is used.\nThe first two share this policy:\n\n"
                            + POLICY.indent(2).stripTrailing());
        }
        ObjectNode result = Json.object().put("simulated", true);
        for (Chapter chapter : CHAPTERS) {
            SteppedClock clock = new SteppedClock(Story.START);
            try (Sandbox sandbox = new Sandbox(clock, 0)) {
                Story story = new Story(console, sandbox, clock, chapter.cloud(), chapter.policy());
                chapter.plot().accept(story);
                result.putObject(chapter.key())
                        .putPOJO("timeline", story.timeline)
                        .put("tasksKilled", story.model.tasksKilled())
                        .put("redone", story.model.workRedone());
                if (!json) {
                    console.print(story.told(chapter.title()));
                }
            }
        }
        if (json) {
            console.printJson(result);
        }
        return 0;
    }

    private static void emr(Story story) {
        String alarm = """
                {"source": "aws.cloudwatch", "alarmData": {"alarmName": "low-memory", "state": {"value": "ALARM"},
                 "configuration": {"metrics": [
                   {"metricStat": {"metric": {"dimensions": {"JobFlowId": "j-DEMO"}}}}]}}}""";
        story.at("08:58").load("a job of 44 tasks arrives", 44, 18);
        story.at("09:02").send("alarm", alarm);
        story.at("09:09").send("duplicate", alarm);
        story.at("09:12").load("a small job of long tasks arrives", 4, 30);
        story.at("09:50");
    }

    private static void dataproc(Story story) {
        String alert = """
                {"incident": {"state": "open", "resource": {"type": "cloud_dataproc_cluster",
                 "labels": {"project_id": "sandbox", "region": "local", "cluster_name": "demo"}}}}""";
        story.at("08:58").load("a job of 36 tasks arrives", 36, 12);
        story.at("09:03").send("alert", alert);
        story.at("09:08").load("a small job of long tasks arrives", 4, 25);
        story.at("09:22").explain();
        story.at("09:45");
    }

    private static void spark(Story story) {
        story.at("08:58")
                .spark(
                        "a query arrives: a wide scan, one slow task, and a join that needs the output of both",
                        List.of(
                                new SparkApp.Stage(List.of(), 160, List.of(240.0), true),
                                new SparkApp.Stage(List.of(), 1, List.of(1200.0), true),
                                new SparkApp.Stage(List.of(0, 1), 64, List.of(30.0), false)));
        story.at("09:17").explain();
        story.at("09:40");
    }
}
