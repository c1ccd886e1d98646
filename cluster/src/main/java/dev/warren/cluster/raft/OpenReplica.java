package dev.warren.cluster.raft;

import dev.warren.broker.counting.Latency;
import dev.warren.cluster.net.NodeLink;
import dev.warren.queues.journal.CommitLog;
import io.microraft.MembershipChangeMode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Replica} that lasts from one opening of its journal to the next, and leads
 * in at most one term. It turns a leader's commands into Raft entries, and applies those that are
 * committed.
 */
public final class OpenReplica implements CommitLog {
  private static final long CONGESTED_BYTES = 16 << 20;

  // Commands that nobody waits for, such as acks, wait this long for an entry to share.
  private static final long UNAWAITED_NS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long UNAWAITED_BYTES = 64 << 10;

  private static final long HAND_OVER_NS = TimeUnit.SECONDS.toNanos(1);

  /**
   * An erasure waits this long for a follower that still needs the entries with the erased bytes.
   */
  private static final long RELEASE_GRACE_NS = TimeUnit.SECONDS.toNanos(3);

  private static final long STUCK_CHECKPOINT_NS = TimeUnit.SECONDS.toNanos(3);

  private record PendingCheckpoint(
      long index, long logStart, ByteBuf state, Runnable write, long sinceNs) {}

  final RaftLog log;
  final Applier applier;
  final RaftDriver raft;

  /** Set once MicroRaft has made this node the leader. */
  @Nullable LogShipper shipper;

  /** The index up to which every member has the log, as the leader last said. */
  long minMatchIndex;

  /** The link on which the leader told this follower to quiesce. */
  @Nullable NodeLink quiescedOn;

  private final Group group;
  private final ReplicatedState machine;
  private final Latency commits;
  private final Consumer<OpenReplica> send;
  private GroupMembers members;
  private int electedIn;
  private boolean leads;
  private @Nullable PendingCheckpoint pendingCheckpoint;
  private @Nullable Long unsubmittedSinceNs;
  private @Nullable Long submittedAtNs;
  private @Nullable Long releaseAskedNs;
  private @Nullable String successor;
  private long handOverUntilNs;
  private boolean transferring;
  private boolean leaseAwaited;

  /**
   * Recovers the state machine up to what the log itself shows to be committed.
   *
   * @param send sends MicroRaft's outgoing messages
   */
  OpenReplica(
      Group group,
      RaftLog log,
      ReplicatedState machine,
      Latency commits,
      Consumer<OpenReplica> send)
      throws IOException {
    this.group = group;
    this.log = log;
    this.machine = machine;
    this.commits = commits;
    this.send = send;
    applier = new Applier(log, machine);
    machine.open(log.journal, this, applier.index());
    applyUpTo(log.knownCommitted());
    members = applier.progress().members();
    raft =
        new RaftDriver(
            group.name(),
            group.self(),
            log,
            log.idAt(applier.seen()),
            members,
            group.files(),
            group.platform());
  }

  /** Picks up MicroRaft's leader and members. Returns false if this node has stopped leading. */
  boolean followRaft() {
    GroupMembers now = raft.members(members);
    boolean elected = group.self().equals(raft.leader());
    if (shipper != null && (!elected || raft.term() != electedIn)) {
      return false;
    } else if (shipper == null && elected) {
      electedIn = raft.term();
      shipper = new LogShipper(group, log, raft, now, machine.runsAheadOfItsLog());
    } else if (shipper != null && !now.equals(members)) {
      shipper.setMembers(now);
    }
    members = now;
    return true;
  }

