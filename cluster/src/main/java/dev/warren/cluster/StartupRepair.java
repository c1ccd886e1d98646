package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.LocalTopologyLog;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.RosterChange;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the topology in order before a starting node serves. It imports a single node's topology
 * into a new cluster, finishes a forced recovery, and removes the transient queues of the node's
 * last run.
 */
final class StartupRepair {
  private static final Logger LOG = LoggerFactory.getLogger(StartupRepair.class);

  private final String self;
  private final NodeResources resources;
  private final TopologyGroup group;
  private final Proposer proposer;
  private final ClusterShards shards;

  StartupRepair(
      String self,
      NodeResources resources,
      TopologyGroup group,
      Proposer proposer,
      ClusterShards shards) {
    this.self = self;
    this.resources = resources;
    this.group = group;
    this.proposer = proposer;
    this.shards = shards;
  }

  private interface Step {
    CompletableFuture<Void> take() throws IOException;
  }

  /** Runs the steps in order, on the given loop. */
  CompletableFuture<Void> run(NodeIdentity identity, Loop loop) {
    NodeIdentity.Stored stored = identity.stored();
    ClusterOrigin origin = Objects.requireNonNull(stored.origin());
    CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
    if (origin.seeder().equals(self)) {
      done = then(done, loop, this::importOwnTopology);
      done =
          then(
              done,
              loop,
              () -> {
                Directories.deleteTree(ownTopology(resources));
                return CompletableFuture.completedFuture(null);
              });
    } else {
      done =
          LifecycleWaits.when(
              loop,
              resources.topology()::isSeeded,
              () -> LOG.warn("Waiting for node {} to supply the first topology", origin.seeder()));
    }
    if (stored.alone()) {
      done = then(done, loop, () -> dismissLostMembers(stored.groups()));
      done =
          then(
              done,
              loop,
              () -> {
                identity.setAlone(origin, false);
                return CompletableFuture.completedFuture(null);
              });
    }
    return then(
        then(done, loop, this::dropTransient),
        group.linkSet.loop(),
        () -> {
          shards.recoverLocal();
          return CompletableFuture.completedFuture(null);
        });
  }

  private static CompletableFuture<Void> then(
      CompletableFuture<Void> before, Loop loop, Step step) {
    return before.thenComposeAsync(
        none -> {
          try {
            return step.take();
          } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
          }
        },
        loop);
  }

  static Path ownTopology(NodeResources resources) {
    return resources.data().resolve(SingleNode.TOPOLOGY_DIRECTORY);
  }

  /**
   * Commits a single node's topology to its new cluster. Its queues then move to replicated shards.
   */
  CompletableFuture<Void> importOwnTopology() throws IOException {
    Path directory = ownTopology(resources);
    if (Files.exists(directory) && !resources.topology().isSeeded()) {
      Topology own = new Topology();
      LocalTopologyLog.open(directory, resources.disk(), own, resources.onFailure()).close();
      own.apply(List.of(new Change.DropTransient()));
      List<Change> changes = new ArrayList<>();
      TopologyDescription.of(own).forEach(change -> changes.add(renamed(change)));
      LOG.info("Bringing this node's {} queues into the cluster", own.queues().size());
      return proposer.commit(changes);
    }
    return CompletableFuture.completedFuture(null);
  }

  private Change renamed(Change change) {
    if (change instanceof Change.AddQueue add) {
      return new Change.AddQueue(renamed(add.queue()));
    } else if (change instanceof Change.AddExchange add && add.hiddenQueue() != null) {
      return new Change.AddExchange(add.exchange(), renamed(add.hiddenQueue()));
    }
    return change;
  }

  private QueueDefinition renamed(QueueDefinition queue) {
    return queue.on(ShardNames.localPrefix(self) + queue.shard());
  }

  /** Removes the transient queues of this node's last run. */
  CompletableFuture<Void> dropTransient() {
    List<Change> removals =
        resources.topology().queues().stream()
            .map(Queue::definition)
            .filter(queue -> !queue.outlivesRestart() && shards.isLocal(queue.shard()))
            .<Change>map(queue -> new Change.RemoveQueue(queue.id()))
            .toList();
    return removals.isEmpty() ? CompletableFuture.completedFuture(null) : proposer.commit(removals);
  }

  /**
   * Dismisses the other members after a forced recovery, and empties the queues that only they had.
   */
  CompletableFuture<Void> dismissLostMembers(List<GroupFiles.Definition> kept) {
    Set<String> present =
        kept.stream().map(GroupFiles.Definition::name).collect(Collectors.toSet());
    List<RosterChange> roster = new ArrayList<>();
    group.roster().members().stream()
        .map(Member::name)
        .filter(node -> !node.equals(self))
        .forEach(node -> roster.add(new RosterChange.Dismiss(node)));
    group.roster().groups().stream()
        .map(GroupFiles.Definition::name)
        .filter(name -> !present.contains(name))
        .forEach(name -> roster.add(new RosterChange.Abandon(name)));
    List<Change> changes = new ArrayList<>();
    for (Queue queue : resources.topology().queues()) {
      QueueDefinition now = queue.definition();
      if (now.outlivesRestart()
          && !now.shards().stream().allMatch(s -> present.contains(s) || shards.isLocal(s))) {
        LOG.warn("This node has no whole copy of {}: its other messages are lost", now.describe());
        String home =
            now.shards().stream()
                .filter(present::contains)
                .findFirst()
                .orElse(ShardNames.replicatedOn(List.of(self), 0));
        endMove(now.id(), now.shard(), changes);
        if (!home.equals(now.shard())) {
          changes.add(new Change.MoveQueue(now.id(), now.shard(), home));
          endMove(now.id(), home, changes);
        }
      }
    }
    return proposer.commit(roster, changes);
  }

  private static void endMove(long queueId, String shard, List<Change> changes) {
    changes.add(new Change.AdvanceMove(queueId, shard, new QueueDefinition.Move(shard, false)));
    changes.add(new Change.AdvanceMove(queueId, shard, null));
  }
}
