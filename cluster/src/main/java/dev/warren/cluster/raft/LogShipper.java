package dev.warren.cluster.raft;

import dev.warren.cluster.net.Frame;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.net.Platform;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.InstallSnapshotRequest;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends a leader's entries to its followers straight from the journal, whenever MicroRaft asks. It
 * tracks their answers, and from them whether the leader holds its lease.
 */
final class LogShipper {
  /** For this long after it hears from its leader, a follower helps no other to be elected. */
  static final long PROMISE_NS = TimeUnit.MILLISECONDS.toNanos(800);

  /** This is shorter than the promise, to allow for clock drift. */
  static final long LEASE_NS = TimeUnit.MILLISECONDS.toNanos(750);

  private static final long RESPONSIVE_NS = TimeUnit.SECONDS.toNanos(2);
  private static final long CAUGHT_UP_BYTES = 4 << 20;
  private static final int REQUEST_BYTES = 2 << 20;

  /** Smaller entries are copied into their frame, which is quicker than to send them in parts. */
  private static final int COPIED_BYTES = 8 << 10;

  /**
   * Traffic that no commit waits for is batched for this long: commit notices, and entries for
   * followers outside the quickest majority.
   */
  private static final long DELAY_NS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final int MAX_DELAYED_BYTES = 256 << 10;

  /** What MicroRaft wants sent: the entries after one index up to another. */
  private record Request(long previous, long upTo, long flow, boolean knowsPrevious) {
    boolean hasEntries() {
      return upTo > previous;
    }
  }

  private static final class Follower {
    final DeliveryLease deliveryLease;

    /** The follower's match index, which is negative until it has answered. */
    long matches = -1;

    boolean diskFull;
    @Nullable Long answeredSentNs;
    @Nullable Long entriesSentNs;
    @Nullable Request request;
    @Nullable Long delayedUntilNs;

    /** How long it has lately taken to sync entries and answer. */
    long roundNs;

    /** When it was told to quiesce, if it has been told nothing else since. */
    @Nullable Long quiesceSentNs;

    Follower(long nowNs) {
      deliveryLease = new DeliveryLease(nowNs);
    }

    boolean isQuiescent() {
      return quiesceSentNs != null && answeredSentNs != null && answeredSentNs - quiesceSentNs >= 0;
    }
  }

  private final String self;
  private final RaftLog log;
  private final RaftDriver raft;
  private final RaftFrames frames;
  private final LinkSet linkSet;
  private final Platform platform;
  private final Network network;
  private final boolean delays;
  private final Map<String, Follower> byPeer = new TreeMap<>();
  private GroupMembers members;
  private long leaseUntilNs;
  private long deliversUntilNs;

  LogShipper(Group group, RaftLog log, RaftDriver raft, GroupMembers members, boolean delays) {
    this.self = group.self();
    this.frames = group.frames();
    this.linkSet = group.linkSet();
    this.platform = group.platform();
    this.log = log;
    this.raft = raft;
    this.members = members;
    this.delays = delays;
    this.network = group.network();
    leaseUntilNs = platform.nanoTime();
    deliversUntilNs = leaseUntilNs;
  }

  void setMembers(GroupMembers now) {
    members = now;
    byPeer.keySet().retainAll(now.all());
    renewLease();
  }

  private Follower of(String peer) {
    return byPeer.computeIfAbsent(peer, first -> new Follower(platform.nanoTime()));
  }

  void send(String peer, AppendEntriesRequest asked) {
    int count = asked.getLogEntries().size();
    long previous = asked.getPreviousLogIndex();
    Follower follower = of(peer);
    follower.request =
        new Request(previous, previous + count, asked.getFlowControlSequenceNumber(), true);
    if (follower.delayedUntilNs == null) {
      follower.delayedUntilNs = platform.nanoTime() + DELAY_NS;
    }
    if (!mayWait(peer, follower, platform.nanoTime())) {
      transmit(peer, follower);
    }
  }

  private boolean mayWait(String peer, Follower follower, long nowNs) {
    Request request = Objects.requireNonNull(follower.request);
    if (!delays || !holdsLease() || Objects.requireNonNull(follower.delayedUntilNs) - nowNs <= 0) {
      return false;
    } else if (!request.hasEntries()) {
      return request.flow == 0;
    }
    return request.previous >= log.baseIndex()
        && log.bytesAfter(request.previous) < MAX_DELAYED_BYTES
        && !isAmongQuickest(peer, follower, nowNs);
  }

