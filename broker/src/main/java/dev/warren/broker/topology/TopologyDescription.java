package dev.warren.broker.topology;

import dev.warren.broker.contract.Contract;
import dev.warren.codec.record.RecordCodec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Describes a topology as the changes that build it from an empty one. Any thread may ask, and sees
 * each commit whole or not at all.
 */
public final class TopologyDescription {
  private TopologyDescription() {}

  public static List<Change> of(Topology topology) {
    List<Change> changes = new ArrayList<>();
    synchronized (topology) {
      describe(topology, changes::add);
    }
    return changes;
  }

  /** Returns the changes as a checkpoint or a backup holds them. */
  public static ByteBuf encoded(Topology topology) {
    ByteBuf state = Unpooled.buffer();
    of(topology).forEach(change -> RecordCodec.write(state, change));
    return state;
  }

  private static void describe(Topology topology, Consumer<Change> out) {
    if (topology.isSeeded()) {
      out.accept(new Change.Seeded());
    }
    if (topology.role().revision() > 0) {
      out.accept(new Change.SetRole(topology.role()));
    }
    String meshSecret = topology.meshSecret();
    if (meshSecret != null) {
      out.accept(new Change.SetMeshSecret(meshSecret));
    }
    topology.users().forEach(user -> out.accept(new Change.PutUser(user)));
    topology.vhosts().forEach(vhost -> describe(vhost, out));
    topology.parameters().forEach(parameter -> out.accept(new Change.PutParameter(parameter)));
    topology.erasures().all().forEach(record -> out.accept(new Change.PutErasure(record)));
    for (VirtualHost vhost : topology.vhosts()) {
      for (Contract contract : vhost.contracts().all()) {
        out.accept(
            new Change.PutContractHistory(
                vhost.name(), contract.name(), vhost.contracts().history(contract.name())));
      }
    }
  }

  private static void describe(VirtualHost vhost, Consumer<Change> out) {
    out.accept(new Change.PutVhost(vhost.definition(), List.of(), vhost.id(), true));
    vhost.permissions().all().forEach(p -> out.accept(new Change.PutPermission(p)));
    vhost.permissions().allTopics().forEach(p -> out.accept(new Change.PutTopicPermission(p)));
    vhost.policies().all().forEach(policy -> out.accept(new Change.PutPolicy(policy)));
    for (Exchange exchange : vhost.exchanges()) {
      if (!VirtualHost.isBuiltIn(exchange.name())
          || SystemExchanges.appearsWhenBound(exchange.name())) {
        Queue hidden = exchange.hiddenQueue;
        out.accept(
            new Change.AddExchange(
                exchange.definition(), hidden == null ? null : hidden.definition()));
      }
    }
    for (Queue queue : vhost.queues()) {
      out.accept(new Change.AddQueue(queue.definition()));
      if (queue.isPaused()) {
        out.accept(new Change.PauseQueue(queue.id(), true));
      }
    }
    for (Exchange exchange : vhost.exchanges()) {
      exchange.outbound.forEach(binding -> out.accept(new Change.AddBinding(binding)));
    }
    vhost.suspendedBindings().forEach(binding -> out.accept(new Change.AddBinding(binding)));
    for (MeshPeer peer : vhost.meshPeers()) {
      out.accept(new Change.PutMeshPeer(vhost.name(), peer.site(), peer.proof(), true));
      for (MeshSubscription subscription : peer.subscriptions()) {
        out.accept(new Change.AddSubscription(vhost.name(), peer.site(), subscription));
      }
    }
  }
}
