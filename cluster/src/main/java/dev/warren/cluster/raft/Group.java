package dev.warren.cluster.raft;

import dev.warren.broker.shard.LogPlace;
import dev.warren.broker.shard.ReplicaLog;
import dev.warren.cluster.net.Member;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in one Raft group, whose snapshot is the checkpoint of a journal. It keeps
 * Ratis's types from those that extend it.
 */
public abstract class Group extends BaseStateMachine {
  private static final CompletableFuture<Message> APPLIED =
      CompletableFuture.completedFuture(Message.EMPTY);

  final Set<Appender> appenders = ConcurrentHashMap.newKeySet();

  final Appends appends;

  private final String name;
  private final Consensus consensus;
  private final Leadership leadership;
  private volatile @Nullable SnapshotInfo checkpoint;
  private volatile RaftServer.@Nullable Division division;
  private volatile long electedTerm = -1;
  private volatile @Nullable TermIndex installing;
  private boolean justElected;
  private volatile long forgotten = -1;
  private CompletableFuture<?> forgetting = CompletableFuture.completedFuture(null);

  protected Group(String name, Consensus consensus) throws IOException {
    this.name = name;
    this.consensus = consensus;
    this.leadership = new Leadership(consensus);
    this.appends = new Appends(consensus.workers);
    readCheckpoint();
  }