  /** Returns whether it is one of the quickest followers that make a majority with the leader. */
  private boolean isAmongQuickest(String peer, Follower follower, long nowNs) {
    long ownNs = expectedRoundNs(follower, nowNs);
    int quicker = 0;
    for (String voter : members.voters()) {
      if (!voter.equals(self) && !voter.equals(peer) && expectedRoundNs(of(voter), nowNs) < ownNs) {
        quicker++;
      }
    }
    return quicker < members.majority() - 1;
  }

  /**
   * Estimates a follower's round trip. An overdue answer raises it, so that another follower takes
   * its place.
   */
  private static long expectedRoundNs(Follower follower, long nowNs) {
    if (follower.answeredSentNs == null || follower.diskFull) {
      return Long.MAX_VALUE;
    }
    long lateNs = follower.entriesSentNs == null ? 0 : (nowNs - follower.entriesSentNs) / 2;
    return Math.max(follower.roundNs, lateNs);
  }

  /**
   * Probes the follower instead of sending a snapshot, since the journal may have entries that
   * MicroRaft has dropped.
   */
  void send(String peer, InstallSnapshotRequest asked) {
    Follower follower = of(peer);
    follower.request =
        new Request(
            asked.getSnapshotIndex(),
            asked.getSnapshotIndex(),
            asked.getFlowControlSequenceNumber(),
            false);
    transmit(peer, follower);
  }

  /** Sends the delayed requests that are due, and returns the nanoseconds until the next one is. */
  long sendDelayed() {
    long nowNs = platform.nanoTime();
    long waitNs = Long.MAX_VALUE;
    for (var each : byPeer.entrySet()) {
      Long untilNs = each.getValue().delayedUntilNs;
      if (untilNs != null && mayWait(each.getKey(), each.getValue(), nowNs)) {
        waitNs = Math.min(waitNs, untilNs - nowNs);
      } else if (untilNs != null) {
        transmit(each.getKey(), each.getValue());
      }
    }
    return waitNs;
  }

  private void transmit(String peer, Follower follower) {
    follower.delayedUntilNs = null;
    transmit(peer, follower, follower.request);
  }

  private void transmit(String peer, Follower follower, @Nullable Request request) {
    NodeLink link = linkSet.toPeer(peer);
    if (request == null || link == null) {
      return;
    }
    // A damaged follower has less than MicroRaft believes, and MicroRaft would never correct that.
    long wanted =
        follower.matches < 0 ? request.previous : Math.min(request.previous, follower.matches);
    long previous = Math.max(wanted, log.baseIndex());
    // A link loses nothing, so entries in flight are never resent, however long they take.
    boolean withEntries =
        wanted == previous && follower.entriesSentNs == null && !follower.diskFull;
    long nowNs = platform.nanoTime();
    boolean isQuiescent = raft.isIdle() && follower.matches == log.lastIndex();
    follower.quiesceSentNs =
        isQuiescent ? Objects.requireNonNullElse(follower.quiesceSentNs, nowNs) : null;
    // Include the entries that MicroRaft was given after it made the request.
    long upTo =
        request.hasEntries()
            ? Math.max(
                request.upTo,
                Math.min(raft.flushesUpTo(), request.previous + RaftDriver.ENTRIES_PER_REQUEST))
            : request.upTo;
    ByteBuf head = frames.begin(RaftFrames.Kind.APPEND);
    new RaftFrames.Append(
            raft.term(),
            log.idAt(previous),
            raft.committed(),
            request.flow,
            nowNs,
            follower.deliveryLease.ask(nowNs),
            minMatchIndex(),
            raft.lastIndex(),
            wanted < previous,
            isQuiescent)
        .write(head);
    Frame frame = new Frame(head, COPIED_BYTES);
    long bytes = 0;
    for (long index = previous + 1;
        withEntries && index <= upTo && bytes < REQUEST_BYTES;
        index++) {
      ByteBuf entry = log.read(index);
      frame.out().writeInt(entry.readableBytes());
      frame.append(entry, 0, entry.readableBytes());
      bytes += entry.readableBytes();
      follower.entriesSentNs = nowNs;
    }
    if (bytes > 0) {
      link.send(frame.finish());
    } else {
      link.sendSoon(frame.finish());
    }
  }

  /** Records a follower's answer from the leader's own term. */
  void onAnswer(String peer, RaftFrames.Appended answer) {
    if (!members.all().contains(peer)) {
      return;
    }
    Follower follower = of(peer);
    long before = follower.matches;
    follower.matches = answer.mismatch() ? answer.matches() : Math.max(before, answer.matches());
    follower.diskFull = answer.diskFull();
    follower.answeredSentNs = answer.sentNs();
    follower.deliveryLease.granted(answer.sentNs(), answer.deliveryLeaseNs(), platform.nanoTime());
    if (follower.entriesSentNs != null && answer.sentNs() - follower.entriesSentNs >= 0) {
      follower.roundNs += (platform.nanoTime() - follower.entriesSentNs - follower.roundNs) / 8;
      follower.entriesSentNs = null;
    }
    renewLease();
  }

