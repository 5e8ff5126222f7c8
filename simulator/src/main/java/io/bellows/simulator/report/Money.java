package io.bellows.simulator.report;

import java.text.NumberFormat;
import java.util.Currency;
import java.util.Locale;

/** Money and waiting, as a report gives them. */
public final class Money {
    private Money() {}

    public static String of(double amount, String currency) {
        NumberFormat format = NumberFormat.getCurrencyInstance(Locale.US);
        format.setCurrency(Currency.getInstance(currency));
        format.setMaximumFractionDigits(Math.abs(amount) < 10 && amount != 0 ? 2 : 0);
        return format.format(amount);
    }

    public static String minutes(double seconds) {
        return String.format(Locale.ROOT, "%,.1f min", seconds / 60);
    }
}
