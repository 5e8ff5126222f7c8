package io.bellows.core.alerts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.ClusterRef;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.engine.Trouble;
import io.bellows.policy.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * The news that a condition has lasted, or has ended.
 *
 * @param account the AWS account or the Google project
 * @param lever the flags that lift the limit behind which work waits, if there are any
 */
public record Announcement(
        ClusterRef cluster,
        String name,
        String account,
        String region,
        Trouble trouble,
        boolean ended,
        Duration length,
        String numbers,
        String lever) {
    private static final int LONGEST_TEXT = 1500;

    /** The message went out whole, and no answer came in time. It has probably arrived. */
    public static final class Unconfirmed extends IOException {
        Unconfirmed() {
            super("it did not confirm the message in time");
        }
    }

    /** Somewhere that people hear of it. */
    public interface Channel {
        String name();

        /** The exception's message is logged, so it must not hold a secret. */
        void send(Announcement news) throws IOException;
    }

    /** For example "Bellows: `etl` (emr:j-1) is blind". */
    public String title() {
        String subject = name.isEmpty() || name.equals(cluster.name())
                ? cluster.toString()
                : literal(name, 80) + " (" + cluster + ")";
        return (ended ? "Recovered: " : "Bellows: ")
                + subject
                + (ended ? " no longer has the condition " : " has the condition ")
                + trouble.code();
    }

    public String description() {
        String where = (cluster.cloud() == Cloud.EMR ? "Account " : "Project ") + account + ", region " + region + ". ";
        String lasted = Text.duration(length.truncatedTo(ChronoUnit.MINUTES));
        return where
                + (ended
                        ? "It lasted " + lasted + ". "
                        : (length.toMinutes() == 0 ? "Now " : "For " + lasted + " now, ") + trouble.meaning + ". ")
                + literal(numbers, LONGEST_TEXT);
    }

    public String command() {
        String where = cluster + (cluster.cloud() == Cloud.EMR ? " --region " + region : "");
        if (ended) {
            return "bellows history " + where;
        }
        return switch (trouble) {
            case BLIND, FAILING, SICK_NODES, DEGRADED -> "bellows doctor " + where;
            case STUCK, AT_MAXIMUM -> "bellows status " + where;
            case FALLBACK, CONTESTED -> "bellows history " + where;
            case STARVED ->
                lever.isEmpty() ? "bellows status " + where : "bellows warm " + where + " " + lever + " --for 3h";
        };
    }

    /** Text from a cloud or a user, in a form in which no chat client finds a mention, a link or any markup. */
    private static String literal(String text, int longest) {
        String line = Text.oneLine(text.length() > longest ? text.substring(0, longest) + "…" : text);
        return "`"
                + line.replace('`', '\'')
                        .replace("&", "&amp;")
                        .replace('<', '‹')
                        .replace('>', '›')
                        .replace('@', '＠') + "`";
    }

    /** Slack and Google Chat show {@code text}. The other fields are for programs. */
    public ObjectNode json() {
        return Json.object()
                .put("text", title() + "\n" + description() + "\nNext: `" + command() + "`")
                .put("ref", cluster.toString())
                .put("account", account)
                .put("region", region)
                .put("condition", trouble.code())
                .put("state", ended ? "ended" : "began")
                .put("command", command());
    }
}