  /**
   * Applies what is committed. Returns the nanoseconds until the next step, or a negative number if
   * the journal must be reopened.
   */
  long step() {
    long committed = raft.committed();
    if (shipper != null && members.voters().size() % 2 == 0) {
      committed =
          Math.min(
              committed,
              shipper.syncedByMajority(raft.isSynced() ? raft.lastIndex() : applier.seen()));
    }
    applyUpTo(committed);
    if (shipper != null && !leads && applier.progress().applied().term() == electedIn) {
      lead();
    }
    long nowNs = group.platform().nanoTime();
    if (submittedAtNs != null && applier.seen() == raft.lastIndex()) {
      commits.record(nowNs - submittedAtNs);
      submittedAtNs = null;
    }
    keepLog();
    leaseAwaited = false;
    long waitNs = TimeUnit.MILLISECONDS.toNanos(Math.max(0, machine.step()));
    if (unsubmittedSinceNs != null && raft.isIdle()) {
      waitNs = Math.min(waitNs, Math.max(0, unsubmittedSinceNs + UNAWAITED_NS - nowNs));
    }
    if (shipper != null) {
      if (leaseAwaited && !transferring) {
        shipper.askForLease();
      }
      waitNs = Math.min(waitNs, shipper.sendDelayed());
    }
    boolean goesOn = successor == null || goOnHandingOver(successor, nowNs);
    return goesOn && !isCheckpointStuck(nowNs) ? waitNs : -1;
  }

  /**
   * A checkpoint drops old entries at once, but is written only when it is committed. If that
   * commit needs a follower that lacks those entries, each waits for the other. Reopening the
   * journal brings the entries back.
   */
  private boolean isCheckpointStuck(long nowNs) {
    LogShipper leader = shipper;
    return pendingCheckpoint != null
        && leader != null
        && nowNs - pendingCheckpoint.sinceNs > STUCK_CHECKPOINT_NS
        && members.voters().stream()
            .anyMatch(
                voter -> !voter.equals(group.self()) && leader.matchesOf(voter) < log.baseIndex());
  }

  private void applyUpTo(long index) {
    while (applier.seen() < index) {
      if (applier.takeNext()) {
        writeCheckpointIfCommitted();
      }
    }
  }

  private void lead() {
    leads = true;
    applier.appliedAheadIn = machine.runsAheadOfItsLog() ? electedIn : 0;
    applier.position = log.journal.end();
    log.writeAs(
        (index, previousTerm, sequence, continues) ->
            new EntryTrailer(
                index,
                electedIn,
                previousTerm,
                applier.seen(),
                machine.topologyIndex(),
                EntryTrailer.Kind.COMMANDS,
                continues,
                machine.storesMessagesIn(sequence)));
    machine.elected(electedIn, applier.progress().topologyIndex());
  }

  private void keepLog() {
    log.keep(applier.index(), shipper == null ? minMatchIndex : shipper.minMatchIndex());
  }

  /** Returns whether its state machine may append commands. */
  public boolean leads() {
    return leads && successor == null;
  }

  /** Returns the last entry that was applied, or skipped because it has no commands. */
  public long appliedIndex() {
    return applier.index();
  }

  public GroupMembers members() {
    return members;
  }

  /** Replicates one batch of entries at a time. Commands written meanwhile form the next batch. */
  @Override
  public boolean submit(boolean awaited) {
    if (log.journal.openBytes() == 0 && log.lastIndex() == raft.lastIndex()) {
      return true;
    }
    long nowNs = group.platform().nanoTime();
    if (unsubmittedSinceNs == null) {
      unsubmittedSinceNs = nowNs;
    }
    boolean due =
        awaited
            || nowNs - unsubmittedSinceNs >= UNAWAITED_NS
            || bytesAfter(raft.lastIndex()) >= UNAWAITED_BYTES;
    if (!due || !raft.isIdle()) {
      return false;
    }
    submitNow();
    return true;
  }

  private void submitNow() {
    log.journal.endGroup();
    unsubmittedSinceNs = null;
    submittedAtNs =
        log.lastIndex() > raft.lastIndex()
            ? Long.valueOf(group.platform().nanoTime())
            : submittedAtNs;
    raft.replicate();
    send.accept(this);
    // Sync after sending, since a follower needs longer to get the entries to disk.
    log.journal.syncSoon();
    keepLog();
  }

  private long bytesAfter(long index) {
    return log.bytesAfter(index) + log.journal.openBytes();
  }

  @Override
  public long committed() {
    return applier.sequence;
  }

  @Override
  public boolean survivesFailover(long position) {
    return position < applier.position;
  }

  @Override
  public boolean holdsLease() {
    boolean held = shipper != null && !transferring && shipper.holdsLease();
    leaseAwaited |= !held;
    return held;
  }

