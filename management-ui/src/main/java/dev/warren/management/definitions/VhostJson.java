package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VhostDefinition.Field;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueType;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the JSON of a virtual host. Versions of RabbitMQ put its fields at the top,
 * under metadata, or in both.
 */
public final class VhostJson {
  public static final String PROTECTED = "protected_from_deletion";

  private static final String TRACING = "tracing";
  private static final String QUEUE_TYPE = "default_queue_type";

  /** As RabbitMQ 3.11 spelt it, and its later releases still read it. */
  private static final String OLDER_QUEUE_TYPE = "defaultqueuetype";

  private VhostJson() {}

  /**
   * The change leaves alone what the entry leaves out. Its definition has that from {@code
   * current}.
   */
  public static Change.PutVhost read(String name, Fields entry, @Nullable VhostDefinition current) {
    VhostDefinition before =
        current != null ? current : VhostDefinition.named(Fields.checkName("name", name));
    Fields withTags = holder(entry, "tags");
    String typeKey =
        entry.has(OLDER_QUEUE_TYPE) && !entry.has(QUEUE_TYPE) ? OLDER_QUEUE_TYPE : QUEUE_TYPE;
    Fields withType = holder(entry, typeKey);
    FieldTable limits = LimitsJson.readForVhost(entry.object("limits"));
    Map<Field, Boolean> given =
        Map.of(
            Field.DESCRIPTION,
            holder(entry, "description").has("description"),
            Field.TAGS,
            withTags.has("tags"),
            Field.DEFAULT_QUEUE_TYPE,
            withType.has(typeKey),
            Field.LIMITS,
            !limits.isEmpty(),
            Field.PROTECTION,
            holder(entry, PROTECTED).has(PROTECTED),
            Field.TRACING,
            entry.has(TRACING));
    VhostDefinition after =
        new VhostDefinition(
            name,
            holder(entry, "description").text("description", before.description()),
            withTags.has("tags") ? withTags.words("tags") : before.tags(),
            withType.has(typeKey) ? queueType(withType.text(typeKey)) : before.defaultQueueType(),
            limits.isEmpty() ? before.limits() : limits,
            holder(entry, PROTECTED).flag(PROTECTED, before.protectedFromDeletion()),
            entry.flag(TRACING, before.tracing()));
    return new Change.PutVhost(
        after,
        EnumSet.allOf(Field.class).stream()
            .filter(field -> !given.getOrDefault(field, false))
            .toList());
  }

  static Change.PutVhost readLimits(VhostDefinition vhost, Fields limits) {
    return new Change.PutVhost(
        vhost.withLimits(LimitsJson.readForVhost(limits)),
        List.copyOf(EnumSet.complementOf(EnumSet.of(Field.LIMITS))));
  }

  private static Fields holder(Fields entry, String key) {
    return entry.has(key) ? entry : entry.object("metadata");
  }

  private static @Nullable QueueType queueType(String name) {
    QueueType type = QueueType.named(name);
    if (type == null && !name.isEmpty() && !name.equals("undefined") && !name.isEmpty()) {
      throw Fields.mustBe(QUEUE_TYPE, "classic, quorum or stream");
    }
    return type;
  }

  /** Writes a virtual host without its limits, which definitions hold as a parameter. */
  public static ObjectNode write(VhostDefinition vhost) {
    ObjectNode metadata = TableJson.NODES.objectNode().put("description", vhost.description());
    metadata.set("tags", TableJson.texts(vhost.tags()));
    if (vhost.defaultQueueType() != null) {
      metadata.put(QUEUE_TYPE, vhost.defaultQueueType().wireName());
    }
    ObjectNode entry = TableJson.NODES.objectNode().put("name", vhost.name());
    entry.setAll(metadata);
    if (vhost.protectedFromDeletion()) {
      metadata.put(PROTECTED, true);
    }
    if (vhost.tracing()) {
      entry.put(TRACING, true);
    }
    return entry.set("metadata", metadata);
  }
}
