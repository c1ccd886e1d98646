package dev.warren.cluster;

import dev.warren.broker.counting.Latency;
import dev.warren.broker.node.Nodes;
import dev.warren.cluster.forward.Forwarder;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.raft.OpenReplica;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.raft.ReplicatedState;
import dev.warren.cluster.raft.SnapshotTransfer;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.concurrent.Futures;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.shard.Shard;
import dev.warren.queues.shard.ShardEnvironment;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.storage.Journal;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one shard of queues as the state machine of a Raft group, and serves it to all nodes while
 * this node leads.
 */
final class ShardGroup implements ReplicatedState {
  private static final Logger LOG = LoggerFactory.getLogger(ShardGroup.class);

  /** Limits the delay if the wall clock jumps while the shard sleeps. */
  private static final long MAX_SLEEP_MS = 1_000;

  final Group group;
  final Replica replica;

  /** The shard, while this node leads it. */
  volatile @Nullable Shard led;

  /** The state of each replica, as seen when this node last led. */
  volatile List<Nodes.Copy> copies = List.of();

  private final TopologyGroup topology;
  private final Forwarder forwarder;
  private final ShardEnvironment environment;
  private final ShardSizes sizes;
  private volatile @Nullable Shard shard;
  private boolean isOpen;

  ShardGroup(
      Group group,
      SnapshotTransfer copies,
      TopologyGroup topology,
      Forwarder forwarder,
      ShardEnvironment environment,
      ShardSizes sizes,
      Latency commitTimes,
      Consumer<Throwable> onFailure) {
    this.group = group;
    this.topology = topology;
    this.forwarder = forwarder;
    this.environment = environment;
    this.sizes = sizes;
    replica = new Replica(group, this, copies, commitTimes, onFailure);
  }

  String name() {
    return group.name();
  }

  /**
   * Reports an erasure as pending until the journal is open, since nothing is known before that,
   * and while damaged files are set aside or a copy is unfinished.
   */
  ScrubProgress scrubbed() {
    Shard opened = shard;
    return opened == null || group.files().isDamaged() || group.files().hasIncoming()
        ? new ScrubProgress(name(), true, 0)
        : opened.scrubbed();
  }

  @Override
  public void open(Journal journal, OpenReplica log, long index) {
    shard = new Shard(name(), journal, log, sizes, environment, replica::wake);
    isOpen = true;
  }

  @Override
  public void apply(long index, List<Commands> commands) {
    Shard follower = Objects.requireNonNull(shard);
    commands.forEach(each -> follower.follow(each.bytes(), each.start(), each.end(), each.base()));
  }

  /**
   * Waits for the topology first: a leader that knew fewer queues than an earlier one would delete
   * their messages.
   */
  @Override
  public void elected(int term, long topologyIndex) {
    Shard elected = Objects.requireNonNull(shard);
    Futures.logFailure(
        topology
            .reached(topologyIndex)
            .thenRun(() -> group.linkSet().loop().execute(() -> lead(elected, term))),
        "take up the lead of a group");
  }

  private void lead(Shard elected, int term) {
    if (isOpen && elected.equals(shard)) {
      LOG.info("Leading the queues of group {}", name());
      // Set this first, so that the shard hears of every queue that is defined from here on.
      led = elected;
      elected.lead(
          environment.catalog().queues().stream().filter(queue -> queue.concerns(name())).toList());
      forwarder.serve(term, elected, elected::resume);
      replica.wake();
    }
  }

  @Override
  public long step() {
    long dueMs = Objects.requireNonNull(shard).step();
    return dueMs == Entry.NEVER
        ? Long.MAX_VALUE
        : Math.min(MAX_SLEEP_MS, dueMs - environment.clock().millis());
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
