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
    final FollowerProgress progress;
    @Nullable Request request;
    @Nullable Long delayedUntilNs;

    Follower(long nowNs) {
      progress = new FollowerProgress(nowNs);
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
    long ownNs = follower.progress.expectedRoundNs(nowNs);
    int quicker = 0;
    for (String voter : members.voters()) {
      if (!voter.equals(self)
          && !voter.equals(peer)
          && of(voter).progress.expectedRoundNs(nowNs) < ownNs) {
        quicker++;
      }
    }
    return quicker < members.majority() - 1;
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
    FollowerProgress progress = follower.progress;
    // A damaged follower has less than MicroRaft believes, and MicroRaft would never correct that.
    long wanted =
        progress.matches() < 0 ? request.previous : Math.min(request.previous, progress.matches());
    long previous = Math.max(wanted, log.baseIndex());
    boolean withEntries = wanted == previous && progress.takesEntries();
    long nowNs = platform.nanoTime();
    boolean isQuiescent = raft.isIdle() && progress.matches() == log.lastIndex();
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
            progress.lease.ask(nowNs),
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
    }
    progress.sent(bytes > 0, isQuiescent, nowNs);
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
    of(peer).progress.answered(answer, platform.nanoTime());
    renewLease();
  }

  /** Sends more to a follower that is further behind than MicroRaft believes. */
  void sendIfBehind(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null
        && follower.request != null
        && follower.request.knowsPrevious
        && follower.progress.matches() >= log.baseIndex()
        && follower.progress.matches() < follower.request.previous
        && follower.progress.takesEntries()) {
      transmit(peer, follower);
    }
  }

  void linkClosed(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      follower.progress.linkClosed();
    }
  }

  /** Returns whether every follower has the whole log, has agreed to quiesce, and answers pings. */
  boolean allQuiescent() {
    for (String peer : members.all()) {
      if (!peer.equals(self)
          && (!isQuiescent(peer, of(peer)) || of(peer).progress.matches() != log.lastIndex())) {
        return false;
      }
    }
    return true;
  }

  private boolean isQuiescent(String peer, Follower follower) {
    return follower.progress.isQuiescent() && network.hearsFrom(Member.nameOf(peer));
  }

  /** Resumes heartbeats to a follower that has begun to doubt its leader. */
  void endQuiescence(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      follower.progress.endQuiescence();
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
    leaseUntilNs =
        nowNs + reachedByMajority(LeaseGrant.MAX_NS, follower -> follower.lease.leftNs(nowNs));
  }

  /** Returns whether a majority is bound to elect no other leader yet. */
  boolean holdsLease() {
    return members.majority() == 1 || platform.nanoTime() - leaseUntilNs < 0;
  }

  /** Any request renews a voter's part of the lease, so an empty one will do. */
  void askForLease() {
    long nowNs = platform.nanoTime();
    for (String voter : members.voters()) {
      Follower follower = byPeer.get(voter);
      if (follower == null || voter.equals(self) || !follower.progress.lease.needsAsking(nowNs)) {
        continue;
      }
      long matches = follower.progress.matches();
      if (follower.delayedUntilNs != null) {
        transmit(voter, follower);
      } else if (matches >= log.baseIndex()) {
        transmit(voter, follower, new Request(matches, matches, 0, true));
      }
    }
  }

  /**
   * Returns the index that a true majority has. With an even number of voters, MicroRaft commits
   * what only half have.
   */
  long syncedByMajority(long ownSynced) {
    return reachedByMajority(ownSynced, FollowerProgress::matches);
  }

  private long reachedByMajority(long own, ToLongFunction<FollowerProgress> figure) {
    long[] figures = new long[members.voters().size()];
    for (int i = 0; i < figures.length; i++) {
      String voter = members.voters().get(i);
      figures[i] = voter.equals(self) ? own : figure.applyAsLong(of(voter).progress);
    }
    Arrays.sort(figures);
    return figures[figures.length - members.majority()];
  }

  long minMatchIndex() {
    long min = raft.lastIndex();
    for (String peer : members.all()) {
      min = peer.equals(self) ? min : Math.min(min, of(peer).progress.matches());
    }
    return min;
  }

  long matchesOf(String peer) {
    Follower follower = byPeer.get(peer);
    return follower == null ? -1 : follower.progress.matches();
  }

  boolean isResponsive(String peer) {
    Follower follower = byPeer.get(peer);
    return follower != null
        && (follower.progress.hasAnsweredSince(platform.nanoTime() - RESPONSIVE_NS)
            || isQuiescent(peer, follower));
  }

  boolean isCaughtUp(String peer) {
    long matches = matchesOf(peer);
    return isResponsive(peer)
        && matches >= log.baseIndex()
        && log.bytesAfter(matches) <= CAUGHT_UP_BYTES;
  }
}
