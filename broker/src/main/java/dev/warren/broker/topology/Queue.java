package dev.warren.broker.topology;

import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.policy.QueueType;
import dev.warren.codec.FieldTable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue in the topology. Its messages and consumers live in its shard. */
public final class Queue extends Target {
  private final boolean forMesh;
  volatile boolean paused;
  private volatile QueueDefinition definition;
  private volatile List<String> formerShards = List.of();
  private volatile QueueSettings settings = QueueSettings.DEFAULT;

  Queue(QueueDefinition definition, Policies policies) {
    this.definition = definition;
    this.forMesh = definition.name().startsWith(MeshPeer.QUEUE_PREFIX);
    obey(policies);
  }

  public QueueDefinition definition() {
    return definition;
  }

  public long id() {
    return definition.id();
  }

  @Override
  public String hashName() {
    return "q:" + name();
  }

  public String name() {
    return definition.name();
  }

  public QueueSettings settings() {
    return settings;
  }

  /** Whether a body of this size would not fit even if the queue were empty. */
  public boolean isTooSmallFor(int bodySize) {
    return bodySize > settings.maxMessageSize()
        || (definition.type() != QueueType.STREAM && bodySize > settings.maxBytes());
  }

  /** Whether it holds the events for another site, and takes nothing else. */
  public boolean isForMesh() {
    return forMesh;
  }

  public boolean isShovelBuffer() {
    return "shovel".equals(definition.arguments().text(Policies.PURPOSE));
  }

  /** Whether an operator has stopped its deliveries. */
  public boolean isPaused() {
    return paused;
  }

  /** Whether it lives in this shard, or is moving out of it. */
  public boolean concerns(String shard) {
    return definition.shards().contains(shard);
  }

  void relocate(String shard, QueueDefinition.@Nullable Move move) {
    formerShards =
        Stream.concat(formerShards.stream(), definition.shards().stream()).distinct().toList();
    definition = definition.on(shard, move);
  }

  /** Where this node has seen it before. A session may still have publishes on their way there. */
  public List<String> formerShards() {
    return formerShards;
  }

  /** Returns whether its settings changed. */
  boolean obey(Policies policies) {
    if (definition.role() != QueueDefinition.Role.ORDINARY) {
      return false;
    }
    FieldTable policy =
        policies.over(definition.arguments()).forQueue(definition.name(), definition.type());
    QueueSettings wanted = QueueSettings.of(definition.type(), definition.arguments(), policy);
    if (wanted.equals(settings)) {
      return false;
    }
    settings = wanted;
    return true;
  }

  @Override
  boolean outlivesRestart() {
    return definition.outlivesRestart();
  }
}
