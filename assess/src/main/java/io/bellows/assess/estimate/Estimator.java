package io.bellows.assess.estimate;

import static java.util.stream.Collectors.joining;

import io.bellows.assess.billing.PaidLife;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.engine.Cloud;
import io.bellows.policy.Metrics;
import io.bellows.policy.Policy;
import io.bellows.policy.Role;
import io.bellows.policy.Shuffle;
import io.bellows.policy.Source;
import io.bellows.policy.Text;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.PolicyWriter;
import io.bellows.simulator.run.Result;
import io.bellows.simulator.traces.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a history's work again under a policy, once for what is likely and once for each end of what is not known. */
public final class Estimator {
    private static final double LEAST_HOURS = 4;
    private static final Duration COARSEST_STEP = Duration.ofMinutes(15);

    /** A YARN that never had more than this many nodes in use ran at most a few application masters. */
    private static final double NO_WORK = 0.25;

    /** A point every five minutes misses some work and doubles some, which no guess makes good. Each end is moved out by this share. */
    private static final double SAMPLING_ERROR = 0.05;

    /** Rebuilt work keeps arriving while earlier work waits, whereas a real query's next stage does not. So it waits longer, by up to this factor. */
    private static final double WAITS_TOO_LONG_BY = 3;

    /**
     * What the user has said.
     *
     * @param policy takes the place of {@code demand: balanced} within the sizes seen
     * @param deployed the policy that the cluster's tag names
     * @param logs Spark's event logs of the same time
     */
    public record Choices(
            int days, Optional<Policy> policy, Optional<Policy> deployed, Shuffle shuffle, Optional<Trace> logs) {
        public Choices withDeployed(Optional<Policy> found) {
            return new Choices(days, policy, found, shuffle, logs);
        }
    }

    /** One policy on one guess at the work, with a result for each life. */
    private record Trial(List<Result> results, double taskHours) {
        double delaySeconds() {
            return results.stream().collect(Collectors.averagingDouble(Result::weightedDelaySeconds));
        }
    }

    private final Usage usage;
    private final Choices choices;
    private final Prices prices;
    private final List<Rerun> lives = new ArrayList<>();
    private final List<String> notes;

    private Estimator(Usage usage, Choices choices, Prices prices) {
        this.usage = usage;
        this.choices = choices;
        this.prices = prices;
        notes = new ArrayList<>(usage.notes());
        for (Usage.Life life : usage.lives()) {
            try {
                lives.add(new Rerun(life, usage.cloud()));
            } catch (BadInput unfit) {
                if (usage.lives().size() == 1) {
                    throw unfit;
                }
                notes.add(life.id() + " is left out, because " + unfit.getMessage() + ".");
            }
        }
    }

    /** Throws {@link BadInput} if the history is not good enough to give a figure. */
    public static Assessment assess(Usage usage, Choices choices, Prices prices) {
        Estimator estimator = new Estimator(usage, choices, prices);
        estimator.requireSight();
        return estimator.assess();
    }

    private double hours() {
        return lives.stream().mapToDouble(life -> life.paid.hours()).sum();
    }

    private void requireSight() {
        Optional<String> engine = usage.lives().stream()
                .flatMap(life -> life.shape().stream())
                .flatMap(shape -> Stream.concat(
                        shape.cluster().engines().stream(),
                        Stream.of("Trino").filter(unused -> shape.has(Source.TRINO))))
                .filter(name -> choices.policy()
                        .filter(policy -> name.equals("Trino")
                                ? policy.readTrino() == Source.Use.OFF
                                : policy.ignoreEngines().contains(name))
                        .isEmpty())
                .findFirst();
        if (engine.isPresent()) {
            throw new BadInput(
                    "it runs " + engine.get()
                            + ", whose work is outside YARN and so in no history, and no saving can be promised; if nothing uses it, pass a --policy that says so");
        }
        if (hours() < LEAST_HOURS) {
            throw new BadInput("the history is too short: it covers " + Text.number(hours())
                    + " hours, and an assessment needs " + Text.number(LEAST_HOURS));
        }
        if (lives.stream().anyMatch(life -> life.paid.step.compareTo(COARSEST_STEP) > 0)) {
            throw new BadInput(
                    "the history's points are more than 15 minutes apart, which hides the load; ask for a period of 300 seconds");
        }
        if (lives.stream().flatMap(life -> life.paid.periods.stream()).allMatch(period -> period.inUse() < NO_WORK)) {
            throw new BadInput(
                    "YARN did next to no work in this history, so no saving can be promised: the cluster is unused, or runs an engine outside YARN, such as Trino, Presto or HBase");
        }
    }

    private Policy suggested() {
        int max = lives.stream()
                .mapToInt(life -> life.weight * Math.max(1, life.paid.mostTaskNodes()))
                .max()
                .orElseThrow();
        return PolicyReader.read(
                        "suggested",
                        "{max: " + max + ", demand: balanced, shuffle: "
                                + choices.shuffle().code() + "}")
                .orElseThrow();
    }

    private Trial trial(Policy policy, Guess guess) {
        List<Result> results = lives.stream()
                .map(life -> life.under(policy, life.load(choices.logs(), guess)))
                .toList();
        return new Trial(
                results,
                IntStream.range(0, lives.size())
                        .mapToDouble(index -> lives.get(index).taskHoursOf(results.get(index)))
                        .sum());
    }

