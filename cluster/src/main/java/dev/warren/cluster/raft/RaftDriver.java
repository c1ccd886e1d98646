package dev.warren.cluster.raft;

import dev.warren.cluster.net.Platform;
import dev.warren.concurrent.Futures;
import io.microraft.MembershipChangeMode;
import io.microraft.RaftConfig;
import io.microraft.RaftEndpoint;
import io.microraft.RaftNode;
import io.microraft.RaftNodeStatus;
import io.microraft.executor.RaftNodeExecutor;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.groupop.UpdateRaftGroupMembersOp;
import io.microraft.model.impl.DefaultRaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.log.RaftGroupMembersView;
import io.microraft.model.log.SnapshotChunk;
import io.microraft.model.message.RaftMessage;
import io.microraft.model.persistence.RaftEndpointPersistentState;
import io.microraft.model.persistence.RaftTermPersistentState;
import io.microraft.persistence.RaftStore;
import io.microraft.persistence.RestoredRaftState;
import io.microraft.report.RaftGroupMembers;
import io.microraft.statemachine.StateMachine;
import io.microraft.transport.Transport;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one MicroRaft node on its caller's thread, with the journal as its store. MicroRaft never
 * sees an entry's bytes, and its snapshots are empty: they only let it forget its own list of
 * entries.
 */
final class RaftDriver implements RaftNodeExecutor, RaftStore, Transport, StateMachine {
  static final RaftModelFactory MODELS = new DefaultRaftModelFactory();
  static final int ENTRIES_PER_REQUEST = 4_096;
  private static final int MAX_UNCOMMITTED = 65_536;
  private static final int ENTRIES_PER_SNAPSHOT = 4_096;

  /** The placeholder that MicroRaft holds for each entry, except for membership changes. */
  private enum Operation {
    IN_THE_JOURNAL,
    NEW_TERM
  }

  record Outgoing(String peer, RaftMessage message) {}

  private interface Write {
    void run() throws IOException;
  }

  final RaftTimers timers;
  final Deque<Outgoing> outgoing = new ArrayDeque<>();
  private final RaftLog log;
  private final GroupFiles files;
  private final RaftNode node;
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final Deque<Runnable> awaitingSync = new ArrayDeque<>();

  /** The entries of the request that is being handled. */
  private List<ByteBuf> arriving = List.of();

  private long committed;

  // The last entry that MicroRaft knows of. A leader's journal may have later ones.
  private long lastIndex;
  private long lastSequence;
  private long flushedIndex;

  private @Nullable Throwable failure;

  /** Starts MicroRaft as if it had a snapshot at the applied entry, and the rest of the log. */
  RaftDriver(
      String group,
      String self,
      RaftLog log,
      EntryId applied,
      GroupMembers members,
      GroupFiles files,
      Platform platform)
      throws IOException {
    this.log = log;
    this.files = files;
    timers = new RaftTimers(platform);
    committed = applied.index();
    lastIndex = log.lastIndex();
    List<LogEntry> tail =
        LongStream.rangeClosed(committed + 1, lastIndex)
            .mapToObj(index -> entry(log.get(index).trailer(), () -> log.read(index)))
            .toList();
    GroupFiles.Vote vote = files.vote().atLeastIn(log.last().term());
    var restored =
        new RestoredRaftState(
            MODELS
                .createRaftEndpointPersistentStateBuilder()
                .setLocalEndpoint(new RaftPeer(self))
                .setVoting(members.voters().contains(self))
                .build(),
            view(0, members),
            MODELS
                .createRaftTermPersistentStateBuilder()
                .setTerm(vote.term())
                .setVotedFor(vote.candidate() == null ? null : new RaftPeer(vote.candidate()))
                .build(),
            MODELS
                .createSnapshotEntryBuilder()
                .setIndex(applied.index())
                .setTerm(applied.term())
                .setSnapshotChunks(List.of())
                .setGroupMembersView(view(members.index(), members))
                .build(),
            tail);
    RaftConfig config =
        RaftConfig.newBuilder()
            .setLeaderHeartbeatPeriodSecs(RaftTimers.HEARTBEAT_SECONDS)
            .setLeaderHeartbeatTimeoutSecs(RaftTimers.SILENCE_SECONDS)
            .setLeaderElectionTimeoutMillis(800L + platform.random().nextInt(800))
            .setAppendEntriesRequestBatchSize(ENTRIES_PER_REQUEST)
            .setCommitCountToTakeSnapshot(ENTRIES_PER_SNAPSHOT)
            .setMaxPendingLogEntryCount(MAX_UNCOMMITTED + tail.size())
            .setTransferSnapshotsFromFollowersEnabled(false)
            .setRaftNodeReportPublishPeriodSecs(Integer.MAX_VALUE)
            .build();
    node =
        RaftNode.newBuilder()
            .setGroupId(group)
            .setRestoredState(restored)
            .setConfig(config)
            .setExecutor(this)
            .setTransport(this)
            .setStateMachine(this)
            .setStore(this)
            .setModelFactory(MODELS)
            .setRandom(platform.random())
            .setClock(timers)
            .build();
    require(node.start());
  }

