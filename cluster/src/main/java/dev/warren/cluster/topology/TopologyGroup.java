package dev.warren.cluster.topology;

import dev.warren.broker.port.RecordCodec;
import dev.warren.broker.shard.LogPlace;
import dev.warren.broker.shard.ReplicaLog;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Topology;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.raft.Consensus;
import dev.warren.cluster.raft.Group;
import dev.warren.storage.Disk;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of the topology and the roster. An entry is {@code part, last, bytes}: the parts
 * of one proposal follow each other, and it counts with its last.
 */
public final class TopologyGroup extends Group {
  public static final String NAME = "topology";
  private static final int PART_BYTES = ReplicaLog.PART_BYTES;
  private static final long LEAST_BYTES_BETWEEN_CHECKPOINTS = 256 << 10;

  public final Leases leases = new Leases();
  private final Topology topology;
  private final Disk disk;
  private final String peerId;
  private final long boot;
  private final NavigableMap<Long, CompletableFuture<Void>> awaited = new ConcurrentSkipListMap<>();
  private final List<ByteBuf> parts = new ArrayList<>();
  private final Object submitting = new Object();
  private volatile Runnable onProgress = () -> {};
  private volatile Roster roster;

  // Of the last entry that changed something: set before it is applied, and after.
  private volatile long visibleIndex = -1;
  private volatile long appliedIndex = -1;
  private long partsTerm;
  private long bytesUntilCheckpoint = LEAST_BYTES_BETWEEN_CHECKPOINTS;

  public TopologyGroup(
      Consensus consensus,
      Founding founding,
      String peerId,
      long boot,
      Topology topology,
      Disk disk)
      throws IOException {
    super(NAME, consensus);
    this.topology = topology;
    this.disk = disk;
    this.peerId = peerId;
    this.boot = boot;
    this.roster = Roster.of(founding);
    if (Snapshots.state(journal()).isReadable()) {
      load();
    } else {
      checkpoint(0, -1);
    }
  }

  public Roster roster() {
    return roster;
  }

  /** Covers all that this node can see. */
  public long visibleIndex() {
    return visibleIndex;
  }

  /** This node can see all that it covers. */
  public long appliedIndex() {
    return appliedIndex;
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

  /** Runs after each entry that changed topology or roster, and must not block. */
  void onProgress(Runnable listener) {
    onProgress = listener;
  }

  public interface Task {
    void run() throws IOException;
  }

  /** Runs a task while the topology stands still. */
  public synchronized void whileStill(Task task) throws IOException {
    task.run();
  }

  /** As leader, puts a proposal in the log. */
  CompletableFuture<Void> append(byte[] proposal) {
    List<CompletableFuture<Void>> appended = new ArrayList<>();
    synchronized (submitting) {
      for (int at = 0; at < proposal.length; at += PART_BYTES) {
        int length = Math.min(PART_BYTES, proposal.length - at);
        ByteBuffer entry = ByteBuffer.allocate(Integer.BYTES + 1 + length).putInt(at / PART_BYTES);
        entry.put((byte) (at + length == proposal.length ? 1 : 0)).put(proposal, at, length);
        appended.add(submit(entry.array()));
      }
    }
    return CompletableFuture.allOf(appended.toArray(CompletableFuture<?>[]::new));
  }

  @Override
  protected synchronized void committed(long term, long index, @Nullable ByteBuf entry) {
    if (entry == null) {
      return;
    }
    bytesUntilCheckpoint -= entry.readableBytes();
    int part = entry.readInt();
    boolean last = entry.readBoolean();
    if (part != parts.size() || term != partsTerm) {
      parts.clear();
      partsTerm = term;
    }
    if (part == parts.size()) {
      parts.add(entry.slice());
    }
    if (last && !parts.isEmpty()) {
      apply(index, Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new)));
      parts.clear();
      if (bytesUntilCheckpoint < 0) {
        checkpoint(term, index);
      }
    }
  }

  private void apply(long index, ByteBuf in) {
    Proposal proposal = RecordCodec.read(in, Proposal.class);
    Roster next = roster.noting(proposal);
    if (next == null) {
      return;
    }
    Proposal.Lease lease = proposal.lease();
    if (lease != null) {
      roster = next;
      boolean isOwn = proposal.peerId().equals(peerId) && proposal.boot() == boot;
      leases.granted(Member.nameOf(proposal.peerId()), lease, isOwn);
      return;
    }
    for (RosterChange change : proposal.roster()) {
      next = next.after(change);
    }
    List<Change> changes = Change.readAll(in);
    for (String shard : changes.stream().flatMap(TopologyGroup::shardsOf).distinct().toList()) {
      next = next.founding(shard);
    }
    visibleIndex = index;
    topology.apply(changes);
    publish(next, index);
  }

  private void publish(Roster next, long index) {
    roster = next;
    appliedIndex = index;
    completeReached();
    onProgress.run();
  }

  private static Stream<String> shardsOf(Change change) {
    return change instanceof Change.MoveQueue move
        ? Stream.of(move.to())
        : Change.addedQueue(change).map(QueueDefinition::shard);
  }

  private void checkpoint(long term, long index) {
    ByteBuf state = Unpooled.buffer();
    RecordCodec.write(state, roster);
    topology.describe(change -> RecordCodec.write(state, change));
    bytesUntilCheckpoint = LEAST_BYTES_BETWEEN_CHECKPOINTS + state.readableBytes();
    try {
      Snapshots.save(
          journal(), new LogPlace(term, index, 0, appliedIndex, -1).appendTo(state), disk);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    checkpointed(term, index);
  }

  private void load() throws IOException {
    ByteBuf state = Snapshots.state(journal());
    long index = LogPlace.atEndOf(state).topologyIndex();
    ByteBuf in = state.slice(0, state.readableBytes() - LogPlace.BYTES);
    Roster stored = RecordCodec.read(in, Roster.class);
    parts.clear();
    visibleIndex = index;
    topology.become(Change.readAll(in));
    leases.assumeHeld(stored.members());
    publish(stored, index);
  }

  @Override
  protected synchronized CompletableFuture<Void> replaceFiles(Callable<?> replace) {
    try {
      replace.call();
      load();
      return CompletableFuture.completedFuture(null);
    } catch (Exception e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  // Its leader does nothing but append, so there is no office to take up or to give back.

  @Override
  protected void elected(long term) {}

  @Override
  protected void deposed(long term) {}

  @Override
  protected boolean spreadsCommitsAtOnce() {
    return true;
  }
}
