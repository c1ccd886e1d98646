package dev.warren.federation.definition;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.ShovelSpec.Destination;
import dev.warren.federation.definition.ShovelSpec.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and checks a dynamic shovel's parameter, including the older spellings of its keys. */
public final class ShovelJson {
  public static final String COMPONENT = "shovel";

  private static final Set<String> KEYS =
      words(
          """
          src-uri src-protocol src-queue src-queue-args src-predeclared src-exchange
          src-exchange-key src-consumer-args src-consumer-name src-prefetch-count prefetch-count
          src-delete-after delete-after dest-uri dest-protocol dest-queue dest-queue-args
          dest-predeclared dest-exchange dest-exchange-key dest-publish-properties
          publish-properties dest-add-forward-headers add-forward-headers
          dest-add-timestamp-header add-timestamp-header ack-mode reconnect-delay on-unroutable
          internal internal_owner
          """);
  private static final Set<String> PROPERTIES =
      words(
          """
          content_type content_encoding headers delivery_mode priority correlation_id reply_to
          expiration message_id timestamp type user_id app_id cluster_id
          """);

  private ShovelJson() {}

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+", -1));
  }

  /** Throws a {@link DefinitionException} for the first key that is wrong. */
  public static ShovelSpec read(Fields value) {
    for (String key : List.of("src-protocol", "dest-protocol")) {
      if (!List.of("amqp091", "local").contains(value.text(key, "amqp091"))) {
        throw Fields.mustBe(key, "amqp091 or local: AMQP 1.0 is not supported");
      }
    }
    value.checkKeys(KEYS);
    AckMode ackMode = AckMode.read(value);
    long delaySeconds = value.count("reconnect-delay", 0, Integer.MAX_VALUE);
    return new ShovelSpec(
        source(value),
        destination(value),
        ackMode,
        Unroutable.read(value),
        delaySeconds == 0 ? ShovelSpec.DEFAULT_RECONNECT_DELAY_MS : delaySeconds * 1000);
  }

  private static Source source(Fields value) {
    List<BrokerUri> uris = BrokerUri.readAll(value, "src-uri");
    String queue = name(value, "src-queue");
    String exchange = name(value, "src-exchange");
    if ((queue == null) == (exchange == null)) {
      throw new DefinitionException("exactly one of 'src-queue' and 'src-exchange' must be given");
    }
    Fields.checkName(
        queue == null ? "src-exchange" : "src-queue",
        value.text("src-queue", value.text("src-exchange", "")));
    String key = name(value, "src-exchange-key");
    int prefetch = (int) value.count(spelling(value, "src-", "prefetch-count"), 0, 1_000_000_000);
    return new Source(
        uris,
        List.of(),
        queue == null ? "" : queue,
        queueArguments(value, "src-"),
        exchange,
        key == null ? "" : key,
        value.object("src-consumer-args").toTable(),
        prefetch == 0 ? ShovelSpec.DEFAULT_PREFETCH : prefetch,
        deleteAfter(value, spelling(value, "src-", "delete-after")));
  }

  private static long deleteAfter(Fields value, String key) {
    String given = value.has(key) ? value.required(key).asText() : "never";
    if (given.matches("\\d{1,18}")) {
      return Long.parseLong(given);
    }
    return switch (given) {
      case "never" -> Source.NEVER;
      case "queue-length" -> Source.QUEUE_LENGTH;
      default -> throw Fields.mustBe(key, "never, queue-length or a number of messages");
    };
  }

  private static Destination destination(Fields value) {
    List<BrokerUri> uris = BrokerUri.readAll(value, "dest-uri");
    String queue = name(value, "dest-queue");
    if (queue != null && value.has("dest-exchange")) {
      throw new DefinitionException("only one of 'dest-queue' and 'dest-exchange' may be given");
    }
    return new Destination(
        uris,
        List.of(),
        queue == null ? null : Fields.checkName("dest-queue", queue),
        queueArguments(value, "dest-"),
        name(value, "dest-exchange"),
        name(value, "dest-exchange-key"),
        properties(value.object(spelling(value, "dest-", "publish-properties"))),
        value.flag(spelling(value, "dest-", "add-forward-headers"), false),
        value.flag(spelling(value, "dest-", "add-timestamp-header"), false));
  }

  private static @Nullable FieldTable queueArguments(Fields value, String side) {
    FieldTable arguments = value.object(side + "queue-args").toTable();
    return value.flag(side + "predeclared", false) ? null : arguments;
  }

  /** Message properties by their names in the protocol, such as {@code delivery_mode}. */
  public static BasicProperties properties(Fields given) {
    given.checkKeys(PROPERTIES);
    return new BasicProperties(
        octets(given, "content_type"),
        octets(given, "content_encoding"),
        given.has("headers") ? given.object("headers").toTable() : null,
        octet(given, "delivery_mode"),
        octet(given, "priority"),
        octets(given, "correlation_id"),
        octets(given, "reply_to"),
        given.has("expiration")
            ? Octets.of(Long.toString(given.count("expiration", 0, QueueArguments.MAX_DURATION_MS)))
            : null,
        octets(given, "message_id"),
        given.has("timestamp") ? Long.valueOf(given.count("timestamp", 0, Long.MAX_VALUE)) : null,
        octets(given, "type"),
        octets(given, "user_id"),
        octets(given, "app_id"),
        octets(given, "cluster_id"));
  }

  private static @Nullable Integer octet(Fields given, String key) {
    return given.has(key) ? Integer.valueOf((int) given.count(key, 0, 255)) : null;
  }

  private static @Nullable Octets octets(Fields given, String key) {
    String text = name(given, key);
    return text == null ? null : Octets.of(text);
  }

  private static @Nullable String name(Fields value, String key) {
    return value.has(key) ? value.shortText(key) : null;
  }

  /** Older versions wrote some keys without their side. */
  private static String spelling(Fields value, String side, String key) {
    return value.has(side + key) ? side + key : key;
  }
}