  private static RaftGroupMembersView view(long index, GroupMembers members) {
    return MODELS
        .createRaftGroupMembersViewBuilder()
        .setLogIndex(index)
        .setMembers(RaftPeer.all(members.all()))
        .setVotingMembers(RaftPeer.all(members.voters()))
        .build();
  }

  static LogEntry entry(EntryTrailer trailer, Supplier<ByteBuf> bytes) {
    Object operation = Operation.IN_THE_JOURNAL;
    if (trailer.kind() == EntryTrailer.Kind.MEMBERS) {
      GroupMembers.Change change = RaftLog.changeIn(bytes.get());
      operation =
          MODELS
              .createUpdateRaftGroupMembersOpBuilder()
              .setMembers(RaftPeer.all(change.all()))
              .setVotingMembers(RaftPeer.all(change.voters()))
              .setEndpoint(new RaftPeer(change.peer()))
              .setMode(
                  change.removes()
                      ? MembershipChangeMode.REMOVE_MEMBER
                      : change.voters().contains(change.peer())
                          ? MembershipChangeMode.ADD_OR_PROMOTE_TO_FOLLOWER
                          : MembershipChangeMode.ADD_LEARNER)
              .build();
    }
    return MODELS
        .createLogEntryBuilder()
        .setIndex(trailer.index())
        .setTerm(trailer.term())
        .setOperation(operation)
        .build();
  }

  int term() {
    return node.getTerm().getTerm();
  }

  @Nullable String leader() {
    RaftEndpoint leader = node.getTerm().getLeaderEndpoint();
    return leader == null ? null : RaftPeer.idOf(leader);
  }

  /** Returns whether it has applied its own removal from the group. */
  boolean hasEnded() {
    return node.getStatus() == RaftNodeStatus.TERMINATED;
  }

  /** Returns the effective members. A change takes effect as soon as it is in the log. */
  GroupMembers members(GroupMembers known) {
    RaftGroupMembers now = node.getEffectiveMembers();
    return now.getLogIndex() == known.index()
        ? known
        : new GroupMembers(
            now.getLogIndex(),
            RaftPeer.ids(now.getMembers()),
            RaftPeer.ids(now.getVotingMembers()));
  }

  /**
   * Returns the commit index. A membership change bypasses the state machine, so it is checked
   * separately.
   */
  long committed() {
    return Math.max(committed, node.getCommittedMembers().getLogIndex());
  }

  long lastIndex() {
    return lastIndex;
  }

  /**
   * Returns the last entry that a leader has flushed or will flush. MicroRaft starts a flush only
   * when it asks to send an entry, so it would never count its own copy of one sent unasked.
   */
  long flushesUpTo() {
    return awaitingSync.isEmpty() ? flushedIndex : lastIndex;
  }

  boolean isSynced() {
    return log.journal.synced() >= lastSequence;
  }

  /** Returns whether all that it has been given is committed, and synced here too. */
  boolean isIdle() {
    return committed() == lastIndex && awaitingSync.isEmpty();
  }

  /** Returns whether {@link #run} has something to do at once. */
  boolean hasWork() {
    return !awaitingSync.isEmpty() && isSynced();
  }

  void handle(RaftMessage message, List<ByteBuf> entries) {
    arriving = entries;
    node.handle(message);
    runTasks();
    arriving = List.of();
  }

  /** Tells a leader's MicroRaft of the journal's entries that it does not know yet. */
  void replicate() {
    while (lastIndex < log.lastIndex()) {
      require(node.replicate(Operation.IN_THE_JOURNAL));
    }
  }

  /** A refusal needs no answer: the caller looks at the members again, and asks again. */
  void changeMembers(String peer, MembershipChangeMode mode) {
    Futures.logExpectedFailure(
        node.changeMembership(new RaftPeer(peer), mode, node.getCommittedMembers().getLogIndex()),
        "change the members of a group");
    runTasks();
  }

  /** The caller watches who leads, so it needs no answer. */
  void transferLeadership(String peer) {
    Futures.logExpectedFailure(node.transferLeadership(new RaftPeer(peer)), "hand over a group");
    runTasks();
  }

