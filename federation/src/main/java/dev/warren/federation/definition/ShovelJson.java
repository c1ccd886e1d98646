package dev.warren.federation.definition;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.ShovelSpec.Destination;
import dev.warren.federation.definition.ShovelSpec.Source;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and checks a dynamic shovel's parameter, including the older spellings of its keys. */
public final class ShovelJson {
  public static final String COMPONENT = "shovel";

  private static final Set<String> KEYS =
      words(
          """
          src-uri src-protocol src-queue-args src-predeclared src-consumer-args src-consumer-name
          src-prefetch-count prefetch-count src-delete-after delete-after dest-uri dest-protocol
          dest-queue-args dest-predeclared dest-add-forward-headers add-forward-headers
          dest-add-timestamp-header add-timestamp-header ack-mode reconnect-delay on-unroutable
          internal internal_owner
          """);
  private static final Set<String> AMQP091_KEYS =
      words(
          """
          src-queue src-exchange src-exchange-key dest-queue dest-exchange dest-exchange-key
          dest-publish-properties publish-properties
          """);
  private static final Set<String> AMQP10_KEYS =
      words(
          """
          src-address dest-address dest-properties dest-application-properties
          dest-message-annotations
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
    checkKeys(value);
    AckMode ackMode = AckMode.read(value);
    long delaySeconds = value.count("reconnect-delay", 0, Integer.MAX_VALUE);
    return new ShovelSpec(
        source(value),
        destination(value),
        ackMode,
        Unroutable.read(value),
        delaySeconds == 0 ? ShovelSpec.DEFAULT_RECONNECT_DELAY_MS : delaySeconds * 1000);
  }

  private static boolean isAmqp10(Fields value, String side) {
    String protocol = value.text(side + "protocol", "amqp091");
    if (!List.of("amqp091", "amqp10", "local").contains(protocol)) {
      throw Fields.mustBe(side + "protocol", "amqp091, amqp10 or local");
    }
    return protocol.equals("amqp10");
  }

  private static void checkKeys(Fields value) {
    Set<String> known = new HashSet<>(KEYS);
    known.addAll(AMQP091_KEYS);
    known.addAll(AMQP10_KEYS);
    value.checkKeys(known);
    for (String side : List.of("src-", "dest-")) {
      boolean amqp10 = isAmqp10(value, side);
      for (String key : amqp10 ? AMQP091_KEYS : AMQP10_KEYS) {
        if (value.has(key) && key.startsWith("src-") == side.equals("src-")) {
          throw new DefinitionException(
              "'%s' needs the '%sprotocol' %s".formatted(key, side, amqp10 ? "amqp091" : "amqp10"));
        }
      }
    }
  }

  /** Reads the keys of the source. */
  public static Source source(Fields value) {
    Amqp10Node node = isAmqp10(value, "src-") ? Amqp10Node.read(value, "src-") : null;
    List<BrokerUri> uris =
        node == null ? BrokerUri.readAll(value, "src-uri") : node.uris(value, "src-");
    String queue = node == null ? name(value, "src-queue") : node.queue();
    String exchange = name(value, "src-exchange");
    if ((queue == null) == (exchange == null)) {
      throw new DefinitionException("exactly one of 'src-queue' and 'src-exchange' must be given");
    }
    Fields.checkName(
        queue == null ? "src-exchange" : "src-queue",
        queue == null ? value.text("src-exchange") : queue);
    long deleteAfter = deleteAfter(value, spelling(value, "src-", "delete-after"));
    if (node != null && deleteAfter == Source.QUEUE_LENGTH) {
      throw Fields.mustBe(
          "src-delete-after", "never or a number, as AMQP 1.0 tells no queue's length");
    }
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
        deleteAfter);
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

  /** Reads the keys of the destination. */
  public static Destination destination(Fields value) {
    Amqp10Node node = isAmqp10(value, "dest-") ? Amqp10Node.read(value, "dest-") : null;
    List<BrokerUri> uris =
        node == null ? BrokerUri.readAll(value, "dest-uri") : node.uris(value, "dest-");
    String queue = node == null ? name(value, "dest-queue") : node.queue();
    if (queue != null && value.has("dest-exchange")) {
      throw new DefinitionException("only one of 'dest-queue' and 'dest-exchange' may be given");
    }
    return new Destination(
        uris,
        List.of(),
        queue == null ? null : Fields.checkName("dest-queue", queue),
        queueArguments(value, "dest-"),
        node == null ? name(value, "dest-exchange") : node.exchange(),
        node == null ? name(value, "dest-exchange-key") : node.key(),
        properties(value.object(spelling(value, "dest-", "publish-properties"))),
        value.flag(spelling(value, "dest-", "add-forward-headers"), false),
        value.flag(spelling(value, "dest-", "add-timestamp-header"), false),
        node == null ? null : Amqp10Sections.read(value));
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
