package dev.warren.federation.shovel;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds a message that a running shovel would put back into the queue that it took it from. That
 * can depend on bindings, on the message's own address, and on where two URIs lead.
 */
final class LoopGuard {
  private final String queue;
  private final @Nullable VirtualHost vhost;
  private final Topology topology;
  private final ShovelSpec.Source from;
  private @Nullable Address safeAddress;
  private long safeAtVersion;

  private LoopGuard(
      Topology topology, @Nullable VirtualHost vhost, String queue, ShovelSpec.Source from) {
    this.topology = topology;
    this.vhost = vhost;
    this.queue = queue;
    this.from = from;
  }

  /** Adds a guard to the plan if both ends are in one virtual host of one broker. */
  static CompletableFuture<Void> addTo(
      PumpPlan plan,
      Attempt attempt,
      Endpoint source,
      Endpoint destination,
      String queue,
      ShovelSpec.Source from) {
    return isSame(attempt, source, destination)
        .thenCompose(
            same ->
                !same
                    ? completedFuture(null)
                    : ownVhost(attempt, source)
                        .thenAccept(
                            vhost ->
                                plan.holdCheck(
                                    new LoopGuard(
                                            attempt.broker().topology(),
                                            vhost.orElse(null),
                                            queue,
                                            from)
                                        ::reasonToHold)));
  }

  private static CompletableFuture<Optional<VirtualHost>> ownVhost(
      Attempt attempt, Endpoint source) {
    Optional<VirtualHost> own =
        Optional.ofNullable(attempt.broker().topology().vhost(source.uri().vhost()));
    if (source.uri().isLocal()) {
      return completedFuture(own);
    } else if (own.isEmpty() || !source.site().equals(attempt.site())) {
      return completedFuture(Optional.empty());
    }
    return isSame(attempt, attempt.local(source.uri().vhost()), source)
        .thenApply(same -> own.filter(vhost -> same));
  }

  /**
   * Tests whether two endpoints share a virtual host. Two brokers can have one name, so it makes a
   * queue at one and looks for it at the other.
   */
  private static CompletableFuture<Boolean> isSame(Attempt attempt, Endpoint one, Endpoint other) {
    if (one.uri().isSamePlace(other.uri())) {
      return completedFuture(true);
    } else if (!one.site().equals(other.site()) || !one.uri().vhost().equals(other.uri().vhost())) {
      return completedFuture(false);
    }
    boolean local = one.uri().isLocal() || other.uri().isLocal();
    Endpoint maker = local ? attempt.local(one.uri().vhost()) : one;
    Endpoint seeker = other.uri().isLocal() ? one : other;
    return maker
        .call(new QueueMethod.Declare("", false, false, true, false, false, FieldTable.EMPTY))
        .thenApply(made -> ((QueueMethod.DeclareOk) made).queue())
        .thenCompose(
            name ->
                seeker
                    .call(Pump.passiveDeclare(name))
                    .handle(
                        (found, failure) ->
                            failure == null
                                || (Futures.cause(failure) instanceof AmqpException refusal
                                    && refusal.code() == ReplyCode.RESOURCE_LOCKED))
                    .thenCompose(
                        same ->
                            maker
                                .call(new QueueMethod.Delete(name, false, false, false))
                                .thenApply(deleted -> same)))
        // A user who may not make such a queue is no reason to stop the shovel.
        .exceptionally(refused -> false);
  }

  private @Nullable String reasonToHold(LinkMessage message) {
    return leadsBack(message)
        ? "a message would go back into queue '"
            + queue
            + "', the shovel's source, and circle for ever"
        : null;
  }

  private boolean leadsBack(LinkMessage message) {
    Address to = message.address();
    long version = topology.version();
    if (to == safeAddress && version == safeAtVersion) {
      return false;
    }
    String key = to.routingKey().text();
    Exchange exchange = vhost == null ? null : vhost.exchange(to.exchange());
    if (vhost == null || exchange == null) {
      // Of another broker's bindings, only the buffer's is known.
      return to.exchange().isEmpty()
          ? key.equals(queue)
          : to.exchange().equals(from.exchange())
              && (from.exchangeKey().equals("#")
                  || to.routingKey().equals(message.asArrived().address().routingKey()));
    }
    Routing routing = Routing.from(exchange, vhost, List.of(key), message.properties());
    if (queue.equals(QueueDefinition.PARKED_QUEUE) && breaksContract(routing, message)) {
      return true;
    }
    boolean back =
        routing.queues().stream()
            .anyMatch(
                target ->
                    target.name().equals(queue)
                        && target.definition().role() == QueueDefinition.Role.ORDINARY);
    safeAddress =
        !back && routing.dependsOnKeysOnly() && !queue.equals(QueueDefinition.PARKED_QUEUE)
            ? to
            : null;
    safeAtVersion = version;
    return back;
  }

  private static boolean breaksContract(Routing routing, LinkMessage message) {
    return message.bodySize() > 0
        && routing.contracts().stream()
            .anyMatch(
                contract ->
                    contract.definition().mode() == ContractDefinition.Mode.ENFORCE
                        && contract.errorOf(message.copyBody()) != null);
  }
}