  /**
   * Returns whether the group is quiescent: with nothing to replicate, it stops Raft's clock and
   * heartbeats, and relies on the pings between nodes. The lease is renewed on demand.
   */
  boolean isQuiescent() {
    if (shipper == null) {
      return quiescedOn != null
          && quiescedOn.wasHeardLately()
          && quiescedOn.peer().peerId().equals(raft.leader())
          && group.network().hearsFrom(quiescedOn.peer().name());
    }
    return leads() && raft.isIdle() && !leaseAwaited && shipper.allQuiescent();
  }

  @Override
  public boolean isReplicated() {
    return true;
  }

  @Override
  public boolean isCongested() {
    return successor != null || bytesAfter(applier.seen()) > CONGESTED_BYTES;
  }

  @Override
  public void checkpoint(ByteBuf state) {
    log.journal.endGroup();
    keepLog();
    long index = leads && machine.runsAheadOfItsLog() ? log.lastIndex() : applier.index();
    pendingCheckpoint =
        new PendingCheckpoint(
            index,
            log.forget(),
            state,
            log.journal.prepareCheckpoint(state),
            group.platform().nanoTime());
    writeCheckpointIfCommitted();
  }

  private void writeCheckpointIfCommitted() {
    if (pendingCheckpoint != null && pendingCheckpoint.index == applier.index()) {
      applier.progress().withLogStart(pendingCheckpoint.logStart).appendTo(pendingCheckpoint.state);
      pendingCheckpoint.write.run();
      pendingCheckpoint = null;
    }
  }

  @Override
  public boolean release(int segment) {
    long nowNs = group.platform().nanoTime();
    long askedNs = Objects.requireNonNullElse(releaseAskedNs, nowNs);
    if (nowNs - askedNs > RELEASE_GRACE_NS) {
      log.giveUp(segment, applier.index());
    }
    boolean released = log.firstNeededSegment() > segment;
    releaseAskedNs = released ? null : askedNs;
    return released;
  }

  @Override
  public boolean wantsCheckpoint() {
    return log.hasMuchToForget();
  }

  /** Returns whether a peer answers the leader and lacks little. */
  public boolean isCaughtUp(String peer) {
    return shipper != null && shipper.isCaughtUp(peer);
  }

  public boolean isResponsive(String peer) {
    return shipper != null && shipper.isResponsive(peer);
  }

  /** Returns how many committed entries a peer is not known to have. */
  public long lagOf(String peer) {
    return shipper == null ? 0 : Math.max(0, applier.seen() - Math.max(0, shipper.matchesOf(peer)));
  }

  /** Asks for one membership change, which is refused while another is under way. */
  public void addLearner(String peer) {
    changeMembers(peer, MembershipChangeMode.ADD_LEARNER);
  }

  public void promote(String peer) {
    changeMembers(peer, MembershipChangeMode.ADD_OR_PROMOTE_TO_FOLLOWER);
  }

  public void remove(String peer) {
    changeMembers(peer, MembershipChangeMode.REMOVE_MEMBER);
  }

  private void changeMembers(String peer, MembershipChangeMode mode) {
    if (leads() && members.index() <= raft.committed()) {
      // The change's entry must follow all that the journal has.
      submitNow();
      raft.changeMembers(peer, mode);
      followRaft();
      send.accept(this);
    }
  }

  /** Stops taking commands, and transfers leadership to this voter once it has every entry. */
  public void handOver(String peer) {
    if (leads() && members.index() <= raft.committed()) {
      successor = peer;
      handOverUntilNs = group.platform().nanoTime() + HAND_OVER_NS;
    }
  }

  /**
   * Returns false if the transfer has timed out. The successor may still take over, so the lease is
   * void.
   */
  private boolean goOnHandingOver(String peer, long nowNs) {
    if (nowNs - handOverUntilNs > 0) {
      successor = null;
      return !transferring;
    } else if (!transferring
        && submit(true)
        && raft.isIdle()
        && Objects.requireNonNull(shipper).matchesOf(peer) == log.lastIndex()) {
      transferring = true;
      handOverUntilNs = nowNs + HAND_OVER_NS;
      raft.transferLeadership(peer);
      send.accept(this);
    }
    return true;
  }
}