  /** Sends more to a follower that is further behind than MicroRaft believes. */
  void sendIfBehind(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null
        && follower.request != null
        && follower.request.knowsPrevious
        && follower.matches >= log.baseIndex()
        && follower.matches < follower.request.previous
        && follower.entriesSentNs == null
        && !follower.diskFull) {
      transmit(peer, follower);
    }
  }

  /**
   * A follower whose link has closed may take this node for dead, and is then bound only by the
   * delivery lease.
   */
  void linkClosed(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      follower.answeredSentNs = null;
      follower.entriesSentNs = null;
      follower.quiesceSentNs = null;
      renewLease();
    }
  }

  /** Returns whether every follower has the whole log, has agreed to quiesce, and answers pings. */
  boolean allQuiescent() {
    for (String peer : members.all()) {
      if (!peer.equals(self)
          && (!isQuiescent(peer, of(peer)) || of(peer).matches != log.lastIndex())) {
        return false;
      }
    }
    return true;
  }

  private boolean isQuiescent(String peer, Follower follower) {
    return follower.isQuiescent() && network.hearsFrom(Member.nameOf(peer));
  }

  /** Resumes heartbeats to a follower that has begun to doubt its leader. */
  void endQuiescence(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      follower.quiesceSentNs = null;
    }
  }

  void linkOpened(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      transmit(peer, follower);
    }
  }

  private void renewLease() {
    long nowNs = platform.nanoTime();
    long ageNs =
        -reachedByMajority(
            0,
            follower ->
                follower.answeredSentNs == null ? -LEASE_NS : follower.answeredSentNs - nowNs);
    leaseUntilNs = nowNs - ageNs + LEASE_NS;
    deliversUntilNs =
        nowNs + reachedByMajority(LEASE_NS, follower -> follower.deliveryLease.leftNs(nowNs));
  }

  boolean holdsDeliveryLease() {
    return members.majority() == 1 || platform.nanoTime() - deliversUntilNs < 0;
  }

  /** Any request renews a voter's part of the delivery lease, so an empty one will do. */
  void askForDeliveryLease() {
    long nowNs = platform.nanoTime();
    for (String voter : members.voters()) {
      Follower follower = byPeer.get(voter);
      if (follower == null || voter.equals(self) || !follower.deliveryLease.needsAsking(nowNs)) {
        continue;
      }
      if (follower.delayedUntilNs != null) {
        transmit(voter, follower);
      } else if (follower.matches >= log.baseIndex()) {
        transmit(voter, follower, new Request(follower.matches, follower.matches, 0, true));
      }
    }
  }

  /**
   * The lease runs from when the leader sent what a majority has answered, so a late answer cannot
   * extend it.
   */
  boolean holdsLease() {
    return members.majority() == 1 || platform.nanoTime() - leaseUntilNs < 0;
  }

  /**
   * Returns the index that a true majority has. With an even number of voters, MicroRaft commits
   * what only half have.
   */
  long syncedByMajority(long ownSynced) {
    return reachedByMajority(ownSynced, follower -> follower.matches);
  }

  private long reachedByMajority(long own, ToLongFunction<Follower> figure) {
    long[] figures = new long[members.voters().size()];
    for (int i = 0; i < figures.length; i++) {
      String voter = members.voters().get(i);
      figures[i] = voter.equals(self) ? own : figure.applyAsLong(of(voter));
    }
    Arrays.sort(figures);
    return figures[figures.length - members.majority()];
  }

  long minMatchIndex() {
    long min = raft.lastIndex();
    for (String peer : members.all()) {
      min = peer.equals(self) ? min : Math.min(min, of(peer).matches);
    }
    return min;
  }

  long matchesOf(String peer) {
    Follower follower = byPeer.get(peer);
    return follower == null ? -1 : follower.matches;
  }

  boolean isResponsive(String peer) {
    Follower follower = byPeer.get(peer);
    return follower != null
        && follower.answeredSentNs != null
        && (platform.nanoTime() - follower.answeredSentNs < RESPONSIVE_NS
            || isQuiescent(peer, follower));
  }

  boolean isCaughtUp(String peer) {
    long matches = matchesOf(peer);
    return isResponsive(peer)
        && matches >= log.baseIndex()
        && log.bytesAfter(matches) <= CAUGHT_UP_BYTES;
  }
}
