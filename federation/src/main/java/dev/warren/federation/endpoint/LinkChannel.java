package dev.warren.federation.endpoint;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import java.util.concurrent.CompletableFuture;

/**
 * A channel of an {@link Endpoint}. What it is given leaves together, at the end of the event
 * loop's turn. Once it has ended, calls fail and everything else is ignored.
 */
public interface LinkChannel {
  /** What a channel hears unasked. */
  interface Listener {
    /** The parcel is valid during the call, or from {@link LinkMessage#retain} to its release. */
    default void delivered(LinkMessage message) {}

    /** The next delivery has this number, and later ones count up. */
    default void numbered(long sender, long first) {}

    /** The broker has ended the channel's consumer. */
    default void cancelled() {}

    /** Answers the publish with this tag, and if {@code multiple} all open ones before it. */
    default void answered(long tag, boolean multiple, boolean acked) {}

    /** A mandatory publish reached no queue. The parcel is valid during the call. */
    default void returned(LinkMessage message) {}

    /** {@link #isWritable} may have become true. */
    default void writable() {}

    /** While this is false, the local broker delivers no more. A remote one keeps to a prefetch. */
    default boolean hasRoom() {
      return true;
    }
  }

  void listen(Listener listener);

  /**
   * Sends a method, after any earlier calls, and completes with its answer. A refusal is an {@link
   * dev.warren.codec.AmqpException}, and ends the channel.
   */
  CompletableFuture<Method> call(Method request);

  /** Subscribes with this prefetch, for deliveries that must be acknowledged. */
  default CompletableFuture<Method> consume(
      String queue, String tag, int prefetch, FieldTable arguments) {
    var consume = new BasicMethod.Consume(queue, tag, false, false, false, false, arguments);
    return call(new BasicMethod.Qos(0, prefetch, false)).thenCompose(ok -> call(consume));
  }

  void ack(long deliveryTag, boolean multiple);

  /** The parcel stays the caller's. */
  void publish(LinkMessage message, boolean mandatory);

  /** Numbers the publishes that are made once this has completed. */
  CompletableFuture<Void> number(LinkMethod.Numbering numbering);

  void skipNumber();

  /** If not, hold publishes back until {@link Listener#writable}. */
  boolean isWritable();

  /** Completes after {@link #close}, and fails with the reason if anything else ends it. */
  CompletableFuture<Void> closed();

  void close();
}
