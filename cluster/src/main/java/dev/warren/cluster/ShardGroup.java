package dev.warren.cluster;

import dev.warren.broker.Nodes;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.shard.Scrubbed;
import dev.warren.broker.shard.Shard;
import dev.warren.broker.shard.ShardSizes;
import dev.warren.broker.shard.Surroundings;
import dev.warren.cluster.forward.Forwarder;
import dev.warren.cluster.raft.Copies;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.raft.Machine;
import dev.warren.cluster.raft.OpenReplica;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.storage.Journal;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A shard as the state machine of its Raft group. */
final class ShardGroup implements Machine {
  private static final Logger LOG = LoggerFactory.getLogger(ShardGroup.class);

  /** Bounds the harm of a wall clock that jumps while the shard sleeps. */
  private static final long LONGEST_SLEEP_MS = 1_000;

  final Group group;
  final Replica replica;

  /** The shard, while this node leads it. */
  volatile @Nullable Shard led;

  /** As it was when this node last led. */
  volatile List<Nodes.Copy> copies = List.of();

  private final TopologyGroup topology;
  private final Forwarder forwarder;
  private final Surroundings node;
  private final ShardSizes sizes;
  private volatile @Nullable Shard shard;
  private boolean isOpen;

  ShardGroup(
      Group group,
      Copies copies,
      TopologyGroup topology,
      Forwarder forwarder,
      Surroundings node,
      ShardSizes sizes,
      Consumer<Throwable> onFailure) {
    this.group = group;
    this.topology = topology;
    this.forwarder = forwarder;
    this.node = node;
    this.sizes = sizes;
    replica = new Replica(group, this, copies, node.counters().commits(), onFailure);
  }

  String name() {
    return group.name();
  }

  /** Until its journal is open, it is not known to be rid of anything. */
  Scrubbed scrubbed() {
    Shard opened = shard;
    return opened == null ? new Scrubbed(name(), true, 0) : opened.scrubbed();
  }

  @Override
  public void open(Journal journal, OpenReplica log, long index) {
    shard = new Shard(name(), journal, log, sizes, node, replica::wake);
    isOpen = true;
  }

  @Override
  public void apply(long index, List<Commands> commands) {
    Shard follower = Objects.requireNonNull(shard);
    commands.forEach(each -> follower.follow(each.bytes(), each.start(), each.end(), each.base()));
  }

  /** A leader that knew fewer queues than an earlier one would delete their messages. */
  @Override
  public void elected(int term, long topologyIndex) {
    Shard elected = Objects.requireNonNull(shard);
    var unused =
        topology
            .reached(topologyIndex)
            .thenRun(() -> group.lane().loop().execute(() -> lead(elected, term)));
  }

  private void lead(Shard elected, int term) {
    if (isOpen && elected.equals(shard)) {
      LOG.info("Leading the queues of group {}", name());
      // First, so that it hears of every queue that is defined from here on.
      led = elected;
      elected.lead(
          node.topology().queues().stream().filter(queue -> queue.concerns(name())).toList());
      forwarder.serve(term, elected, elected::resume);
      replica.wake();
    }
  }

  @Override
  public long step() {
    long dueMs = Objects.requireNonNull(shard).step();
    return dueMs == Entry.NEVER
        ? Long.MAX_VALUE
        : Math.min(LONGEST_SLEEP_MS, dueMs - node.clock().millis());
  }

  @Override
  public void close() {
    if (led != null) {
      LOG.info("No longer leading the queues of group {}", name());
      led = null;
      forwarder.withdraw();
    }
    Objects.requireNonNull(shard).abandon();
    isOpen = false;
  }

  @Override
  public boolean runsAheadOfItsLog() {
    return true;
  }

  @Override
  public long topologyIndex() {
    return topology.visibleIndex();
  }

  @Override
  public boolean storesMessagesIn(long sequence) {
    return Objects.requireNonNull(shard).lastStore() >= sequence;
  }
}
