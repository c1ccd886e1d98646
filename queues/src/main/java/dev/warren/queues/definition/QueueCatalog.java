package dev.warren.queues.definition;

import dev.warren.codec.BasicProperties;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The queue engine's view of the broker's topology: it looks up queues, routes dead letters, and
 * commits the few changes that a shard makes. Futures complete on any thread.
 */
public interface QueueCatalog {
  /**
   * Where a message goes.
   *
   * @param violation set if the message breaks a contract: its properties, with headers that say
   *     why
   */
  record Routed(List<? extends DeclaredQueue> queues, @Nullable BasicProperties violation) {}

  @Nullable DeclaredQueue queue(long id);

  Collection<? extends DeclaredQueue> queues();

  /** The id tells it from a later virtual host of the same name. */
  boolean hasVhost(String name, long id);

  TrailLimits trailLimits();

  /** Whether this site is not the primary, so that its queues must not change by themselves. */
  boolean isPassive();

  /** Whether it is passive because it follows another site, and not for a switchover. */
  boolean isStandby();

  @Nullable DeclaredQueue parkedQueue(String vhost, long vhostId);

  /**
   * Routes a dead letter or a delayed message through an exchange of its queue's virtual host.
   *
   * @param keys its routing key, then those of its CC and BCC headers
   */
  Routed route(
      QueueDefinition from,
      long vhostId,
      String exchange,
      Address address,
      List<String> keys,
      Content content,
      long nowMs);

  CompletableFuture<Void> declareParkedQueue(String vhost);

  /** Declares a queue on the same shard as another, to keep messages of that for the operator. */
  CompletableFuture<Void> declareKeptQueue(long id, QueueDefinition of);

  /** The user is null if the queue has expired or lost its last consumer. */
  CompletableFuture<Void> removeQueue(long id, @Nullable String user);

  /** Takes a queue's move to its next step or, with null, ends the move. */
  CompletableFuture<Void> advanceMove(QueueDefinition queue, QueueDefinition.@Nullable Move next);

  /** Completes once every node that routes sees all that this node sees now. */
  CompletableFuture<Void> seenEverywhere();
}
