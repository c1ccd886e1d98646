package dev.warren.broker.node;

import dev.warren.broker.topology.NodeRules;
import dev.warren.queues.definition.QueueType;

/** The node's settings that every client is held to. */
public record ClientLimits(int maxMessageBytes, long consumerTimeoutMs, NodeRules rules) {
  public ClientLimits(int maxMessageBytes, long consumerTimeoutMs, QueueType defaultQueueType) {
    this(maxMessageBytes, consumerTimeoutMs, NodeRules.of(defaultQueueType));
  }

  public QueueType defaultQueueType() {
    return rules.defaultQueueType();
  }
}
