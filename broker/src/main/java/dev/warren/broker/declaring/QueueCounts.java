package dev.warren.broker.declaring;

/** A queue's name, its ready messages and its consumers. */
public record QueueCounts(String name, long messages, int consumers) {}
