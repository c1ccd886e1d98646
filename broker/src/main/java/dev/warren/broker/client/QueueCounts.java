package dev.warren.broker.client;

/** A queue's name, its ready messages and its consumers. */
public record QueueCounts(String name, long messages, int consumers) {}
