package dev.warren.cluster.raft;

import dev.warren.cluster.net.Frame;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Link;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.InstallSnapshotRequest;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Ships a leader's entries to its followers, as they lie in the journal, whenever MicroRaft has a
 * request for one. From their answers it also knows whether the leader holds its lease.
 */
final class Followers {
  /** For this long after it hears from its leader, a follower helps no other to be elected. */
  static final long PROMISE_NS = TimeUnit.MILLISECONDS.toNanos(800);

  /** Shorter, since the clocks of two nodes do not run exactly alike. */
  private static final long LEASE_NS = TimeUnit.MILLISECONDS.toNanos(750);

  private static final long RESPONSIVE_NS = TimeUnit.SECONDS.toNanos(2);
  private static final long CAUGHT_UP_BYTES = 4 << 20;
  private static final int REQUEST_BYTES = 2 << 20;

  /** Smaller entries are copied into their frame, which is quicker than to send them in parts. */
  private static final int COPIED_BYTES = 8 << 10;

  /** News of a commit waits this long for the next entry to carry it. */
  private static final long NEWS_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(10);

  /** What MicroRaft wants sent: the entries after one index up to another. */
  private record Request(long previous, long upTo, long flow, boolean knowsPrevious) {}

  private static final class Follower {
    /** Negative until it has answered. */
    long matches = -1;

    boolean diskFull;
    @Nullable Long answeredSentNs;
    @Nullable Long entriesSentNs;
    @Nullable Request request;
    @Nullable Long delayedUntilNs;
  }

  private final String self;
  private final RaftLog log;
  private final RaftDriver raft;
  private final RaftFrames frames;
  private final Lane lane;
  private final Platform platform;
  private final boolean delaysNews;
  private final Map<String, Follower> byPeer = new TreeMap<>();
  private Members members;
  private long leaseUntilNs;

  Followers(Group group, RaftLog log, RaftDriver raft, Members members, boolean delaysNews) {
    this.self = group.self();
    this.frames = group.frames();
    this.lane = group.lane();
    this.platform = group.platform();
    this.log = log;
    this.raft = raft;
    this.members = members;
    this.delaysNews = delaysNews;
    leaseUntilNs = platform.nanoTime();
  }

  void setMembers(Members now) {
    members = now;
    byPeer.keySet().retainAll(now.all());
    renewLease();
  }

  private Follower of(String peer) {
    return byPeer.computeIfAbsent(peer, first -> new Follower());
  }

  void send(String peer, AppendEntriesRequest asked) {
    int count = asked.getLogEntries().size();
    long previous = asked.getPreviousLogIndex();
    // Entries that MicroRaft was given after it made the request go along.
    long upTo =
        count == 0 || count > RaftDriver.ENTRIES_PER_REQUEST ? previous + count : raft.lastIndex();
    Follower follower = of(peer);
    follower.request = new Request(previous, upTo, asked.getFlowControlSequenceNumber(), true);
    if (!delaysNews || asked.getFlowControlSequenceNumber() != 0) {
      transmit(peer, follower);
    } else if (follower.delayedUntilNs == null) {
      follower.delayedUntilNs = platform.nanoTime() + NEWS_DELAY_NS;
    }
  }

  /** MicroRaft has forgotten entries that the journal may well still have. */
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

  /** Sends the news that has waited long enough, and returns how long the rest may wait. */
  long sendDelayed() {
    long waitNs = Long.MAX_VALUE;
    for (var each : byPeer.entrySet()) {
      Long untilNs = each.getValue().delayedUntilNs;
      if (untilNs != null && untilNs - platform.nanoTime() <= 0) {
        transmit(each.getKey(), each.getValue());
      } else if (untilNs != null) {
        waitNs = Math.min(waitNs, untilNs - platform.nanoTime());
      }
    }
    return waitNs;
  }

  private void transmit(String peer, Follower follower) {
    follower.delayedUntilNs = null;
    Request request = follower.request;
    Link link = lane.to(Member.nameOf(peer));
    if (request == null || link == null || !link.peer().peerId().equals(peer)) {
      return;
    }
    // A follower that was damaged has less than MicroRaft believes, which it would never put right.
    long wanted =
        follower.matches < 0 ? request.previous : Math.min(request.previous, follower.matches);
    long previous = Math.max(wanted, log.baseIndex());
    // A link loses nothing, so entries that are under way are not sent again however long they
    // take.
    boolean withEntries =
        wanted == previous && follower.entriesSentNs == null && !follower.diskFull;
    long nowNs = platform.nanoTime();
    ByteBuf head = frames.begin(RaftFrames.Kind.APPEND, 0);
    new RaftFrames.Append(
            raft.term(),
            log.idAt(previous),
            raft.committed(),
            request.flow,
            nowNs,
            everywhere(),
            raft.lastIndex(),
            wanted < previous)
        .write(head);
    Frame frame = new Frame(head, COPIED_BYTES);
    long bytes = 0;
    for (long index = previous + 1;
        withEntries && index <= request.upTo && bytes < REQUEST_BYTES;
        index++) {
      ByteBuf entry = log.read(index);
      frame.out().writeInt(entry.readableBytes());
      frame.append(entry, 0, entry.readableBytes());
      bytes += entry.readableBytes();
      follower.entriesSentNs = nowNs;
    }
    link.send(frame.finish());
  }

  /** Takes an answer of the leader's own term. */
  void heard(String peer, RaftFrames.Appended answer) {
    if (!members.all().contains(peer)) {
      return;
    }
    Follower follower = of(peer);
    long before = follower.matches;
    follower.matches = answer.mismatch() ? answer.matches() : Math.max(before, answer.matches());
    follower.diskFull = answer.diskFull();
    follower.answeredSentNs = answer.sentNs();
    if (follower.entriesSentNs != null && answer.sentNs() - follower.entriesSentNs >= 0) {
      follower.entriesSentNs = null;
    }
    renewLease();
  }

  /** Goes on with a follower that MicroRaft takes for further along, and so sends nothing. */
  void repair(String peer) {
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
   * A follower whose link has closed may take this node for dead, and is no longer bound by its
   * promise.
   */
  void linkClosed(String peer) {
    Follower follower = byPeer.get(peer);
    if (follower != null) {
      follower.answeredSentNs = null;
      follower.entriesSentNs = null;
      renewLease();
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
  }

  /**
   * It runs from when the leader sent what a majority has answered, so a late answer proves
   * nothing.
   */
  boolean holdsLease() {
    return members.majority() == 1 || platform.nanoTime() - leaseUntilNs < 0;
  }

  /** With an even number of voters, MicroRaft commits what only half of them have. */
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

  long everywhere() {
    long least = raft.lastIndex();
    for (String peer : members.all()) {
      least = peer.equals(self) ? least : Math.min(least, of(peer).matches);
    }
    return least;
  }

  long matchesOf(String peer) {
    Follower follower = byPeer.get(peer);
    return follower == null ? -1 : follower.matches;
  }

  boolean isResponsive(String peer) {
    Follower follower = byPeer.get(peer);
    return follower != null
        && follower.answeredSentNs != null
        && platform.nanoTime() - follower.answeredSentNs < RESPONSIVE_NS;
  }

  boolean isCaughtUp(String peer) {
    long matches = matchesOf(peer);
    return isResponsive(peer)
        && matches >= log.baseIndex()
        && log.bytesAfter(matches) <= CAUGHT_UP_BYTES;
  }
}
