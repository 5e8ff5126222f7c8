package io.bellows.assess.estimate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.assess.usage.Prices;
import io.bellows.core.json.Json;
import io.bellows.simulator.report.Money;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/**
 * What a history cost, beside what it would have cost under a policy.
 *
 * @param days what the figures are spread over to give a month's
 * @param waiting how long the work waits for capacity in the model
 * @param others what other policies, or more sight, would make of the same work
 */
public record Assessment(
        String name,
        double days,
        Instant from,
        Instant to,
        Bill actual,
        Bill bellows,
        Bill low,
        Bill high,
        Waiting waiting,
        String policy,
        List<Other> others,
        Prices prices,
        List<String> notes,
        List<Rerun.Moment> moments) {
    /** Calls, storage, metrics and alarms for a deployment with one cluster, in US dollars. docs/assess.md has the sum. */
    static final double RUNNING_COST_A_MONTH = 8;

    /** The least and the most that a query waits, weighted by its work. */
    public record Delay(double leastSeconds, double mostSeconds) {
        static final Delay NONE = new Delay(0, 0);

        @Override
        public String toString() {
            String least = Money.minutes(leastSeconds);
            return equals(NONE)
                    ? "no wait"
                    : (least.equals(Money.minutes(mostSeconds)) ? "" : least.replace(" min", " to "))
                            + Money.minutes(mostSeconds);
        }
    }

    /** The delay at the real sizes, and under the policy. */
    public record Waiting(Delay now, Delay then) {
        /** By more than a few nodes' boots, even at the best. */
        public boolean muchLonger() {
            return then.leastSeconds() > 2 * now.mostSeconds() + 15 * 60;
        }
    }

    /** Core and task nodes over the whole period. The cost is absent where a price is. */
    public record Bill(double nodeHours, OptionalDouble cost) {
        /** What savings are measured in. */
        public double amount() {
            return cost.orElse(nodeHours);
        }
    }

    /** One more row of the comparison. */
    public record Other(String name, Bill bill, Delay delay) {}

    public double aMonth(double amount) {
        return amount * 365 / 12 / days;
    }

    /** Bellows' own cost is known in US dollars only. */
    double runningCost() {
        return actual.cost().isPresent() && prices.currency().equals("USD") ? RUNNING_COST_A_MONTH / aMonth(1) : 0;
    }

    /** A month's saving against this estimate: in money after Bellows' own cost, or in node-hours where there is no price. */
    public double saving(Bill estimate) {
        return aMonth(actual.amount() - estimate.amount() - runningCost());
    }

    public String amount(double value) {
        return actual.cost().isPresent()
                ? Money.of(value, prices.currency())
                : String.format(Locale.ROOT, "%,.0f node-hours", value);
    }

    /** A month of what was really paid, in words. */
    public String paid() {
        return amount(aMonth(actual.amount()));
    }

    /** A month under an estimate, with Bellows' own cost. */
    public String would(Bill estimate) {
        return amount(aMonth(actual.amount()) - saving(estimate));
    }

    public String saved(Bill estimate) {
        return amount(saving(estimate));
    }

    public boolean savesLittle() {
        return saving(bellows) < 0.1 * aMonth(actual.amount());
    }

    /** The conclusion, with any bad news first. */
    public String headline() {
        double paid = aMonth(actual.amount());
        double share = saving(bellows) / paid;
        String range = saving(high) >= 0
                ? "between " + amount(saving(high)) + " and " + amount(saving(low)) + " less"
                : saving(low) > 0
                        ? "between " + amount(-saving(high)) + " more and " + amount(saving(low)) + " less"
                        : "between " + amount(-saving(low)) + " and " + amount(-saving(high)) + " more";
        return (waiting.muchLonger() ? "Work would wait much longer under this policy. " : "")
                + (share < 0
                        ? "Bellows would cost more here. "
                        : savesLittle() ? "Bellows would save little here. " : "")
                + "With Bellows, " + name + " would cost about " + amount(Math.abs(saving(bellows))) + " ("
                + Math.round(100 * Math.abs(share)) + "%) " + (share < 0 ? "more" : "less")
                + " a month, and a query would wait " + waiting.then() + " for capacity, against " + waiting.now()
                + " now. You paid " + (actual.cost().isPresent() ? "" : "for ") + "about " + amount(paid)
                + " a month, and the change lies " + range + ".";
    }

    public ObjectNode json() {
        ObjectNode json = Json.object()
                .put("cluster", name)
                .put("days", Math.round(days * 100) / 100.0)
                .put("from", from.toString())
                .put("to", to.toString())
                .put("currency", prices.currency());
        ObjectNode paid = json.putObject("actual")
                .put("nodeHours", actual.nodeHours())
                .put("delaySecondsLow", waiting.now().leastSeconds())
                .put("delaySecondsHigh", waiting.now().mostSeconds());
        ObjectNode ours = json.putObject("bellows")
                .put("simulated", true)
                .put("nodeHours", bellows.nodeHours())
                .put("nodeHoursLow", low.nodeHours())
                .put("nodeHoursHigh", high.nodeHours())
                .put("delaySecondsLow", waiting.then().leastSeconds())
                .put("delaySecondsHigh", waiting.then().mostSeconds());
        actual.cost().ifPresent(cost -> {
            paid.put("cost", cost);
            ours.put("cost", bellows.amount())
                    .put("costLow", low.amount())
                    .put("costHigh", high.amount())
                    .put("runningCost", runningCost());
            json.put("savingAMonth", saving(bellows));
        });
        others.forEach(other -> {
            ObjectNode row = json.withArrayProperty("others")
                    .addObject()
                    .put("name", other.name())
                    .put("nodeHours", other.bill().nodeHours())
                    .put("delaySecondsLow", other.delay().leastSeconds())
                    .put("delaySecondsHigh", other.delay().mostSeconds());
            other.bill().cost().ifPresent(cost -> row.put("cost", cost));
        });
        return json.put("summary", headline())
                .put("policy", policy)
                .putPOJO("prices", prices.sources())
                .putPOJO("notes", notes);
    }
}
