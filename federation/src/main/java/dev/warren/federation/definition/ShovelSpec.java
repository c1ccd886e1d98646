package dev.warren.federation.definition;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shovel does, whether a parameter or a file defines it.
 *
 * @param onUnroutable null leaves the choice to the shovel
 * @param reconnectDelayMs the longest wait between two attempts
 */
public record ShovelSpec(
    Source source,
    Destination destination,
    AckMode ackMode,
    @Nullable Unroutable onUnroutable,
    long reconnectDelayMs) {

  /** Enough to keep a high-latency connection busy. A link also limits the bytes that it holds. */
  public static final int DEFAULT_PREFETCH = 16_384;

  public static final long DEFAULT_RECONNECT_DELAY_MS = 5_000;

  /**
   * The queue that is read.
   *
   * @param declarations sent at each connect; a server-named queue among them becomes the buffer
   * @param queue empty for the one declared last, or for the buffer of {@code exchange}
   * @param queueArguments to make a missing queue with; null if it must exist
   * @param deleteAfter a number of messages, {@link #NEVER} or {@link #QUEUE_LENGTH}
   */
  public record Source(
      List<BrokerUri> uris,
      List<Method> declarations,
      String queue,
      @Nullable FieldTable queueArguments,
      @Nullable String exchange,
      String exchangeKey,
      FieldTable consumerArguments,
      int prefetch,
      long deleteAfter) {
    public static final long NEVER = -1;
    public static final long QUEUE_LENGTH = -2;
  }

  /**
   * Where messages are published: to a queue, or else to an exchange with a key. Where those are
   * null, each message keeps its own.
   *
   * @param queueArguments to make a missing queue with; null if it must exist
   * @param properties those that are present replace the message's
   * @param sections null unless the destination is defined for AMQP 1.0
   */
  public record Destination(
      List<BrokerUri> uris,
      List<Method> declarations,
      @Nullable String queue,
      @Nullable FieldTable queueArguments,
      @Nullable String exchange,
      @Nullable String exchangeKey,
      BasicProperties properties,
      boolean forwardHeaders,
      boolean timestampHeader,
      @Nullable Amqp10Sections sections) {}
}
