package dev.warren.broker.declaring;

/** What {@code queue.declare-ok} reports: a queue's name, ready messages and consumers. */
public record QueueCounts(String name, long messages, int consumers) {}
