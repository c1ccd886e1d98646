package dev.warren.federation.endpoint;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import java.util.concurrent.CompletableFuture;

/**
 * An AMQP channel as a link uses it, to this broker or another. Writes are flushed together at the
 * end of the event loop's turn. Once it has ended, calls fail and everything else is ignored.
 */
public interface LinkChannel {
  /** Receives what the broker sends unasked. */
  interface Listener {
    /** The message is valid during the call, or from {@link LinkMessage#retain} to its release. */
    default void delivered(LinkMessage message) {}

    /** The next delivery has this number, and later ones count up. */
    default void numbered(long sender, long first) {}

    /** The broker has ended the channel's consumer. */
    default void cancelled() {}

    /** Acks or nacks the publish with this tag, and if {@code multiple} all open ones before it. */
    default void answered(long tag, boolean multiple, boolean acked) {}

    /** A mandatory publish reached no queue. The message is valid during the call. */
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

  /** The caller keeps its reference to the message. */
  void publish(LinkMessage message, boolean mandatory);

  /** Numbers the publishes that are made once this has completed. */
  CompletableFuture<Void> number(LinkMethod.Numbering numbering);

  void skipNumber();

  /** While this is false, hold publishes back until {@link Listener#writable}. */
  boolean isWritable();

  /** Completes after {@link #close}, and fails with the reason if anything else ends it. */
  CompletableFuture<Void> closed();

  void close();
}
