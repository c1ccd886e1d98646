package dev.warren.queues.definition;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue's effective settings, merged from its arguments and policies with RabbitMQ's precedence.
 * A limit that is not set is {@link #UNLIMITED}.
 *
 * @param deliveryLimitIsDefault whether nobody set the delivery limit, which then drops nothing
 * @param retryBackoffMs the wait after a first failed delivery, which then doubles; zero for none
 */
public record QueueSettings(
    long messageTtlMs,
    long expiresMs,
    long maxLength,
    long maxBytes,
    Overflow overflow,
    @Nullable String deadLetterExchange,
    @Nullable String deadLetterRoutingKey,
    int maxPriority,
    boolean singleActiveConsumer,
    long deliveryLimit,
    boolean deliveryLimitIsDefault,
    long retryBackoffMs,
    long retryBackoffMaxMs,
    @Nullable DelayedRetry delayedRetry,
    long maxMessageSize,
    long maxPrefetch,
    long consumerTimeoutMs,
    long maxAgeMs,
    @Nullable String keyHeader,
    long dedupWindowMs,
    Copies copies) {
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final long DEFAULT_BACKOFF_MAX_MS = 300_000;

  private static final long DEFAULT_QUORUM_DELIVERY_LIMIT = 20;

  public static final QueueSettings DEFAULT =
      of(QueueType.CLASSIC, FieldTable.EMPTY, FieldTable.EMPTY);

  /**
   * Merges arguments and policy. Of two limits the lower applies. Otherwise the argument wins,
   * except for a few keys that depend on the queue's type.
   */
  public static QueueSettings of(QueueType type, FieldTable declared, FieldTable policy) {
    FieldTable arguments = declared;
    for (String key : keysWherePolicyWins(type)) {
      arguments = policy.get(key) == null ? arguments : arguments.without("x-" + key);
    }
    Sources from = new Sources(arguments, policy);
    boolean defaultLimit = type == QueueType.QUORUM && !from.has("delivery-limit");
    long backoffMs = type == QueueType.STREAM ? 0 : from.number("retry-backoff", 0);
    return new QueueSettings(
        from.limit("message-ttl"),
        from.limit("expires"),
        from.limit("max-length"),
        from.limit("max-length-bytes"),
        Objects.requireNonNullElse(Overflow.named(from.text("overflow")), Overflow.DROP_HEAD),
        from.text("dead-letter-exchange"),
        from.text("dead-letter-routing-key"),
        Objects.requireNonNullElse(arguments.number("x-max-priority"), 0L).intValue(),
        FieldValue.of(true).equals(arguments.get("x-single-active-consumer")),
        defaultLimit ? DEFAULT_QUORUM_DELIVERY_LIMIT : from.limit("delivery-limit"),
        defaultLimit,
        backoffMs,
        from.number("retry-backoff-max", Math.max(backoffMs, DEFAULT_BACKOFF_MAX_MS)),
        type == QueueType.STREAM ? null : from.delayedRetry(),
        from.limit("max-message-size"),
        from.limit("max-prefetch"),
        from.limit("consumer-timeout"),
        type == QueueType.STREAM ? age(from.text("max-age")) : UNLIMITED,
        arguments.text("x-key-header"),
        from.number("dedup-window", 0),
        Copies.of(arguments, policy));
  }

  private static List<String> keysWherePolicyWins(QueueType type) {
    return switch (type) {
      case CLASSIC -> List.of();
      case QUORUM -> List.of("overflow");
      case STREAM -> List.of("max-age", "max-length-bytes", "initial-cluster-size");
    };
  }

  /** Whether a message that passes the delivery limit leaves the queue. If not, it backs off. */
  public boolean diesPastDeliveryLimit() {
    return !deliveryLimitIsDefault || deadLetterExchange != null;
  }

  /** The settings that are in force, under the keys that a policy has for them. */
  public FieldTable asPolicy(QueueType type) {
    Map<String, Long> limits = new TreeMap<>();
    limits.put("message-ttl", messageTtlMs);
    limits.put("expires", expiresMs);
    limits.put("max-length", maxLength);
    limits.put("max-length-bytes", maxBytes);
    limits.put("delivery-limit", diesPastDeliveryLimit() ? deliveryLimit : UNLIMITED);
    limits.put("retry-backoff", retryBackoffMs > 0 ? retryBackoffMs : UNLIMITED);
    limits.put("retry-backoff-max", retryBackoffMs > 0 ? retryBackoffMaxMs : UNLIMITED);
    limits.put("max-message-size", maxMessageSize);
    limits.put("max-prefetch", maxPrefetch);
    limits.put("consumer-timeout", consumerTimeoutMs);
    limits.put("dedup-window", dedupWindowMs > 0 ? dedupWindowMs : UNLIMITED);
    limits.values().removeIf(limit -> limit == UNLIMITED);
    FieldTable.Builder table = FieldTable.builder();
    limits.forEach((key, limit) -> table.put(key, FieldValue.of(limit)));
    if (delayedRetry != null) {
      table
          .put("delayed-retry-type", delayedRetry.type())
          .put("delayed-retry-min", delayedRetry.minMs())
          .put("delayed-retry-max", delayedRetry.maxMs());
    }
    if (maxAgeMs != UNLIMITED) {
      table.put("max-age", Interval.format(maxAgeMs));
    }
    if (type != QueueType.STREAM && limitsLength()) {
      table.put("overflow", overflow.wireName());
    }
    if (deadLetterExchange != null) {
      table.put("dead-letter-exchange", deadLetterExchange);
      if (deadLetterRoutingKey != null) {
        table.put("dead-letter-routing-key", deadLetterRoutingKey);
      }
    }
    return table.build();
  }

  /** Whether it was asked to make requeued messages wait. */
  public boolean delaysRetries() {
    return retryBackoffMs > 0 || delayedRetry != null;
  }

  /** Whether a publish can find it full. A stream's overflow mode is always the default. */
  public boolean refusesWhenFull() {
    return limitsLength() && overflow != Overflow.DROP_HEAD;
  }

  /** Whether it may need its shard's memory for keys and message ids. */
  public boolean usesKeyMemory() {
    return keyHeader != null || dedupWindowMs > 0;
  }

  public boolean limitsLength() {
    return maxLength != UNLIMITED || maxBytes != UNLIMITED;
  }

  private static long age(@Nullable String interval) {
    long ageMs = Interval.parse(interval);
    return ageMs == Interval.MALFORMED ? UNLIMITED : ageMs;
  }

  private record Sources(FieldTable arguments, FieldTable policy) {
    boolean has(String key) {
      return arguments.get("x-" + key) != null || policy.get(key) != null;
    }

    long limit(String key) {
      return Math.min(orUnlimited(arguments.number("x-" + key)), orUnlimited(policy.number(key)));
    }

    long number(String key, long fallback) {
      Long own = arguments.number("x-" + key);
      return own != null ? own : Objects.requireNonNullElse(policy.number(key), fallback);
    }

    @Nullable String text(String key) {
      String own = arguments.text("x-" + key);
      return own != null ? own : policy.text(key);
    }

    /** As in RabbitMQ, the policy's type wins, and the lower of two times. */
    @Nullable DelayedRetry delayedRetry() {
      String type = policy.text("delayed-retry-type");
      long minMs = limit("delayed-retry-min");
      long maxMs = limit("delayed-retry-max");
      return DelayedRetry.of(
          type != null ? type : text("delayed-retry-type"),
          minMs == UNLIMITED ? 0 : minMs,
          maxMs == UNLIMITED ? 0 : maxMs);
    }

    private static long orUnlimited(@Nullable Long value) {
      return value == null || value < 0 ? UNLIMITED : value;
    }
  }
}
