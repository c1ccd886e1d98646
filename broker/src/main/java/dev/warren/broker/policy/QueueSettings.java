package dev.warren.broker.policy;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a queue's arguments and policies add up to. Of two limits the lower applies; otherwise the
 * argument wins. A limit that is not set is {@link #UNLIMITED}.
 *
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
    long retryBackoffMs,
    long retryBackoffMaxMs,
    long maxMessageSize,
    long maxPrefetch,
    long consumerTimeoutMs,
    long maxAgeMs,
    @Nullable String keyHeader,
    long dedupWindowMs,
    Copies copies) {
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final long DEFAULT_BACKOFF_MAX_MS = 300_000;

  public static final QueueSettings DEFAULT = of(FieldTable.EMPTY, FieldTable.EMPTY);

  /** As in RabbitMQ, a quorum queue takes a policy's overflow mode before its own. */
  public static QueueSettings of(QueueType type, FieldTable arguments, FieldTable policy) {
    if (type == QueueType.STREAM) {
      // A catch-all policy must not expire a stream or its records.
      FieldTable fitting = policy;
      for (String argument : QueueArguments.NOT_FOR_STREAMS) {
        fitting = fitting.without(argument.substring("x-".length()));
      }
      return of(arguments, fitting);
    }
    boolean overruled = type == QueueType.QUORUM && policy.get("overflow") != null;
    return of(overruled ? arguments.without("x-overflow") : arguments, policy);
  }

  public static QueueSettings of(FieldTable arguments, FieldTable policy) {
    Sources from = new Sources(arguments, policy);
    long backoffMs = from.number("retry-backoff", 0);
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
        from.limit("delivery-limit"),
        backoffMs,
        from.number("retry-backoff-max", Math.max(backoffMs, DEFAULT_BACKOFF_MAX_MS)),
        from.limit("max-message-size"),
        from.limit("max-prefetch"),
        from.limit("consumer-timeout"),
        Math.min(age(arguments.text("x-max-age")), age(policy.text("max-age"))),
        arguments.text("x-key-header"),
        from.number("dedup-window", 0),
        Copies.of(arguments, policy));
  }

  private static long age(@Nullable String interval) {
    long ageMs = Interval.parse(interval);
    return ageMs == Interval.MALFORMED ? UNLIMITED : ageMs;
  }

  private record Sources(FieldTable arguments, FieldTable policy) {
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

    private static long orUnlimited(@Nullable Long value) {
      return value == null || value < 0 ? UNLIMITED : value;
    }
  }
}
