package dev.warren.broker.node;

import dev.warren.queues.definition.QueueType;

/** The node's settings that every client is held to. */
public record ClientLimits(
    int maxMessageBytes, long consumerTimeoutMs, QueueType defaultQueueType) {}
