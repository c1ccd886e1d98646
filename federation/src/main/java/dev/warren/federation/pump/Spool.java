package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A durable local queue for messages that a link has taken from RabbitMQ and cannot pass on. Left
 * unacknowledged, they would be requeued again and again until the delivery limit dropped them. The
 * queue exists only while it is needed, and is emptied before the link takes more.
 */
public final class Spool {
  public static final String PREFIX = "amq.held.";

  private final Broker broker;
  private final LocalEndpoint local;
  private final String queue;
  private final Progress progress;
  private final ScheduledExecutorService loop;

  /** {@code local} must have every right in the link's virtual host. */
  public Spool(
      Broker broker,
      LocalEndpoint local,
      String queue,
      Progress progress,
      ScheduledExecutorService loop) {
    this.broker = broker;
    this.local = local;
    this.queue = queue;
    this.progress = progress;
    this.loop = loop;
  }

  boolean exists() {
    VirtualHost vhost = broker.topology().vhost(local.uri().vhost());
    return vhost != null && vhost.queue(queue) != null;
  }

  /** Why nothing can be stored for now, or null. */
  @Nullable String alarm() {
    return local.blockedReason();
  }

  /** Completes with the number of its ready messages. */
  public CompletableFuture<Long> ready() {
    if (!exists()) {
      return completedFuture(0L);
    }
    return Failures.recover(
        local
            .call(Pump.passiveDeclare(queue))
            .thenApply(ok -> ((QueueMethod.DeclareOk) ok).messageCount()),
        ReplyCode.NOT_FOUND,
        () -> completedFuture(0L));
  }

  /** Completes once all are durable, and tells {@code onBlocked} what it is waiting for. */
  CompletableFuture<Void> store(List<HeldMessage> messages, Consumer<@Nullable String> onBlocked) {
    if (messages.isEmpty()) {
      return completedFuture(null);
    }
    Address address = new Address("", Octets.of(queue));
    List<LinkMessage> copies = new ArrayList<>();
    for (HeldMessage held : messages) {
      held.spoolMark = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
      copies.add(SpoolFormat.wrap(held.message, held.spoolMark, address));
    }
    ConfirmedBatch batch =
        new ConfirmedBatch(
            local,
            new PumpPlan(queue, queue)
                .skipErased(broker.topology().erasures().keys(), local.uri().vhost())
                .beforeRetry(this::declare),
            loop,
            copies,
            onBlocked);
    return batch.sendAfter(declare());
  }

  /** Declares the queue as the broker's own, to which no queue limit or ordinary policy applies. */
  private CompletableFuture<?> declare() {
    if (exists()) {
      return completedFuture(null);
    }
    QueueDefinition definition =
        new QueueDefinition(
            QueueDefinition.newId(),
            local.uri().vhost(),
            queue,
            QueueDefinition.Role.ORDINARY,
            QueueType.CLASSIC,
            true,
            false,
            null,
            FieldTable.builder().put(Policies.PURPOSE, "link").build(),
            "");
    return broker
        .topologyLog()
        .commitOrGiveUp(List.of(new Change.AddQueue(broker.services().shards().place(definition))))
        .thenRunAsync(() -> {}, loop);
  }

  /** Leaves it in place if it has messages or a consumer. */
  CompletableFuture<?> deleteIfEmpty() {
    return Failures.recover(
        local.call(new QueueMethod.Delete(queue, true, true, false)).thenRun(() -> {}),
        ReplyCode.PRECONDITION_FAILED,
        () -> completedFuture(null));
  }

  /** Parks what a deleted link still holds, and removes the queue. */
  public CompletableFuture<?> parkAndDelete(String link) {
    if (!exists()) {
      return completedFuture(null);
    }
    PumpPlan plan =
        new PumpPlan(queue, queue)
            .transform(
                message -> {
                  Parking.mark(message, link, "link_deleted", null);
                  return true;
                })
            .beforeRetry(local::declareParkedQueue);
    PumpConsumer moving =
        new PumpConsumer(sourceQueue(), local, plan, new Progress(), loop, plan.window);
    return ready()
        .thenCompose(count -> count == 0 ? completedFuture(null) : local.declareParkedQueue())
        .thenCompose(declared -> moving.start())
        .thenCompose(started -> moving.ended)
        .thenCompose(emptied -> local.call(new QueueMethod.Delete(queue, true, true, false)));
  }

  SourceQueue sourceQueue() {
    return new SourceQueue(local, queue, FieldTable.EMPTY, null) {
      @Override
      boolean endsWhenEmpty() {
        return true;
      }

      @Override
      long receive(LinkMessage message) {
        return SpoolFormat.unwrap(message);
      }

      @Override
      boolean isHandled(long mark) {
        return mark == UNMARKED || progress.confirmedAfterSpooling.contains(mark);
      }

      @Override
      void markHandled(long mark) {
        progress.confirmedAfterSpooling.remove(mark);
      }
    };
  }
}
