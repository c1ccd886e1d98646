package dev.warren.queues.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The wait before a requeued message is delivered again, as RabbitMQ 4.3 has it. A message is
 * <i>returned</i> by {@code basic.nack}, and has <i>failed</i> if it comes back in any other way.
 *
 * @param type {@code all}, {@code failed} or {@code returned}: which of them wait
 */
public record DelayedRetry(String type, long minMs, long maxMs) {
  public static final List<String> TYPES = List.of("disabled", "all", "failed", "returned");

  /** Returns null if these settings delay nothing. Zero stands for a time that is not set. */
  static @Nullable DelayedRetry of(@Nullable String type, long minMs, long maxMs) {
    return type == null || TYPES.indexOf(type) <= 0 || minMs <= 0
        ? null
        : new DelayedRetry(type, minMs, maxMs > 0 ? maxMs : minMs);
  }

  /** Returns the wait of a message that has failed this often, or zero. */
  public long delayMs(boolean returned, int failures) {
    return type.equals(returned ? "failed" : "returned")
        ? 0
        : (long) Math.min((double) minMs * Math.max(1, failures), (double) maxMs);
  }
}
