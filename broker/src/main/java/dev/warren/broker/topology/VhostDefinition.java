package dev.warren.broker.topology;

import dev.warren.broker.policy.QueueType;
import dev.warren.codec.FieldTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A virtual host's own settings.
 *
 * @param limits {@code max-connections} and {@code max-queues}
 */
public record VhostDefinition(
    String name,
    String description,
    List<String> tags,
    @Nullable QueueType defaultQueueType,
    FieldTable limits,
    boolean protectedFromDeletion) {
  public static VhostDefinition named(String name) {
    return new VhostDefinition(name, "", List.of(), null, FieldTable.EMPTY, false);
  }

  public VhostDefinition withProtection(boolean on) {
    return new VhostDefinition(name, description, tags, defaultQueueType, limits, on);
  }
}
