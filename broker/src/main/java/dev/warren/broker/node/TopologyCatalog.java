package dev.warren.broker.node;

import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.TrailParameter;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.TrailLimits;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.request.ShardDirectory;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Adapts the topology to the queue engine's {@link QueueCatalog}, so that shards need none of its
 * classes.
 */
record TopologyCatalog(Topology topology, TopologyLog log, ShardDirectory shards)
    implements QueueCatalog {
  @Override
  public @Nullable Queue queue(long id) {
    return topology.queue(id);
  }

  @Override
  public Collection<Queue> queues() {
    return topology.queues();
  }

  @Override
  public boolean isPassive() {
    return !topology.role().serves();
  }

  @Override
  public boolean isStandby() {
    return topology.role().isStandby();
  }

  @Override
  public boolean hasVhost(String name, long id) {
    return vhost(name, id) != null;
  }

  private @Nullable VirtualHost vhost(String name, long id) {
    VirtualHost named = topology.vhost(name);
    return named != null && named.id() == id ? named : null;
  }

  @Override
  public TrailLimits trailLimits() {
    return TrailParameter.inForce(topology);
  }

  @Override
  public @Nullable Queue parkedQueue(String name, long vhostId) {
    VirtualHost vhost = vhost(name, vhostId);
    return vhost == null ? null : vhost.queue(QueueDefinition.PARKED_QUEUE);
  }

  @Override
  public Routed route(
      QueueDefinition from,
      long vhostId,
      String name,
      Address address,
      List<String> keys,
      Content content,
      long nowMs) {
    VirtualHost vhost = vhost(from.vhost(), vhostId);
    Exchange exchange = vhost == null ? null : vhost.exchange(name);
    if (vhost == null || exchange == null) {
      return new Routed(List.of(), null);
    }
    // Route within this site only. Sites that dead-lettered to each other could pass a message
    // round for ever.
    Routing routing = Routing.local(List.of(exchange), vhost, keys, content.properties());
    // A delayed message was checked against its own exchange's contracts when it was published.
    boolean delayed = from.role() == QueueDefinition.Role.DELAY;
    List<Contract> contracts =
        routing.contracts().stream()
            .filter(contract -> !delayed || !contract.definition().exchange().equals(name))
            .toList();
    Violation violation =
        contracts.isEmpty() ? null : Contract.inspect(contracts, address, content, nowMs);
    return new Routed(
        routing.destinations().isEmpty() ? List.of() : routing.queues(),
        violation == null ? null : violation.mark(content.properties()));
  }

  @Override
  public CompletableFuture<Void> declareParkedQueue(String vhost) {
    return log.commit(new Change.AddQueue(shards.place(QueueDefinition.parked(vhost))));
  }

  @Override
  public CompletableFuture<Void> declareKeptQueue(long id, QueueDefinition of) {
    QueueDefinition kept = topology.role().keptQueue(id, of, id);
    LogEvents.of("standby.messages_kept")
        .warn(
            "The primary may lack messages that this site had of {}. They are kept here in queue '{}'",
            of.describe(),
            kept.name());
    return log.commit(new Change.AddQueue(kept));
  }

  @Override
  public CompletableFuture<Void> removeQueue(long id, @Nullable String user) {
    return topology
        .ownChanges()
        .commitAs(
            Objects.requireNonNullElse(user, Parameter.OPERATOR),
            List.of(new Change.RemoveQueue(id)),
            log::commit);
  }

  @Override
  public CompletableFuture<Void> advanceMove(
      QueueDefinition queue, QueueDefinition.@Nullable Move next) {
    return log.commit(new Change.AdvanceMove(queue.id(), queue.shard(), next));
  }

  @Override
  public CompletableFuture<Void> seenEverywhere() {
    return log.seenEverywhere();
  }
}
