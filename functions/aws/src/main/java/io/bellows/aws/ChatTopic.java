package io.bellows.aws;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.BadInput;
import io.bellows.core.alerts.Announcement;
import io.bellows.core.json.Json;
import io.bellows.policy.Text;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.regions.Region;

/** An SNS topic that gets each announcement as a custom notification, which Amazon Q Developer posts to Slack or Teams. */
record ChatTopic(Aws aws, String arn) implements Announcement.Channel {
    static final String SETTING = "BELLOWS_TOPIC_ARN";

    ChatTopic {
        if (!arn.matches("arn:[\\w-]+:sns:[\\w-]+:\\d+:.+")) {
            throw new BadInput(SETTING + " is " + Text.quote(arn) + "; it must be the ARN of an SNS topic");
        }
    }

    @Override
    public String name() {
        return "topic";
    }

    @Override
    public void send(Announcement news) {
        ObjectNode message = Json.object().put("version", "1.0").put("source", "custom");
        message.putObject("content")
                .put("textType", "client-markdown")
                .put(
                        "title",
                        news.title().substring(0, Math.min(250, news.title().length())))
                .put("description", news.description())
                .putPOJO("nextSteps", List.of("Run `" + news.command() + "`"))
                .putPOJO("keywords", List.of("bellows", news.trouble().code()));
        message.putObject("metadata")
                .put("threadId", news.cluster().name() + "-" + news.trouble().code());
        aws.to("sns", Region.of(arn.split(":", -1)[3]))
                .form("Publish", "2010-03-31", Map.of("TopicArn", arn, "Message", Json.write(message)));
    }
}
