package dev.warren.broker.topology;

import dev.warren.broker.policy.Policies;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueSettings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue in the topology. Its messages and consumers live in its shard. */
public final class Queue extends BindingTarget implements DeclaredQueue {
  private final boolean forMesh;
  volatile long vhostId;
  volatile boolean paused;
  volatile boolean local = true;
  private volatile QueueDefinition definition;
  private volatile List<String> formerShards = List.of();
  private volatile QueueSettings settings = QueueSettings.DEFAULT;

  Queue(QueueDefinition definition, long vhostId, Policies policies) {
    this.vhostId = vhostId;
    this.definition = definition;
    this.forMesh = definition.name().startsWith(QueueDefinition.MESH_PREFIX);
    if (isHistory()) {
      settings = definition.settingsUnder(FieldTable.EMPTY);
    }
    applyPolicies(policies);
  }

  boolean isHistory() {
    return definition.role() == QueueDefinition.Role.HISTORY;
  }

  @Override
  public QueueDefinition definition() {
    return definition;
  }

  @Override
  public long vhostId() {
    return vhostId;
  }

  @Override
  public String hashName() {
    return "q:" + name();
  }

  @Override
  public QueueSettings settings() {
    return settings;
  }

  @Override
  public boolean isLocal() {
    return local;
  }

  /** Whether it holds the events for another site, and takes nothing else. */
  public boolean isForMesh() {
    return forMesh;
  }

  public boolean isShovelBuffer() {
    return "shovel".equals(definition.arguments().text(Policies.PURPOSE));
  }

  @Override
  public boolean isPaused() {
    return paused;
  }

  void relocate(String shard, QueueDefinition.@Nullable Move move) {
    formerShards =
        Stream.concat(formerShards.stream(), definition.shards().stream()).distinct().toList();
    definition = definition.on(shard, move);
  }

  @Override
  public List<String> formerShards() {
    return formerShards;
  }

  void setArguments(FieldTable arguments, Policies policies) {
    definition = definition.withArguments(arguments);
    applyPolicies(policies);
  }

  /** Returns whether its settings changed. */
  boolean applyPolicies(Policies policies) {
    if (definition.role() != QueueDefinition.Role.ORDINARY) {
      return false;
    }
    FieldTable policy =
        policies.over(definition.arguments()).forQueue(definition.name(), definition.type());
    QueueSettings wanted = definition.settingsUnder(policy);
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
