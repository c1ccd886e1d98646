package dev.warren.broker.monitoring;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.session.Services;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.report.Count;

/**
 * Counts the queues that are created and deleted. Every node hears of each, so only the first that
 * holds its shard counts it.
 */
final class QueueChurn implements TopologyListener {
  private final Services services;
  private final Nodes nodes;

  QueueChurn(Services services, Nodes nodes) {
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
      services.counters().amqp091().add(count, services.clock().millis());
    }
  }
}
