package dev.warren.broker.session;

import dev.warren.broker.counting.ConsumerTimeouts;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.events.Events;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.node.Interceptors;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.pressure.InFlight;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.request.ShardDirectory;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What all sessions of a node share.
 *
 * @param transactions the memory for messages that await a commit
 */
public record Services(
    Topology topology,
    NodeRuntime runtime,
    ClientLimits limits,
    Alarms alarms,
    InFlight inFlight,
    MemoryBudget transactions,
    DropCounts drops,
    Counters counters,
    ConsumerTimeouts consumerTimeouts,
    Events events,
    Interceptors interceptors,
    InstantSource clock) {
  public TopologyLog topologyLog() {
    return runtime.topologyLog();
  }

  /**
   * Returns why this node must have no such session, or null.
   *
   * @param isConnection false for one of the HTTP API, through which an operator may look into a
   *     standby's queues
   */
  public @Nullable String closedBecause(boolean isConnection) {
    SiteRole role = topology.role();
    return role.serves() || (role.isStandby() && !isConnection)
        ? runtime.closedBecause()
        : role.refusal();
  }

  public NodeRules rules() {
    return limits.rules();
  }

  /**
   * Commits changes for a client, whose user the events then name. See {@link
   * TopologyLog#commitOrGiveUp}.
   */
  public CompletableFuture<Void> commitAs(String user, List<Change> changes) {
    return topology.ownChanges().commitAs(user, changes, topologyLog()::commitOrGiveUp);
  }

  public ShardDirectory shards() {
    return runtime.shards();
  }
}
