package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A virtual host's own settings.
 *
 * @param limits {@code max-connections} and {@code max-queues}
 */
@Tag("VhostDefinition")
public record VhostDefinition(
    @Tag("name") String name,
    @Tag("description") String description,
    @Tag("tags") List<String> tags,
    @Tag("defaultQueueType") @Nullable QueueType defaultQueueType,
    @Tag("limits") FieldTable limits,
    @Tag("protectedFromDeletion") boolean protectedFromDeletion,
    @Tag("tracing") boolean tracing) {
  /** The fields that a change can leave as they are. */
  public enum Field {
    @Tag("DESCRIPTION")
    DESCRIPTION,
    @Tag("TAGS")
    TAGS,
    @Tag("DEFAULT_QUEUE_TYPE")
    DEFAULT_QUEUE_TYPE,
    @Tag("LIMITS")
    LIMITS,
    @Tag("PROTECTION")
    PROTECTION,
    @Tag("TRACING")
    TRACING
  }

  public static VhostDefinition named(String name) {
    return new VhostDefinition(name, "", List.of(), null, FieldTable.EMPTY, false, false);
  }

  VhostDefinition withProtection(boolean on) {
    return new VhostDefinition(name, description, tags, defaultQueueType, limits, on, tracing);
  }

  public VhostDefinition withLimits(FieldTable changed) {
    return new VhostDefinition(
        name, description, tags, defaultQueueType, changed, protectedFromDeletion, tracing);
  }

  /** This one, with these fields taken from {@code other}. */
  VhostDefinition keeping(List<Field> kept, VhostDefinition other) {
    return new VhostDefinition(
        name,
        kept.contains(Field.DESCRIPTION) ? other.description : description,
        kept.contains(Field.TAGS) ? other.tags : tags,
        kept.contains(Field.DEFAULT_QUEUE_TYPE) ? other.defaultQueueType : defaultQueueType,
        kept.contains(Field.LIMITS) ? other.limits : limits,
        kept.contains(Field.PROTECTION) ? other.protectedFromDeletion : protectedFromDeletion,
        kept.contains(Field.TRACING) ? other.tracing : tracing);
  }
}
