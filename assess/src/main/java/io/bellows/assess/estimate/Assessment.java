package io.bellows.assess.estimate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.assess.billing.PaidLife;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.PolicyWriter;
import io.bellows.simulator.report.Money;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a history cost, beside what it would have cost under a policy.
 *
 * @param days what the figures are spread over to give a month's
 * @param waiting how long the work waits for capacity in the model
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
        Prices prices,
        List<String> notes,
        List<Rerun.Moment> moments) {
    /** Calls, storage, metrics and alarms for a deployment with one cluster, in US dollars. docs/assess.md has the sum. */
    static final double RUNNING_COST_A_MONTH = 8;

    private static final double LEAST_HOURS = 4;
    private static final Duration COARSEST_STEP = Duration.ofMinutes(15);

    /** How far off the task nodes' hours may be. {@code tests/bench assess} checks that the truth lies within. */
    private static final double ERROR = 1.26;

    /** The least and the most that a query waits, weighted by its work. */
    public record Delay(double leastSeconds, double mostSeconds) {
        static final Delay NONE = new Delay(0, 0);

        static Delay of(List<Result> results, boolean fromLogs) {
            double most = results.stream()
                    .mapToDouble(Result::weightedDelaySeconds)
                    .average()
                    .orElseThrow();
            return new Delay(fromLogs ? most : most / RebuiltLoad.WAITS_TOO_LONG_BY, most);
        }

        @Override
        public String toString() {
            return (leastSeconds == mostSeconds
                            ? ""
                            : Money.minutes(leastSeconds).replace(" min", " to "))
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

    /**
     * What the user has said.
     *
     * @param policy takes the place of {@code demand: balanced} within the sizes seen
     * @param logs Spark's event logs of the same time
     */
    public record Choices(int days, Optional<Policy> policy, Shuffle shuffle, Optional<Trace> logs) {}

    /** Throws {@link BadInput} if the history is not good enough to give a figure. */
    public static Assessment of(Usage usage, Choices choices, Prices prices) {
        List<Rerun> lives = usage.lives().stream()
                .filter(life -> !life.readings().isEmpty())
                .map(life -> new Rerun(life, usage.cloud()))
                .toList();
        double hours = lives.stream().mapToDouble(life -> life.paid.hours()).sum();
        if (hours < LEAST_HOURS) {
            throw new BadInput("the history is too short: it covers " + Text.number(hours)
                    + " hours, and an assessment needs " + Text.number(LEAST_HOURS));
        }
        if (lives.stream().anyMatch(life -> life.paid.step.compareTo(COARSEST_STEP) > 0)) {
            throw new BadInput(
                    "the history's points are more than 15 minutes apart, which hides the load; ask for a period of 300 seconds");
        }
        Policy policy = choices.policy()
                .orElseGet(() -> PolicyReader.read(
                                "suggested",
                                "{max: "
                                        + Math.max(
                                                1,
                                                lives.stream()
                                                        .mapToInt(life -> life.paid.mostTaskNodes())
                                                        .max()
                                                        .orElseThrow())
                                        + ", demand: balanced, shuffle: "
                                        + choices.shuffle().code() + "}")
                        .orElseThrow());
        List<Trace> loads =
                lives.stream().map(life -> life.load(choices.logs())).toList();
        List<Result> under = IntStream.range(0, lives.size())
                .mapToObj(index -> lives.get(index).under(policy, loads.get(index)))
                .toList();
        under.stream().map(Result::warning).filter(Objects::nonNull).findFirst().ifPresent(why -> {
            throw new BadInput("the policy cannot scale this cluster in the model: " + why);
        });

        Map<Usage.Kind, Double> core = total(lives.stream().map(life -> life.paid.coreHours));
        Map<Usage.Kind, Double> task = total(lives.stream().map(life -> life.paid.taskHours));
        // Bellows is taken to buy the same mix of machines as was really bought.
        Map<Usage.Kind, Double> mix =
                PaidLife.sum(task) > 0 ? task : Map.of(lives.get(0).paid.life.kind(Role.TASK), 1.0);
        double simulated = IntStream.range(0, lives.size())
                .mapToDouble(index -> lives.get(index).taskHoursOf(under.get(index)))
                .sum();
        DoubleFunction<Bill> withTaskHours = taskHours -> bill(core, mix, taskHours, prices);
        double whole = PaidLife.sum(core) + simulated;
        Instant from = lives.stream()
                .map(life -> life.paid.start())
                .min(Comparator.naturalOrder())
                .orElseThrow();
        Instant to = lives.stream()
                .map(life -> life.paid.end())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        boolean fromLogs = lives.stream()
                .allMatch(life -> choices.logs().flatMap(life::within).isPresent());
        boolean onAndOff = lives.size() > 1 || lives.get(0).paid.life.ended();
        return new Assessment(
                usage.name(),
                onAndOff ? choices.days() : hours / 24,
                from,
                to,
                withTaskHours.apply(PaidLife.sum(task)),
                withTaskHours.apply(simulated),
                withTaskHours.apply(Math.max(0, simulated - whole * (1 - 1 / ERROR))),
                withTaskHours.apply(simulated + whole * (ERROR - 1)),
                new Waiting(delayNow(lives, loads, policy, fromLogs), Delay.of(under, fromLogs)),
                PolicyWriter.write(policy),
                prices,
                notes(usage, lives, choices, hours),
                IntStream.range(0, lives.size())
                        .boxed()
                        .flatMap(index -> lives.get(index).moments(under.get(index)).stream())
                        .toList());
    }

    /** Rebuilt work comes in lumps, and so waits a little even where the history shows that the real work never did. */
    private static Delay delayNow(List<Rerun> lives, List<Trace> loads, Policy policy, boolean fromLogs) {
        return !fromLogs && lives.stream().allMatch(life -> life.paid.neverWaited())
                ? Delay.NONE
                : Delay.of(
                        IntStream.range(0, lives.size())
                                .mapToObj(index -> lives.get(index).asItWas(policy, loads.get(index)))
                                .toList(),
                        fromLogs);
    }

    private static Map<Usage.Kind, Double> total(Stream<Map<Usage.Kind, Double>> parts) {
        return parts.flatMap(part -> part.entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Double::sum));
    }

    private static Bill bill(
            Map<Usage.Kind, Double> core, Map<Usage.Kind, Double> mix, double taskHours, Prices prices) {
        Map<Usage.Kind, Double> hours = new HashMap<>(core);
        mix.forEach((kind, share) -> hours.merge(kind, taskHours * share / PaidLife.sum(mix), Double::sum));
        return new Bill(
                PaidLife.sum(hours),
                prices.of(total(Stream.of(core, mix))).isPresent() ? prices.of(hours) : OptionalDouble.empty());
    }

    private static List<String> notes(Usage usage, List<Rerun> lives, Choices choices, double hours) {
        List<String> notes = new ArrayList<>(usage.notes());
        double missing = lives.stream()
                        .mapToDouble(life -> Duration.between(life.paid.start(), life.paid.end())
                                        .toMinutes()
                                / 60.0)
                        .sum()
                - hours;
        if (missing > 0.25) {
            notes.add("The history has gaps of " + Text.number(missing)
                    + " hours in all. That time is left out on both sides.");
        }
        if (lives.size() > 1) {
            notes.add(lives.size() + " clusters had this name, and are counted together.");
        } else if (hours < 6 * 24) {
            notes.add("The history covers only " + Math.round(hours)
                    + " hours. A full week would show the busy and the quiet days.");
        }
        if (!lives.stream().allMatch(life -> life.paid.life.readings().hasBacklog())) {
            notes.add("The history has no " + Metrics.CONTAINERS_PENDING
                    + ", so work is taken to have arrived when it ran.");
        }
        if (lives.stream()
                .anyMatch(life -> life.paid.life.shape().isEmpty()
                        && life.paid.life.readings().coreNodes().isEmpty())) {
            notes.add("Nothing says how many nodes were core nodes, which Bellows keeps. It assumes "
                    + lives.get(0).paid.coreNodes + ", and that the others were Spot task nodes.");
        }
        choices.logs()
                .ifPresent(
                        logs -> notes.add(
                                lives.stream()
                                                .anyMatch(life ->
                                                        life.within(logs).isPresent())
                                        ? "The work comes from the event logs. Anything else that ran on the cluster is left out."
                                        : "The trace was not used, because its Spark applications explain less than half of the work in this history."));
        return notes;
    }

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

    public boolean savesLittle() {
        return saving(bellows) < 0.1 * aMonth(actual.amount());
    }

    /** The conclusion, with any bad news first. */
    public String headline() {
        double paid = aMonth(actual.amount());
        double share = saving(bellows) / paid;
        String range = saving(high) >= 0
                ? "between " + amount(saving(high)) + " and " + amount(saving(low))
                : saving(low) > 0
                        ? "from " + amount(-saving(high)) + " more to " + amount(saving(low)) + " less"
                        : "between " + amount(-saving(low)) + " and " + amount(-saving(high)) + " more";
        return (waiting.muchLonger() ? "Work would wait much longer under this policy. " : "")
                + (share < 0
                        ? "Bellows would cost more here. "
                        : savesLittle() ? "Bellows would save little here. " : "")
                + "You paid " + (actual.cost().isPresent() ? "" : "for ") + "about " + amount(paid) + " a month for "
                + name + ". With Bellows that would be about " + amount(paid - saving(bellows))
                + ", which is " + amount(Math.abs(saving(bellows))) + " (" + Math.round(100 * Math.abs(share)) + "%) "
                + (share < 0 ? "more" : "less") + ", with a range " + (range.startsWith("from") ? "" : "of ")
                + range.replace("between ", "").replace(" and ", " to ")
                + ". A query would wait " + waiting.then() + " for capacity, against "
                + (waiting.now().equals(Delay.NONE) ? "no wait" : waiting.now()) + " now.";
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
        return json.put("summary", headline())
                .put("policy", policy)
                .putPOJO("prices", prices.sources())
                .putPOJO("notes", notes);
    }
}
