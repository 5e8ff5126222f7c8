package io.bellows.model;

/** A job or a query that has ended: when, how much later than on unlimited nodes, and its work. */
public record Finished(double finishSeconds, double delaySeconds, double nodeSeconds) {}
