package dev.warren.broker.client;

import dev.warren.broker.policy.QueueType;

/** The node's settings that every client is held to. */
public record ClientLimits(
    int maxMessageBytes, long consumerTimeoutMs, QueueType defaultQueueType) {}