  static RaftGroupId idOf(String name) {
    return RaftGroupId.valueOf(UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)));
  }

  /** Takes the next entry, or null for one of Ratis's own. It may block, to slow the log down. */
  protected abstract void committed(long term, long index, @Nullable ByteBuf entry);

  /** This node leads, and has been given all entries of earlier terms. */
  protected abstract void elected(long term);

  protected abstract void deposed(long term);

  /** Lets {@code replace} put a fetched snapshot in the journal's place, and takes on its state. */
  protected abstract CompletableFuture<Void> replaceFiles(Callable<?> replace);

  /** Whether followers hear of a commit at once, and not with the next entry or heartbeat. */
  protected abstract boolean spreadsCommitsAtOnce();

  public final String name() {
    return name;
  }

  public final Path journal() {
    return consensus.files.journal(name);
  }

  final RaftServer.@Nullable Division division() {
    return division;
  }

  public final boolean isLeader() {
    RaftServer.Division known = division;
    return known != null && known.getInfo().isLeaderReady();
  }

  /** Whether this node's copy counts towards the group's majority. */
  public final boolean votes() {
    RaftServer.Division known = division;
    return known != null
        && known.getRaftConf().getPreviousPeers().isEmpty()
        && known.getRaftConf().getPeer(known.getId()) != null
        && known.getRaftConf().getLogEntryIndex() <= known.getInfo().getLastAppliedIndex();
  }

  /** Whether other nodes count on this one for the group's majority. */
  final boolean isNeeded() {
    RaftServer.Division known = division;
    return known != null
        && known.getInfo().isAlive()
        && known.getRaftConf().getPeer(known.getId()) != null
        && known.getRaftConf().getAllPeers().size() > 1;
  }

  /** The name of the node that leads, as far as this one knows. */
  public final @Nullable String leader() {
    RaftServer.Division known = division;
    RaftPeerId id = known == null ? null : known.getInfo().getLeaderId();
    return id == null ? null : Member.nameOf(id.toString());
  }

  /** Completes once the entry is committed, or fails if this node cannot see to that. */
  public final CompletableFuture<Void> submit(byte[] entry) {
    return leadership.submit(division, entry);
  }

  /** What only the group's leader can do; null on any other node. */
  public final Leadership.@Nullable Powers powers() {
    RaftServer.Division known = division;
    return known != null && isLeader() ? leadership.new Powers(known, appenders) : null;
  }

  public final void replay(long first, long last, ReplicaLog.Reader reader) throws IOException {
    for (long index = first; index <= last; index++) {
      LogEntryProto entry = Objects.requireNonNull(division).getRaftLog().get(index);
      if (entry == null) {
        throw new IOException("entry " + index + " of group " + name + " is gone from its log");
      }
      reader.committed(entry.getTerm(), index, dataOf(entry));
    }
  }

  private static @Nullable ByteBuf dataOf(LogEntryProto entry) {
    return entry.hasStateMachineLogEntry()
        ? Bytes.view(entry.getStateMachineLogEntry().getLogData())
        : null;
  }

  /** The journal now holds the entries up to this one durably. */
  public final void checkpointed(long term, long index) {
    checkpoint = index < 0 ? null : new FileListSnapshotInfo(List.of(), term, index);
  }

  /** See {@link ReplicaLog#forget}. */
  public final boolean forget(long index) {
    if (forgotten < index && forgetting.isDone()) {
      forgetting =
          Calls.on(
              consensus.workers,
              () -> forgotten = consensus.purgeAtOnce(this, index) ? index : forgotten);
    }
    return forgotten >= index;
  }

  private void readCheckpoint() throws IOException {
    LogPlace place = LogPlace.atEndOf(Snapshots.state(journal()));
    checkpointed(place.term(), place.index());
  }

  @Override
  public final @Nullable SnapshotInfo getLatestSnapshot() {
    return checkpoint;
  }

  @Override
  public final void initialize(RaftServer server, RaftGroupId id, RaftStorage storage)
      throws IOException {
    super.initialize(server, id, storage);
    reinitialize();
  }

  /** Ratis gives no way to the division while it is still initializing this. */
  final void attach(RaftServer.Division started) {
    division = started;
  }

  @Override
  public final void pause() {
    getLifeCycle().transition(LifeCycle.State.PAUSING);
    getLifeCycle().transition(LifeCycle.State.PAUSED);
  }

  @Override
  public final void reinitialize() {
    SnapshotInfo latest = checkpoint;
    if (latest != null) {
      setLastAppliedTermIndex(latest.getTermIndex());
    }
    getLifeCycle().transition(LifeCycle.State.STARTING);
    getLifeCycle().transition(LifeCycle.State.RUNNING);
  }

  @Override
  public final CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    apply(entry.getTerm(), entry.getIndex(), dataOf(entry));
    return APPLIED;
  }

  @Override
  public final void notifyTermIndexUpdated(long term, long index) {
    apply(term, index, null);
    if (justElected) {
      justElected = false;
      electedTerm = term;
      elected(term);
    }
  }

  private void apply(long term, long index, @Nullable ByteBuf entry) {
    try {
      committed(term, index, entry);
      updateLastAppliedTermIndex(term, index);
    } catch (RuntimeException e) {
      consensus.fail(e);
    }
  }

  /** Comes just before the term's first entry is handed over. */
  @Override
  public final void notifyLeaderReady() {
    justElected = true;
  }

  @Override
  public final void notifyNotLeader(Collection<TransactionContext> pending) {
    deposed(electedTerm);
  }

  @Override
  public final CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(
      RoleInfoProto role, TermIndex firstInLog) {
    String from = leader();
    installing = firstInLog;
    return Calls.on(consensus.workers, () -> install(Objects.requireNonNull(from), firstInLog))
        .whenComplete(
            (installed, failure) -> {
              if (failure != null) {
                installing = null;
              }
            });
  }

  private TermIndex install(String from, TermIndex firstInLog) throws IOException {
    consensus.transfers.fetch(name, from, firstInLog.getIndex() - 1);
    try {
      replaceFiles(() -> consensus.files.installIncoming(name)).join();
      readCheckpoint();
    } catch (IOException | RuntimeException halfInstalled) {
      consensus.fail(halfInstalled);
      throw halfInstalled;
    }
    return Objects.requireNonNull(checkpoint).getTermIndex();
  }

  /** Where the leader's log began when it asked for the snapshot that Ratis now waits for. */
  final @Nullable TermIndex installing() {
    return installing;
  }

  @Override
  public final void notifySnapshotInstalled(
      InstallSnapshotResult result, long index, RaftPeer peer) {
    installing = null;
  }

  @Override
  public final void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    consensus.fail(new IOException("the log of group " + name + " failed: " + cause, cause));
  }

  @Override
  public final void notifyServerShutdown(RoleInfoProto role, boolean wholeServer) {
    consensus.groupStopped(name);
  }
}
