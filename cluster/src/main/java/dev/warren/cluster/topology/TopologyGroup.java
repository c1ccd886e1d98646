package dev.warren.cluster.topology;

import dev.warren.broker.counting.Latency;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.raft.OpenReplica;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.raft.ReplicatedState;
import dev.warren.cluster.raft.SnapshotTransfer;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.state.Commands;
import dev.warren.storage.Journal;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of the Raft group that replicates the topology and the roster. Its commands are
 * proposals, split into parts of the form {@code length, last, bytes}. Unlike a shard, its leader
 * applies them only once they are committed.
 */
public final class TopologyGroup implements ReplicatedState {
  public static final String NAME = "topology";

  public final Leases leases;
  public final Replica replica;
  public final LinkSet linkSet;
  private final Topology topology;
  private final String peerId;
  private final long boot;
  private final int partBytes;
  private final NavigableMap<Long, CompletableFuture<Void>> awaited = new ConcurrentSkipListMap<>();
  private volatile Runnable onProgress = () -> {};
  private volatile Roster roster;
  private volatile long visibleIndex = -1;
  private volatile long appliedIndex = -1;
  private volatile long changedIndex = -1;
  private @Nullable Opened opened;
  private long stateBytes;

  private record Opened(Journal journal, OpenReplica log) {}

  public TopologyGroup(
      Group group,
      SnapshotTransfer snapshots,
      ClusterOrigin origin,
      long boot,
      Topology topology,
      Consumer<Throwable> onFailure) {
    this.topology = topology;
    this.peerId = group.self();
    this.boot = boot;
    linkSet = group.linkSet();
    partBytes = group.segmentBytes() / 64;
    roster = Roster.of(origin);
    leases = new Leases(group.platform());
    replica = new Replica(group, this, snapshots, new Latency(), onFailure);
  }

  public Roster roster() {
    return roster;
  }

  /**
   * Returns a log index that covers all that this node can see. It is set before a change is
   * applied.
   */
  public long visibleIndex() {
    return visibleIndex;
  }

  /** As {@link #visibleIndex}, but set once the change is applied. */
  public long changedIndex() {
    return changedIndex;
  }

  public boolean hasReached(long index) {
    return appliedIndex >= index;
  }

  /** Completes, on any thread, once this node has the topology of that version. */
  public CompletableFuture<Void> reached(long index) {
    if (hasReached(index)) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> reached =
        awaited.computeIfAbsent(index, i -> new CompletableFuture<>());
    completeReached();
    return reached;
  }

  private void completeReached() {
    var due = awaited.headMap(appliedIndex, true);
    for (var next = due.pollFirstEntry(); next != null; next = due.pollFirstEntry()) {
      next.getValue().complete(null);
    }
  }

  /** Runs on the group's loop whenever the topology, the roster or the leader may have changed. */
  void onProgress(Runnable listener) {
    onProgress = listener;
  }

  /**
   * Puts a proposal in the log, unless this node does not lead. Only the group's loop may call it.
   */
  boolean append(byte[] proposal) {
    if (opened == null || !opened.log.leads()) {
      return false;
    }
    for (int at = 0; at < proposal.length; at += partBytes) {
      int length = Math.min(partBytes, proposal.length - at);
      opened
          .journal
          .append(RecordKind.COMMANDS, Integer.BYTES + 1 + length)
          .writeInt(length)
          .writeBoolean(at + length == proposal.length)
          .writeBytes(proposal, at, length);
    }
    replica.wake();
    return true;
  }

  /**
   * Loads the checkpoint only if it is newer, since sessions use the topology and it must never go
   * back.
   */
  @Override
  public void open(Journal journal, OpenReplica log, long index) {
    opened = new Opened(journal, log);
    journal.restore(
        state -> {
          stateBytes = state.readableBytes();
          if (index > appliedIndex) {
            load(state, index);
          }
        },
        (bytes, start, end, base) -> {});
  }

  private void load(ByteBuf state, long index) {
    Roster stored = RecordCodec.read(state, Roster.class);
    visibleIndex = index;
    topology.replaceWith(Change.readAll(state));
    leases.assumeHeld(stored.members());
    roster = stored;
    changedIndex = index;
    appliedIndex = index;
  }

  @Override
  public void apply(long index, List<Commands> group) {
    if (index <= appliedIndex) {
      return;
    }
    List<ByteBuf> parts = new ArrayList<>();
    for (Commands commands : group) {
      ByteBuf in = commands.bytes().slice(commands.start(), commands.end() - commands.start());
      while (in.isReadable()) {
        byte[] part = new byte[in.readInt()];
        boolean last = in.readBoolean();
        in.readBytes(part);
        if (part.length == 0) {
          // In a log converted from format version 1, this says that the parts before it were
          // abandoned.
          parts.clear();
        }
        parts.add(Unpooled.wrappedBuffer(part));
        if (last) {
          applyProposal(index, Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new)));
          parts.clear();
        }
      }
    }
    changedIndex = visibleIndex;
    appliedIndex = index;
  }

  private void applyProposal(long index, ByteBuf in) {
    Proposal proposal = RecordCodec.read(in, Proposal.class);
    Roster next = roster.recording(proposal);
    if (next == null) {
      return;
    }
    Proposal.Lease lease = proposal.lease();
    if (lease != null) {
      roster = next;
      leases.granted(Member.nameOf(proposal.peerId()), lease);
      if (isOwn(proposal)) {
        leases.beginOwn(lease);
      }
      return;
    }
    for (RosterChange change : proposal.roster()) {
      next = next.after(change);
    }
    List<Change> changes = Change.readAll(in);
    for (String shard : changes.stream().flatMap(TopologyGroup::shardsOf).distinct().toList()) {
      next = next.withGroupFor(shard);
    }
    visibleIndex = index;
    if (isOwn(proposal)) {
      topology.applyOwn(changes);
    } else {
      topology.apply(changes);
    }
    roster = next;
  }

  private boolean isOwn(Proposal proposal) {
    return proposal.peerId().equals(peerId) && proposal.boot() == boot;
  }

  private static Stream<String> shardsOf(Change change) {
    return change instanceof Change.MoveQueue move
        ? Stream.of(move.to())
        : Change.addedQueue(change).map(QueueDefinition::shard);
  }

  @Override
  public long step() {
    Opened current = Objects.requireNonNull(opened);
    appliedIndex = Math.max(appliedIndex, current.log.appliedIndex());
    completeReached();
    onProgress.run();
    if ((!current.log.leads() || current.log.submit(true)) && isCheckpointDue(current)) {
      ByteBuf state = Unpooled.buffer();
      RecordCodec.write(state, roster);
      TopologyDescription.of(topology).forEach(change -> RecordCodec.write(state, change));
      stateBytes = state.readableBytes();
      current.journal.rollDeadSegment();
      current.log.checkpoint(state);
    }
    current.journal.encryptMore();
    return Long.MAX_VALUE;
  }

  private boolean isCheckpointDue(Opened current) {
    return current.log.appliedIndex() == appliedIndex
        && !current.journal.isCheckpointing()
        && current.journal.bytesSinceCheckpoint() > partBytes + stateBytes;
  }

  @Override
  public void elected(int term, long topologyIndex) {
    // The leader only appends proposals, which needs no setup.
  }

  @Override
  public void close() {
    opened = null;
  }

  @Override
  public boolean runsAheadOfItsLog() {
    return false;
  }

  @Override
  public long topologyIndex() {
    return visibleIndex;
  }

  @Override
  public boolean storesMessagesIn(long sequence) {
    return false;
  }
}
