package dev.warren.broker.consuming;

import dev.warren.broker.session.ConsumerEvents;
import dev.warren.broker.session.DeliverySource;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A consumer, as its channel knows it. */
public final class Subscription implements ConsumerEvents {
  public final Consuming consuming;
  public final DeliverySource source;
  public final String tag;
  final Octets encodedTag;
  public final ConsumerSpec spec;
  public final boolean noAck;

  /** For a stream, where it would resume at another shard. */
  @Nullable StreamReadSpec readSpec;

  // For one with a quota: its deliveries since it subscribed at this shard, and its latest limit.
  long delivered;
  long quotaLimit;

  /** Whether an event has told of it, so that one must tell of its end. */
  boolean announced;

  // These are only for reports.
  public FieldTable arguments = FieldTable.EMPTY;
  public boolean singleActive;
  public @Nullable CompletableFuture<Void> inquiry;

  Subscription(Consuming consuming, DeliverySource source, String tag, ConsumerSpec spec) {
    this.consuming = consuming;
    this.source = source;
    this.tag = tag;
    this.encodedTag = Octets.of(tag);
    this.spec = spec;
    this.noAck = spec.noAck();
    this.readSpec = spec.readSpec();
    ConsumerSpec.Quota quota = spec.quota();
    this.quotaLimit = quota == null ? 0 : quota.limit();
  }

  /** Returns what it subscribes with at its queue's new shard. */
  ConsumerSpec resumed() {
    ConsumerSpec next = spec.withReadSpec(readSpec).afterDeliveries(delivered);
    return spec.quota() == null ? next : next.withQuotaLimit(quotaLimit);
  }

  public void grant(long limit) {
    quotaLimit = limit;
    source.link.request(new Request.Grant(source.consumerId, limit));
  }

  public CompletableFuture<Event.Drained> drain() {
    return source
        .link
        .ask(ticket -> new Request.Drain(ticket, source.queue.id(), source.consumerId))
        .thenApply(
            answer ->
                answer instanceof Event.Drained drained
                    ? drained
                    : new Event.Drained(answer.ticket(), 0, true));
  }

  @Override
  public void deliver(Delivery delivery) {
    delivered++;
    consuming.deliveryTags.deliver(this, delivery);
  }

  @Override
  public void numbered(Event.Numbered event) {
    consuming.numbered(event);
  }

  @Override
  public void positioned(StreamReadSpec position) {
    readSpec = position;
  }

  @Override
  public void moved() {
    consuming.moved(this);
  }

  @Override
  public void cancelled() {
    consuming.cancelledByQueue(this);
  }
}
