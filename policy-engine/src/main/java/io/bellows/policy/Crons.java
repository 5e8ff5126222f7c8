package io.bellows.policy;

import com.cronutils.model.Cron;
import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.parser.CronParser;
import java.util.Locale;

/** Reads cron expressions as people write them. */
final class Crons {
    private Crons() {}

    static Cron parse(String written) {
        String text = written.strip().toUpperCase(Locale.ROOT).replaceFirst("^CRON\\((.*)\\)$", "$1");
        // EventBridge's six fields are Quartz's without the seconds. It demands a '?' for one kind of day.
        if (text.split("\\s+", -1).length == 6) {
            return parse(CronType.QUARTZ, "0 " + text);
        }
        // The library reads SUN as 7, which cannot begin a range.
        return parse(CronType.UNIX, spelledOut(text).replace("SUN-", "0-").replace('?', '*'));
    }

    private static String spelledOut(String text) {
        return switch (text) {
            case "@HOURLY" -> "0 * * * *";
            case "@DAILY", "@MIDNIGHT" -> "0 0 * * *";
            case "@WEEKLY" -> "0 0 * * 0";
            case "@MONTHLY" -> "0 0 1 * *";
            case "@YEARLY", "@ANNUALLY" -> "0 0 1 1 *";
            default -> text;
        };
    }

    private static Cron parse(CronType dialect, String text) {
        return new CronParser(CronDefinitionBuilder.instanceDefinitionFor(dialect))
                .parse(text)
                .validate();
    }
}