  /**
   * Runs the timers that are due, and completes a leader's flush once another thread has synced its
   * entries.
   */
  void run(boolean withTimers) {
    for (Runnable due; withTimers && (due = timers.takeDue()) != null; ) {
      tasks.add(due);
    }
    runTasks();
    while (!awaitingSync.isEmpty() && isSynced()) {
      flushedIndex = lastIndex;
      tasks.add(awaitingSync.remove());
      runTasks();
    }
    if (!awaitingSync.isEmpty()) {
      log.journal.syncSoon();
    }
  }

  private void require(CompletableFuture<?> accepted) {
    runTasks();
    if (accepted.isCompletedExceptionally()) {
      accepted.join();
    }
  }

  /**
   * MicroRaft only logs most failures and goes on, so those of the store are kept and thrown here.
   */
  private void runTasks() {
    try {
      while (!tasks.isEmpty() && failure == null) {
        tasks.remove().run();
      }
    } catch (RuntimeException e) {
      failure = Objects.requireNonNullElse(failure, e);
    }
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw new IllegalStateException(
          "the log of group " + node.getGroupId() + " failed: " + failure, failure);
    }
  }

  private void write(Write write) throws IOException {
    try {
      write.run();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  /**
   * Defers a flush, the only task that MicroRaft submits, until the journal has synced every entry.
   */
  @Override
  public void submit(Runnable task) {
    awaitingSync.add(task);
  }

  @Override
  public void schedule(Runnable task, long delay, TimeUnit unit) {
    timers.schedule(task, unit.toNanos(delay));
  }

  @Override
  public void send(RaftEndpoint target, RaftMessage message) {
    outgoing.add(new Outgoing(RaftPeer.idOf(target), message));
  }

  @Override
  public boolean isReachable(RaftEndpoint endpoint) {
    return true;
  }

  @Override
  public void persistLogEntries(List<LogEntry> entries) throws IOException {
    write(() -> entries.forEach(this::persist));
  }

  private void persist(LogEntry entry) {
    EntryId id = new EntryId(entry.getIndex(), entry.getTerm());
    if (!arriving.isEmpty()) {
      log.append(arriving.get((int) (id.index() - EntryTrailer.of(arriving.get(0)).index())));
    } else if (entry.getOperation() instanceof UpdateRaftGroupMembersOp change) {
      log.appendOwn(
          id,
          committed(),
          new GroupMembers.Change(
              RaftPeer.ids(change.getMembers()),
              RaftPeer.ids(change.getVotingMembers()),
              RaftPeer.idOf(change.getEndpoint()),
              change.getMode() == MembershipChangeMode.REMOVE_MEMBER));
    } else if (entry.getOperation() == Operation.NEW_TERM) {
      log.appendOwn(id, committed(), null);
    } else if (!log.has(id)) {
      throw new IllegalStateException("the journal does not have entry " + id);
    }
    lastIndex = id.index();
    lastSequence = log.get(lastIndex).sequence();
  }

  @Override
  public void flush() throws IOException {
    if (!isSynced()) {
      write(log.journal::syncNow);
    }
  }

  @Override
  public void persistAndFlushTerm(RaftTermPersistentState state) throws IOException {
    RaftEndpoint candidate = state.getVotedFor();
    write(
        () ->
            files.saveVote(
                new GroupFiles.Vote(
                    state.getTerm(), candidate == null ? null : RaftPeer.idOf(candidate))));
  }

  /** Writes nothing: the replacing entries truncate the journal's log as they are written. */
  @Override
  public void truncateLogEntriesFrom(long index) {
    lastIndex = index - 1;
  }

  // Whether this peer votes, and who the members are, follows from the checkpoint and the log.

  @Override
  public void persistAndFlushLocalEndpoint(RaftEndpointPersistentState state) {}

  @Override
  public void persistAndFlushInitialGroupMembers(RaftGroupMembersView members) {}

  // Snapshots are empty, since the journal has its own checkpoints and is copied outside Raft.

  @Override
  public void persistSnapshotChunk(SnapshotChunk chunk) {}

  @Override
  public void truncateLogEntriesUntil(long index) {}

  @Override
  public void deleteSnapshotChunks(long index, int count) {}

  @Override
  public void takeSnapshot(long index, Consumer<Object> chunks) {}

  @Override
  public void installSnapshot(long index, List<Object> chunks) {}

  /**
   * Only notes the commit. The replica applies the entry afterwards, where a failure stops the
   * node.
   */
  @Override
  public Object runOperation(long index, Object operation) {
    committed = index;
    return operation;
  }

  @Override
  public Object getNewTermOperation() {
    return Operation.NEW_TERM;
  }
}
