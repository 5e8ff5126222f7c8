package io.bellows.core.alerts;

import static java.util.stream.Collectors.joining;

import io.bellows.core.ClusterRef;
import io.bellows.core.Fault;
import io.bellows.core.Mode;
import io.bellows.core.reports.Log;
import io.bellows.core.reports.Report;
import io.bellows.core.state.Episode;
import io.bellows.core.state.State;
import io.bellows.core.state.Watch;
import io.bellows.engine.Cloud;
import io.bellows.engine.Decision;
import io.bellows.engine.Reason;
import io.bellows.engine.Trouble;
import io.bellows.engine.memory.Backlog;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Announces each lasting condition once to each channel, and then its end. A pass first saves that it will try, and only
 * then sends. So two passes do not both send, and a message that failed is sent again a few minutes later.
 */
public final class Announcer {
    /** {@code repeat} says that the channel may have had a message about this episode already. */
    private record Due(Announcement news, Announcement.Channel channel, boolean repeat) {}

    private final Audience audience;
    private final Log log;
    private final Report report;
    private final Instant now;
    private final List<Due> due = new ArrayList<>();
    private final List<Announcement> lasting = new ArrayList<>();

    /** What to save before {@link #deliver} is called. */
    public final Watch watch;

    /** Whether Bellows is in charge of the cluster's size. It pages for no other. */
    private final boolean scaled;

    private final String lever;

    public Announcer(Audience audience, Log log, State state, Report report) {
        Watch before = state.watch();
        scaled = report.mode() != Mode.SHADOW && report.decision().reason() != Reason.NATIVE_AUTOSCALER;
        lever = Optional.ofNullable(state.memory().backlog())
                .map(Backlog::starved)
                .map(Backlog.Starved::lever)
                .orElse("");
        this.audience = audience;
        this.log = log;
        this.report = report;
        this.now = report.decision().time();
        // A pass that failed before it looked at the cluster cannot say that any other condition is over.
        boolean retired = report.decision().reason() == Reason.CLUSTER_GONE
                || report.decision().reason() == Reason.NOT_OPTED_IN;
        boolean looked = report.decision().sizes() != null || retired;
        List<String> present = report.conditions();
        List<String> channels =
                audience.channels().stream().map(Announcement.Channel::name).toList();
        Map<String, Episode> episodes = new TreeMap<>();
        for (Trouble trouble : Trouble.values()) {
            boolean holds = present.contains(trouble.code());
            Optional.ofNullable(before.episodes().get(trouble.code()))
                    .map(open -> holds || looked ? open.seen(holds, now) : open)
                    .map(open -> retired ? open.endedForGood(now) : open)
                    .or(() -> Optional.of(Episode.begin(now)).filter(unused -> holds))
                    .filter(episode -> episode.worthKeeping(channels, now))
                    .ifPresent(episode -> episodes.put(trouble.code(), follow(trouble, episode, before.name())));
        }
        watch = before.following(episodes);
    }

    private Episode follow(Trouble trouble, Episode episode, String name) {
        ClusterRef ref = report.ref();
        boolean emr = ref.cloud() == Cloud.EMR;
        String account = emr ? audience.account() : ref.project();
        String region = emr ? audience.region() : ref.region();
        Announcement news = new Announcement(
                ref, name, account, region, trouble, episode.over(now), episode.length(now), numbers(), lever);
        if (scaled && episode.lasting(trouble, now)) {
            lasting.add(news);
        }
        Episode next = episode;
        for (Announcement.Channel channel : audience.channels()) {
            if (episode.owes(channel.name(), trouble, now) && (scaled || trouble.isBellowsOwn() || news.ended())) {
                due.add(new Due(news, channel, episode.owed().contains(channel.name())));
                next = next.trying(channel.name(), now);
            }
        }
        return next;
    }

    private String numbers() {
        Decision decision = report.decision();
        Decision.Sizes sizes = decision.sizes();
        return Stream.of(
                        Stream.ofNullable(sizes)
                                .map(size -> size.running() + " running, " + size.requested() + " requested, "
                                        + size.wanted() + " wanted, at most " + size.max()),
                        Stream.of(decision.explanation()),
                        Stream.ofNullable(report.fault()).map(Fault::getMessage),
                        decision.notes().stream())
                .flatMap(sentences -> sentences)
                .distinct()
                .collect(joining(". "));
    }

    /** Returns how to change the saved watch, if anything was delivered. A failure is logged, and stops nothing. */
    public Optional<UnaryOperator<Watch>> deliver() {
        lasting.forEach(news -> log.lasting(news.json().put("name", news.name())));
        List<Due> sent = due.stream().filter(this::send).toList();
        return sent.isEmpty()
                ? Optional.empty()
                : Optional.of(saved -> {
                    Map<String, Episode> episodes = new TreeMap<>(saved.episodes());
                    sent.forEach(one -> episodes.computeIfPresent(
                            one.news().trouble().code(),
                            (code, episode) -> episode.after(
                                    one.channel().name(), one.news().ended())));
                    return saved.following(episodes);
                });
    }

    private boolean send(Due one) {
        try {
            one.channel().send(one.news());
            return true;
        } catch (IOException | Fault failure) {
            log.failure(new Fault(
                    Fault.Cause.UNAVAILABLE,
                    "the " + one.channel().name() + " was not told that " + report.ref() + " is "
                            + one.news().trouble().code() + ": " + failure.getMessage()));
            // A slow receiver would otherwise get the same message every few minutes.
            return failure instanceof Announcement.Unconfirmed && one.repeat();
        }
    }
}
