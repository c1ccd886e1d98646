package dev.warren.broker.policy;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.DelayedRetry;
import dev.warren.queues.definition.Interval;
import dev.warren.queues.definition.Overflow;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a new queue. Refusals are worded as RabbitMQ words them. */
public final class QueueArguments {
  /** Ten years. */
  public static final long MAX_DURATION_MS = 315_360_000_000L;

  /** The arguments that two declarations of one queue must agree on. */
  public static final List<String> COMPARED =
      List.of(
          "x-expires",
          "x-message-ttl",
          "x-dead-letter-exchange",
          "x-dead-letter-routing-key",
          "x-dead-letter-strategy",
          "x-max-length",
          "x-max-length-bytes",
          "x-max-priority",
          "x-overflow",
          "x-queue-mode",
          "x-queue-version",
          "x-single-active-consumer",
          "x-queue-master-locator",
          "x-queue-leader-locator",
          "x-quorum-initial-group-size",
          "x-delivery-limit",
          "x-retry-backoff",
          "x-retry-backoff-max",
          "x-delayed-retry-type",
          "x-delayed-retry-min",
          "x-delayed-retry-max",
          "x-max-message-size",
          "x-max-prefetch",
          "x-max-age",
          "x-key-header",
          "x-dedup-window");

  /** A stream refuses these arguments, which would remove or reorder its records. */
  private static final List<String> NOT_FOR_STREAMS =
      List.of(
          "x-expires",
          "x-message-ttl",
          "x-dead-letter-exchange",
          "x-dead-letter-routing-key",
          "x-dead-letter-strategy",
          "x-max-length",
          "x-max-priority",
          "x-overflow",
          "x-queue-mode",
          "x-queue-version",
          "x-single-active-consumer",
          "x-quorum-initial-group-size",
          "x-delivery-limit",
          "x-retry-backoff",
          "x-retry-backoff-max",
          "x-delayed-retry-type",
          "x-delayed-retry-min",
          "x-delayed-retry-max");

  private static final List<String> ONLY_FOR_STREAMS =
      List.of("x-max-age", "x-stream-max-segment-size-bytes", "x-stream-filter-size-bytes");

  /** Checks one argument. The function returns what is wrong with a value, or null. */
  private record Rule(String key, Function<FieldValue, @Nullable String> fault) {}

  private static final List<Rule> RULES =
      List.of(
          integer("x-expires", 1, MAX_DURATION_MS),
          integer("x-message-ttl", 0, MAX_DURATION_MS),
          text("x-dead-letter-routing-key", key -> true, key -> ""),
          integer("x-max-length", 0, Long.MAX_VALUE),
          integer("x-max-length-bytes", 0, Long.MAX_VALUE),
          integer("x-max-priority", 0, 255),
          integer("x-delivery-limit", Long.MIN_VALUE, Long.MAX_VALUE),
          integer("x-quorum-initial-group-size", 1, Long.MAX_VALUE),
          integer("x-retry-backoff", 0, MAX_DURATION_MS),
          integer("x-retry-backoff-max", 0, MAX_DURATION_MS),
          integer("x-delayed-retry-min", 0, MAX_DURATION_MS),
          integer("x-delayed-retry-max", 0, MAX_DURATION_MS),
          text(
              "x-delayed-retry-type",
              DelayedRetry.TYPES::contains,
              type -> "\"must be one of " + String.join(", ", DelayedRetry.TYPES) + "\""),
          integer("x-consumer-disconnected-timeout", 0, Long.MAX_VALUE),
          integer("x-max-message-size", 1, Long.MAX_VALUE),
          integer("x-max-prefetch", 1, Long.MAX_VALUE),
          integer("x-dedup-window", 0, MAX_DURATION_MS),
          integer("x-initial-cluster-size", 1, Long.MAX_VALUE),
          integer("x-stream-max-segment-size-bytes", 0, 3_000_000_000L),
          integer("x-stream-filter-size-bytes", 16, 255),
          text(
              "x-max-age",
              age -> Interval.parse(age) != Interval.MALFORMED,
              age -> "invalid_max_age"),
          text("x-key-header", name -> !name.isEmpty(), name -> "\"must name a header\""),
          text("x-overflow", mode -> Overflow.named(mode) != null, mode -> "invalid_overflow"),
          text(
              "x-dead-letter-strategy",
              List.of("at-most-once", "at-least-once")::contains,
              strategy -> "invalid_dlx_strategy"),
          text(
              "x-queue-mode",
              List.of("default", "lazy")::contains,
              mode -> "\"unsupported queue mode '" + mode + "'\""),
          text(
              "x-queue-leader-locator",
              List.of("client-local", "balanced", "random", "least-leaders")::contains,
              locator -> "invalid_queue_locator_arg"),
          text(
              "x-queue-type",
              type -> QueueType.named(type) != null || type.equals("undefined"),
              type -> "\"unsupported queue type '" + type + "'\""),
          new Rule("x-queue-version", QueueArguments::versionFault),
          new Rule(
              "x-single-active-consumer",
              value -> value instanceof FieldValue.Bool ? null : unacceptable(value)));