    private Assessment assess() {
        Policy policy = choices.policy().orElseGet(this::suggested);
        List<Trial> trials = Stream.of(Guess.LIKELY, Guess.LIGHT, Guess.HEAVY)
                .parallel()
                .map(guess -> trial(policy, guess))
                .toList();
        Trial likely = trials.get(0);
        likely.results().stream()
                .map(Result::warning)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(why -> {
                    throw new BadInput("the policy cannot scale this cluster in the model: " + why);
                });
        DoubleSummaryStatistics taskHours =
                trials.stream().mapToDouble(Trial::taskHours).summaryStatistics();
        double slack = SAMPLING_ERROR * bill(likely.taskHours()).nodeHours();
        Instant from = Collections.min(times(PaidLife::start));
        Instant to = Collections.max(times(PaidLife::end));
        return new Assessment(
                usage.name(),
                days(from, to),
                from,
                to,
                bill(PaidLife.sum(total(life -> life.taskHours))),
                bill(likely.taskHours()),
                bill(Math.max(0, taskHours.getMin() - slack)),
                bill(taskHours.getMax() + slack),
                new Assessment.Waiting(delayNow(policy), delay(likely.delaySeconds())),
                PolicyWriter.write(policy),
                others(policy),
                prices,
                notes(),
                IntStream.range(0, lives.size())
                        .boxed()
                        .flatMap(index ->
                                lives.get(index).moments(likely.results().get(index)).stream())
                        .toList());
    }

    /** The estimate assumes no route to the cluster unless its policy demands one. These rows show what else is on offer. */
    private List<Assessment.Other> others(Policy tried) {
        Map<String, Policy> policies = new LinkedHashMap<>();
        choices.deployed().ifPresent(policy -> policies.put("the deployed policy", policy));
        policies.put("demand: balanced, on the cloud's metrics alone", suggested());
        policies.put("demand: balanced, with readSpark: true", suggested().withReadSpark(Source.Use.DEMANDED));
        return policies.entrySet().parallelStream()
                .filter(row -> !row.getValue().equals(tried))
                .map(row -> {
                    Trial trial = trial(row.getValue(), Guess.LIKELY);
                    return new Assessment.Other(row.getKey(), bill(trial.taskHours()), delay(trial.delaySeconds()));
                })
                .toList();
    }

    /** Several lives are taken to go on coming as often as they have. One that has ended came once in the days that were asked for. */
    private double days(Instant from, Instant to) {
        if (lives.size() == 1) {
            return lives.get(0).paid.life.ended() ? choices.days() : hours() / 24;
        }
        Instant lastStart = Collections.max(times(PaidLife::start));
        double rhythm = Duration.between(from, lastStart).toMinutes() / 1440.0 * lives.size() / (lives.size() - 1);
        return Math.max(Duration.between(from, to).toMinutes() / 1440.0, Math.min(rhythm, choices.days()));
    }

    private List<Instant> times(Function<PaidLife, Instant> which) {
        return lives.stream().map(life -> which.apply(life.paid)).toList();
    }

    private boolean fromLogs() {
        return lives.stream()
                .allMatch(life -> choices.logs().flatMap(life::within).isPresent());
    }

    private Assessment.Delay delay(double seconds) {
        return new Assessment.Delay(fromLogs() ? seconds : seconds / WAITS_TOO_LONG_BY, seconds);
    }

    /** Rebuilt work comes in lumps, and so waits a little even where the history shows that the real work never did. */
    private Assessment.Delay delayNow(Policy policy) {
        return !fromLogs() && lives.stream().allMatch(life -> life.paid.neverWaited())
                ? Assessment.Delay.NONE
                : delay(lives.stream()
                        .mapToDouble(life -> life.asItWas(policy, life.load(choices.logs(), Guess.LIKELY))
                                .weightedDelaySeconds())
                        .average()
                        .orElseThrow());
    }

    private Map<Usage.Kind, Double> total(Function<PaidLife, Map<Usage.Kind, Double>> part) {
        return lives.stream()
                .flatMap(life -> part.apply(life.paid).entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Double::sum));
    }

    /** Bellows is taken to buy the same mix of machines as was really bought. */
    private Assessment.Bill bill(double taskHours) {
        Map<Usage.Kind, Double> bought = total(life -> life.taskHours);
        Map<Usage.Kind, Double> mix = PaidLife.sum(bought) > 0
                ? bought
                : Map.of(lives.get(0).paid.life.kind(Role.TASK), 1.0);
        Map<Usage.Kind, Double> hours = total(life -> life.coreHours);
        mix.forEach((kind, share) -> hours.merge(kind, taskHours * share / PaidLife.sum(mix), Double::sum));
        return new Assessment.Bill(
                PaidLife.sum(hours), prices.of(mix).isPresent() ? prices.of(hours) : OptionalDouble.empty());
    }

    private List<String> notes() {
        double missing =
                lives.stream().mapToDouble(life -> life.paid.minutes() / 60.0).sum() - hours();
        if (missing > 0.25) {
            notes.add("The history has gaps of " + Text.number(missing)
                    + " hours in all. That time is left out on both sides.");
        }
        if (lives.size() > 1) {
            notes.add(lives.size() + " clusters are runs of this job, and are counted together.");
        } else if (hours() < 6 * 24) {
            notes.add("The history covers only " + Math.round(hours())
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

        if (usage.cloud() == Cloud.DATAPROC
                && !lives.stream().allMatch(life -> life.paid.life.readings().countsBilledNodes())) {
            notes.add("The history has no nodes/running, so nodes that were draining are missing from what you paid.");
        }
        List<String> wild = lives.stream()
                .flatMap(life -> life.paid.life.readings().leftOut().stream())
                .toList();
        if (!wild.isEmpty()) {
            notes.add("Points that cannot be true are left out: "
                    + wild.stream().limit(3).collect(joining(", "))
                    + (wild.size() > 3 ? " and " + (wild.size() - 3) + " more." : "."));
        }
        return notes;
    }
}
