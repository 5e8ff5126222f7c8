package io.bellows.cli.simulation;

import io.bellows.assess.billing.Measurement;
import io.bellows.assess.billing.Run;
import io.bellows.assess.usage.Prices;
import io.bellows.assess.usage.Usage;
import io.bellows.core.BadInput;
import io.bellows.core.Mode;
import io.bellows.core.cloud.Description;
import io.bellows.core.passes.Deployment;
import io.bellows.core.state.History;
import io.bellows.core.state.State;
import io.bellows.core.state.Watched;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** {@code assess --measured}: sorts a job's runs, or a cluster's days, by who scaled them. */
final class Measuring {
    private Measuring() {}

    /** {@code deployment} is absent for an exported history. */
    static Measurement of(Usage usage, Prices prices, Optional<Instant> split, Optional<Deployment> deployment) {
        boolean ofDays = split.isPresent()
                && (usage.lives().size() == 1 || usage.lives().stream().noneMatch(Usage.Life::ended));
        if (split.isEmpty() && (deployment.isEmpty() || usage.lives().size() == 1)) {
            throw new BadInput(
                    "one cluster has no runs to compare; pass --split TIME, with the time at which Bellows took over");
        }
        Function<Usage.Life, Run.Scaler> scaler = life ->
                split.isPresent() ? Run.around(split.get(), start(life)) : scaler(life, deployment.orElseThrow());
        List<Run> runs = ofDays ? Run.ofDays(usage, prices, split.get()) : Run.ofLives(usage, prices, scaler);
        return new Measurement(
                usage.name(), runs, Optional.of(prices.currency()).filter(unused -> prices.cover(usage)), ofDays);
    }

    private static Instant start(Usage.Life life) {
        return life.readings().isEmpty()
                ? life.created()
                : life.readings().periods().get(0).time();
    }

    /** Bellows' own record says best whether it was live. Without one, the cluster's tags and its native policy decide. */
    private static Run.Scaler scaler(Usage.Life life, Deployment deployment) {
        State state = deployment.records().state(life.id());
        Watched time = state.watch().watched();
        Optional<Description> shape =
                life.shape().filter(cluster -> cluster.id().equals(life.id()));
        Optional<String> rival = shape.flatMap(deployment.clusters()::anyRival)
                .map(name -> name.startsWith("EMR") ? name : "The cloud's own scaler");
        Optional<String> policy = shape.flatMap(Description::policyName)
                .or(() -> Optional.ofNullable(state.last()).map(History.Entry::policy));
        boolean live = time.seconds() > 0
                ? time.shadowSeconds() < time.seconds() / 2
                : policy.isPresent()
                        && rival.isEmpty()
                        && shape.filter(cluster -> cluster.mode(Mode.LIVE) == Mode.LIVE)
                                .isPresent();
        return new Run.Scaler(
                live ? "Bellows" + policy.map(name -> " (" + name + ")").orElse("") : rival.orElse("Something else"),
                live);
    }
}
