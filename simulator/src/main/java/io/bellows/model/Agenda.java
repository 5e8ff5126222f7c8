package io.bellows.model;

import java.util.PriorityQueue;

/** Things that will happen, in order of time and then of scheduling. Times are milliseconds since the model's start. */
final class Agenda {
    private record Event(long time, long order, Runnable effect) {}

    private final PriorityQueue<Event> events = new PriorityQueue<>(
            (a, b) -> a.time != b.time ? Long.compare(a.time, b.time) : Long.compare(a.order, b.order));
    private long scheduled;
    private long now;

    long now() {
        return now;
    }

    void in(long millis, Runnable effect) {
        events.add(new Event(now + Math.max(0, millis), scheduled++, effect));
    }

    /** At this time, before anything else that happens then. */
    void first(long time, Runnable effect) {
        events.add(new Event(Math.max(now, time), -1, effect));
    }

    /** Runs everything up to a time, and {@code settle} once after each instant's events. */
    void runUntil(long time, Runnable settle) {
        while (!events.isEmpty() && events.element().time <= time) {
            now = events.element().time;
            while (!events.isEmpty() && events.element().time == now) {
                events.remove().effect.run();
            }
            settle.run();
        }
        now = Math.max(now, time);
    }
}