  private QueueArguments() {}

  /**
   * Throws for the first invalid argument.
   *
   * @param queue the queue as error texts name it
   */
  public static void check(FieldTable arguments, QueueType type, String queue) {
    for (String key : type == QueueType.STREAM ? NOT_FOR_STREAMS : List.<String>of()) {
      if (arguments.get(key) != null) {
        throw notForType(key, queue, type);
      }
    }
    if (arguments.get("x-key-header") != null && arguments.get("x-max-priority") != null) {
      throw invalid("x-max-priority", queue, "\"priorities would reorder the messages of a key\"");
    }
    for (Rule rule : RULES) {
      FieldValue value = arguments.get(rule.key);
      String fault = value == null ? null : rule.fault.apply(value);
      if (fault != null) {
        throw invalid(rule.key, queue, fault);
      }
    }
    for (String key : type == QueueType.STREAM ? List.<String>of() : ONLY_FOR_STREAMS) {
      if (arguments.get(key) != null) {
        throw notForType(key, queue, type);
      }
    }
    checkExchangeName(arguments, "x-dead-letter-exchange", queue);
    if (arguments.get("x-dead-letter-routing-key") != null
        && arguments.get("x-dead-letter-exchange") == null) {
      throw invalid("x-dead-letter-routing-key", queue, "routing_key_but_no_dlx_defined");
    }
  }

  public static void checkExchangeName(FieldTable arguments, String key, String resource) {
    FieldValue value = arguments.get(key);
    if (value != null && value.asText() == null) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED,
          "invalid type '%s' for arg '%s' in %s".formatted(value.typeName(), key, resource));
    }
  }

  public static AmqpException invalid(String key, String queue, String fault) {
    return new AmqpException(
        ReplyCode.PRECONDITION_FAILED, "invalid arg '%s' for %s: %s".formatted(key, queue, fault));
  }

  public static AmqpException notForType(String key, String queue, QueueType type) {
    return new AmqpException(
        ReplyCode.PRECONDITION_FAILED,
        "invalid arg '%s' for %s of queue type rabbit_%s_queue"
            .formatted(key, queue, type.wireName()));
  }

  public static String notAnInteger(FieldValue value) {
    return "\"expected integer, got " + value.typeName() + "\"";
  }

  private static Rule integer(String key, long min, long max) {
    return new Rule(
        key,
        value -> {
          Long number = value.asLong();
          if (number == null) {
            return notAnInteger(value);
          } else if (number < min) {
            return (number == 0
                    ? "{value_zero,"
                    : number < 0 ? "{value_negative," : "{value_too_small,")
                + number
                + "}";
          } else if (number > max) {
            return (max == MAX_DURATION_MS ? "{value_too_large," : "{max_value_exceeded,")
                + number
                + "}";
          }
          return null;
        });
  }

  private static Rule text(String key, Predicate<String> valid, UnaryOperator<String> fault) {
    return new Rule(
        key,
        value -> {
          String text = value.asText();
          if (text == null) {
            return unacceptable(value);
          } else if (!Octets.fitsShortString(text)) {
            return "{value_too_long,255}";
          }
          return valid.test(text) ? null : fault.apply(text);
        });
  }

  private static @Nullable String versionFault(FieldValue value) {
    Long version = value.asLong();
    if (version == null) {
      return notAnInteger(value);
    }
    return version == 1 || version == 2 ? null : "\"unsupported queue version '" + version + "'\"";
  }

  public static String unacceptable(FieldValue value) {
    return "{unacceptable_type," + value.typeName() + "}";
  }
}
