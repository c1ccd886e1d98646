package dev.warren.broker.session;

import dev.warren.broker.topology.Queue;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A consumer or a get through which a channel receives messages from one queue. It batches their
 * settlements for that queue's shard.
 */
public final class DeliverySource {
  public final ShardLink link;
  public final Queue queue;
  public final int consumerId;

  /** The consumer's own timeout for its deliveries, or null for its queue's. */
  public @Nullable Long timeoutMs;

  private long[] settled = new long[1];
  private int count;
  private Outcome outcome = Outcome.ACKED;

  public DeliverySource(ShardLink link, Queue queue, int consumerId) {
    this.link = link;
    this.queue = queue;
    this.consumerId = consumerId;
  }

  public boolean isConsumer() {
    return consumerId != Delivery.NO_CONSUMER;
  }

  public void settle(Outcome how, long messageId) {
    if (count > 0 && how != outcome) {
      link.seal();
    }
    if (count == 0) {
      outcome = how;
      link.settleLater(this);
    } else if (count == settled.length) {
      settled = Arrays.copyOf(settled, count * 2);
    }
    settled[count++] = messageId;
  }

  Request.Settle takeSettled() {
    long[] ids = Arrays.copyOf(settled, count);
    count = 0;
    return new Request.Settle(queue.id(), consumerId, outcome, ids);
  }
}
