package io.bellows.policy;

import com.cronutils.model.Cron;
import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.parser.CronParser;
import java.util.Locale;
import java.util.Map;

/** Reads cron expressions as people write them. */
final class Crons {
    private static final Map<String, String> NICKNAMES = Map.ofEntries(
            Map.entry("@HOURLY", "0 * * * *"),
            Map.entry("@DAILY", "0 0 * * *"),
            Map.entry("@MIDNIGHT", "0 0 * * *"),
            Map.entry("@WEEKLY", "0 0 * * 0"),
            Map.entry("@MONTHLY", "0 0 1 * *"),
            Map.entry("@YEARLY", "0 0 1 1 *"),
            Map.entry("@ANNUALLY", "0 0 1 1 *"));

    private Crons() {}

    static Cron parse(String written) {
        String text = written.strip().toUpperCase(Locale.ROOT).replaceFirst("^CRON\\((.*)\\)$", "$1");
        // EventBridge's six fields are Quartz's without the seconds. It demands a '?' for one kind of day.
        if (text.split("\\s+", -1).length == 6) {
            return parse(CronType.QUARTZ, "0 " + text);
        }
        // The library reads SUN as 7, which cannot begin a range.
        return parse(
                CronType.UNIX,
                NICKNAMES.getOrDefault(text, text).replace("SUN-", "0-").replace('?', '*'));
    }

    private static Cron parse(CronType dialect, String text) {
        return new CronParser(CronDefinitionBuilder.instanceDefinitionFor(dialect))
                .parse(text)
                .validate();
    }
}
