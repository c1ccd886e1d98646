package dev.warren.federation.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.codec.Octets;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A federation upstream: where a link fetches messages, and how.
 *
 * @param exchange null for the downstream's own name, as is {@code queue}
 * @param keepsQueue whether the upstream's queue outlasts a link that is removed
 */
public record Upstream(
    String name,
    List<BrokerUri> uris,
    @Nullable String exchange,
    @Nullable String queue,
    String consumerTag,
    int prefetch,
    long reconnectDelayMs,
    AckMode ackMode,
    boolean trustsUserId,
    int maxHops,
    @Nullable Long expiresMs,
    @Nullable Long messageTtlMs,
    boolean quorum,
    boolean keepsQueue) {
  public static final String COMPONENT = "federation-upstream";
  public static final String SET_COMPONENT = "federation-upstream-set";

  private static final String URI = "uri";
  private static final String MEMBER = "upstream";
  private static final Set<String> KEYS =
      Set.of(
          """
          uri exchange queue consumer-tag prefetch-count reconnect-delay ack-mode trust-user-id
          max-hops expires message-ttl queue-type resource-cleanup-mode bind-nowait
          channel-use-mode ha-policy"""
              .split("\\s", -1));

  /** Throws a {@link DefinitionException} for the first key that is wrong. */
  public static Upstream read(String vhost, String name, Fields value) {
    List<BrokerUri> uris = BrokerUri.readAll(value, URI);
    return read(name, uris.stream().map(uri -> orIn(vhost, uri)).toList(), value);
  }

  private static Upstream read(String name, List<BrokerUri> uris, Fields value) {
    value.checkKeys(KEYS);
    value.flag("bind-nowait", false);
    isSecond(value, "channel-use-mode", "multiple", "single");
    String tag = "federation-link-" + name;
    int prefetch = (int) value.count("prefetch-count", ShovelSpec.DEFAULT_PREFETCH, 0xFFFF);
    return new Upstream(
        name,
        uris,
        name(value, "exchange"),
        name(value, "queue"),
        Objects.requireNonNullElse(
            name(value, "consumer-tag"), Octets.fitsShortString(tag) ? tag : "federation-link"),
        prefetch == 0 ? 0xFFFF : prefetch,
        1000 * Math.max(1, value.count("reconnect-delay", 5, Integer.MAX_VALUE)),
        AckMode.read(value),
        value.flag("trust-user-id", false),
        (int) positive(value, "max-hops", Short.MAX_VALUE),
        value.has("expires") ? positive(value, "expires", QueueArguments.MAX_DURATION_MS) : null,
        value.has("message-ttl")
            ? value.count("message-ttl", 0, QueueArguments.MAX_DURATION_MS)
            : null,
        isSecond(value, "queue-type", "classic", "quorum"),
        isSecond(value, "resource-cleanup-mode", "default", "never"));
  }

  /** Unlike a shovel's, a URI without a path means the downstream's own virtual host. */
  private static BrokerUri orIn(String vhost, BrokerUri uri) {
    return uri.shown().split("/", -1).length > 3
        ? uri
        : new BrokerUri(
            uri.tls(),
            uri.host(),
            uri.port(),
            vhost,
            uri.user(),
            uri.password(),
            uri.query(),
            uri.shown());
  }

  public static void checkSet(JsonNode members) {
    if (!members.isArray() || !members.valueStream().allMatch(m -> m.path(MEMBER).isTextual())) {
      throw Fields.mustBe("value", "a list of objects that each name an 'upstream'");
    }
    for (JsonNode member : members) {
      if (member.has(URI)) {
        throw new DefinitionException("'uri' belongs in the upstream, and not in a set");
      }
      read(nameIn(member), List.of(), Fields.of(overrides(member)));
    }
  }

  /** The upstream that a member of a set names. */
  public static String nameIn(JsonNode member) {
    return member.path(MEMBER).asText();
  }

  /** An upstream's value, with the keys that a member of a set puts in place of its own. */
  public static Fields overridden(Fields value, JsonNode member) {
    ObjectNode merged = TableJson.NODES.objectNode();
    KEYS.stream().filter(value::has).forEach(key -> merged.set(key, value.required(key)));
    merged.setAll(overrides(member));
    return Fields.of(merged);
  }

  private static ObjectNode overrides(JsonNode member) {
    ObjectNode overrides = member.deepCopy();
    overrides.remove(List.of(MEMBER, URI));
    return overrides;
  }

  /** Forms send an empty text for a name that was left out. */
  private static @Nullable String name(Fields value, String key) {
    String name = value.text(key, "");
    return name.isEmpty() ? null : Fields.checkName(key, name);
  }

  private static long positive(Fields value, String key, long max) {
    long number = value.count(key, 1, max);
    if (number == 0) {
      throw Fields.mustBe(key, "above 0");
    }
    return number;
  }

  private static boolean isSecond(Fields value, String key, String first, String second) {
    String word = value.text(key, first);
    if (!word.equals(first) && !word.equals(second)) {
      throw Fields.mustBe(key, first + " or " + second);
    }
    return word.equals(second);
  }

  /** Names the link that federates an exchange or queue, which may have another name upstream. */
  public static String linkName(String type, String here, String upstream, String there) {
    return type + " " + here + " from " + upstream + (there.equals(here) ? "" : " (" + there + ")");
  }
}
