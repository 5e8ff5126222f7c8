package io.bellows.policy;

/**
 * What a rule does to the size: a signed count, a signed percentage, or an exact size.
 *
 * @param hundredths what a percentage has after its decimal point: 12.5% is an amount of 12 and 50 hundredths
 */
public record Adjustment(Kind kind, int amount, int hundredths) {
    /** How the amount is meant. */
    public enum Kind {
        COUNT,
        PERCENT,
        EXACT
    }

    public int applyTo(int size) {
        long result = switch (kind) {
            case COUNT -> (long) size + amount;
            // Rounded toward zero, but at least one unit, so that an empty pool can grow.
            case PERCENT ->
                size + Integer.signum(amount) * Math.max(1, size * (100L * Math.abs(amount) + hundredths) / 10_000);
            case EXACT -> amount;
        };
        return (int) Math.max(0, Math.min(Integer.MAX_VALUE, result));
    }
}
