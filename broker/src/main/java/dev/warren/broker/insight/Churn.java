package dev.warren.broker.insight;

import dev.warren.broker.Nodes;
import dev.warren.broker.client.Services;
import dev.warren.broker.counting.Count;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.TopologyListener;

/** Counts the queues that come and go. Every node hears of each, and its first holder counts it. */
final class Churn implements TopologyListener {
  private final Services services;
  private final Nodes nodes;

  Churn(Services services, Nodes nodes) {
    this.services = services;
    this.nodes = nodes;
  }

  @Override
  public void queueDefined(Queue queue) {
    if (services.topology().queue(queue.id()) == null) {
      count(queue.definition(), Count.QUEUE_CREATED);
    }
  }

  @Override
  public void queueRemoved(Queue queue) {
    count(queue.definition(), Count.QUEUE_DELETED);
  }

  private void count(QueueDefinition queue, Count count) {
    if (queue.role() == QueueDefinition.Role.ORDINARY
        && nodes.holders(queue.shard()).indexOf(nodes.self()) == 0) {
      services.counters().node().add(count, services.clock().millis());
    }
  }
}
