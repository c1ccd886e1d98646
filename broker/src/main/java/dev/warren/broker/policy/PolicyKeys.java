package dev.warren.broker.policy;

import static dev.warren.broker.policy.QueueArguments.MAX_DURATION_MS;
import static java.util.Map.entry;

import dev.warren.broker.access.NamePattern;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.DelayedRetry;
import dev.warren.queues.definition.Interval;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Validates a policy's definition against the keys of RabbitMQ 3.13 to 4.3, and Warren's own. */
public final class PolicyKeys {
  private record Rule(String expected, Predicate<FieldValue> accepts) {}

  private static final Rule NAME = text("text of at most 255 bytes", Octets::fitsShortString);
  private static final Rule COUNT = atLeast(0);
  private static final Rule MILLISECONDS = between(0, MAX_DURATION_MS);
  private static final Rule PROMOTION = oneOf("always", "when-synced");

  private static final Map<String, Rule> RULES =
      Map.ofEntries(
          entry("alternate-exchange", NAME),
          entry(
              "trail-header",
              text(
                  "the name of a header, of 1 to 255 bytes",
                  name -> !name.isEmpty() && Octets.fitsShortString(name))),
          entry("dead-letter-exchange", NAME),
          entry("dead-letter-routing-key", NAME),
          entry("dead-letter-strategy", oneOf("at-most-once", "at-least-once")),
          entry("message-ttl", MILLISECONDS),
          entry("expires", between(1, MAX_DURATION_MS)),
          entry("consumer-timeout", MILLISECONDS),
          entry("max-length", COUNT),
          entry("max-length-bytes", COUNT),
          entry("overflow", oneOf("drop-head", "reject-publish", "reject-publish-dlx")),
          entry("delivery-limit", new Rule("a whole number", value -> value.asLong() != null)),
          entry("max-message-size", atLeast(1)),
          entry("max-prefetch", atLeast(1)),
          entry("retry-backoff", MILLISECONDS),
          entry("retry-backoff-max", MILLISECONDS),
          entry("delayed-retry-type", oneOf(DelayedRetry.TYPES.toArray(String[]::new))),
          entry("delayed-retry-min", between(1, MAX_DURATION_MS)),
          entry("delayed-retry-max", between(1, MAX_DURATION_MS)),
          entry("consumer-disconnected-timeout", COUNT),
          entry("dedup-window", MILLISECONDS),
          entry("max-in-memory-length", COUNT),
          entry("max-in-memory-bytes", COUNT),
          entry("queue-mode", oneOf("default", "lazy")),
          entry("queue-version", between(1, 2)),
          entry("queue-master-locator", oneOf("min-masters", "client-local", "random", "balanced")),
          entry(
              "queue-leader-locator", oneOf("client-local", "balanced", "random", "least-leaders")),
          entry("initial-cluster-size", COUNT),
          entry("target-group-size", atLeast(1)),
          entry(
              "max-age",
              text(
                  "a number and one of Y, M, D, h, m and s, such as 7D",
                  age -> Interval.parse(age) != Interval.MALFORMED)),
          entry("stream-max-segment-size-bytes", between(0, 3_000_000_000L)),
          entry("stream-filter-size-bytes", between(16, 255)),
          entry("federation-upstream", NAME),
          entry("federation-upstream-set", NAME),
          entry("federation-upstream-pattern", text("a regular expression", NamePattern::isValid)),
          entry("ha-mode", oneOf("all", "exactly", "nodes")),
          entry(
              "ha-params",
              new Rule(
                  "a number above 0 or a list of node names",
                  value -> isCount(value) || isNodeList(value))),
          entry("ha-sync-mode", oneOf("automatic", "manual")),
          entry("ha-sync-batch-size", atLeast(1)),
          entry("ha-promote-on-shutdown", PROMOTION),
          entry("ha-promote-on-failure", PROMOTION));

  private static final Set<String> FOR_OPERATORS =
      Set.of(
          "expires",
          "message-ttl",
          "max-length",
          "max-length-bytes",
          "max-in-memory-length",
          "max-in-memory-bytes",
          "delivery-limit",
          "delayed-retry-type",
          "delayed-retry-min",
          "delayed-retry-max",
          "overflow",
          "queue-version",
          "target-group-size",
          "ha-mode",
          "ha-params",
          "ha-sync-mode",
          "max-message-size",
          "max-prefetch");

  private PolicyKeys() {}

  /** Returns the first thing that is wrong with a definition, or null. */
  public static @Nullable String fault(FieldTable definition, boolean operator) {
    if (definition.isEmpty()) {
      return "'definition' is empty";
    }
    for (var field : definition.entries().entrySet()) {
      String key = field.getKey();
      Rule rule = RULES.get(key);
      if (rule == null) {
        return "'" + key + "' is not a policy key";
      } else if (operator && !FOR_OPERATORS.contains(key)) {
        return "an operator policy cannot set '" + key + "'";
      } else if (!rule.accepts.test(field.getValue())) {
        return "'" + key + "' must be " + rule.expected;
      }
    }
    if (definition.entries().keySet().stream().filter(k -> k.startsWith("federation-")).count()
        > 1) {
      return "only one of 'federation-upstream', 'federation-upstream-set' and"
          + " 'federation-upstream-pattern' can be set";
    }
    String retryFault = delayedRetryFault(definition);
    return retryFault != null ? retryFault : mirroringFault(definition);
  }

  private static @Nullable String delayedRetryFault(FieldTable definition) {
    String type = Objects.toString(definition.text("delayed-retry-type"), "disabled");
    Long min = definition.number("delayed-retry-min");
    Long max = definition.number("delayed-retry-max");
    if (min == null) {
      return type.equals("disabled")
          ? null
          : "delayed-retry-type '" + type + "' needs 'delayed-retry-min'";
    }
    return max != null && max < min
        ? "'delayed-retry-max' must not be less than 'delayed-retry-min'"
        : null;
  }

  private static @Nullable String mirroringFault(FieldTable definition) {
    FieldValue params = definition.get("ha-params");
    return switch (Objects.toString(definition.text("ha-mode"), "")) {
      case "exactly" -> isCount(params) ? null : "ha-mode 'exactly' needs a number in 'ha-params'";
      case "nodes" -> isNodeList(params) ? null : "ha-mode 'nodes' needs a list in 'ha-params'";
      default -> params == null ? null : "'ha-params' needs ha-mode 'exactly' or 'nodes'";
    };
  }

  private static boolean isCount(@Nullable FieldValue value) {
    return value != null && atLeast(1).accepts.test(value);
  }

  private static boolean isNodeList(@Nullable FieldValue value) {
    return value instanceof FieldValue.Array nodes
        && !nodes.values().isEmpty()
        && nodes.values().stream().allMatch(NAME.accepts);
  }

  private static Rule atLeast(long min) {
    return new Rule("a whole number, at least " + min, between(min, Long.MAX_VALUE).accepts);
  }

  private static Rule between(long min, long max) {
    return new Rule(
        "a whole number from " + min + " to " + max,
        value -> {
          Long number = value.asLong();
          return number != null && number >= min && number <= max;
        });
  }

  private static Rule oneOf(String... choices) {
    return text(String.join(" or ", choices), List.of(choices)::contains);
  }

  private static Rule text(String expected, Predicate<String> valid) {
    return new Rule(
        expected,
        value -> {
          String text = value.asText();
          return text != null && valid.test(text);
        });
  }
}
