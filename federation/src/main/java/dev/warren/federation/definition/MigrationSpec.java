package dev.warren.federation.definition;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import java.util.Set;

/**
 * One queue that {@code warren migrate} carries over from another broker, into the queue of the
 * same name and virtual host here.
 *
 * @param awaitsConsumer whether its messages stay where they are until the queue has a consumer
 *     here
 */
public record MigrationSpec(BrokerUri uri, String queue, boolean awaitsConsumer) {
  /**
   * The links' kind, consumer tag and hidden parameters' component. Their connections' names begin
   * with it.
   */
  public static final String KIND = "migration";

  /** Throws a {@link DefinitionException} that says what is wrong. */
  public static MigrationSpec read(Fields entry) {
    entry.checkKeys(Set.of("uri", "queue", "awaits_consumer"));
    return new MigrationSpec(
        readUri(entry),
        Fields.checkName("queue", entry.text("queue")),
        entry.flag("awaits_consumer", false));
  }

  public static BrokerUri readUri(Fields entry) {
    BrokerUri uri = BrokerUri.parse(entry.text("uri"));
    if (uri.isLocal()) {
      throw Fields.mustBe("uri", "that of another broker");
    }
    return uri;
  }

  /** Holds the password. */
  public ObjectNode toJson() {
    return TableJson.NODES
        .objectNode()
        .put("uri", uri.withSecrets())
        .put("queue", queue)
        .put("awaits_consumer", awaitsConsumer);
  }
}
