package dev.warren.cluster.raft;

import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Service;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.storage.DamagedLog;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Repairs a replica whose journal was damaged, until its log is as long as it was.
 *
 * <p>A leader catches it up like any lagging follower. Without a leader, it rebuilds its former log
 * backwards from the last entry, taking each from its damaged files or from any peer that has it.
 */
final class LogRepair implements Closeable {
  static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long FIRST_REPORT_NS = TimeUnit.SECONDS.toNanos(5);
  private static final long REPORT_NS = TimeUnit.SECONDS.toNanos(30);
  private static final int ANSWER_BYTES = 1 << 20;

  private final Group group;
  private final DamagedLog damaged;
  private final Map<EntryId, ByteBuf> found = new HashMap<>();
  private EntryId formerEnd = EntryId.UNKNOWN;
  private int unanswered;
  private long nextTryNs;
  private long nextReportNs;

  LogRepair(Group group) throws IOException {
    this.group = group;
    damaged = new DamagedLog(group.files().damaged(), group.files().disk().encryption());
    for (DamagedLog.Found record : damaged.found()) {
      if (record.kind() == RecordKind.ENTRY) {
        formerEnd = EntryTrailer.of(record.payload()).id();
        found.put(formerEnd, record.payload());
      } else {
        formerEnd = EntryId.read(record.payload().duplicate());
      }
    }
    if (damaged.hasGapAtTheEnd() || group.files().isIncomplete()) {
      formerEnd = group.files().discardedEnd();
    }
    nextTryNs = group.platform().nanoTime();
    nextReportNs = nextTryNs + FIRST_REPORT_NS;
  }

  /**
   * Returns where the log ended. A candidate with less may lack entries that this node helped to
   * commit.
   */
  EntryId formerEnd() {
    return formerEnd;
  }

  /**
   * Uses the leader's last entry if the former end is unknown, since a leader has every committed
   * entry.
   */
  void heardOf(EntryId leadersLast) {
    if (formerEnd.equals(EntryId.UNKNOWN)) {
      formerEnd = leadersLast;
    }
  }

  boolean lacksCheckpoint() {
    return !damaged.hasSoundCheckpoint();
  }

  /**
   * Rewrites the former log and returns true if all of it has been found, and otherwise asks the
   * peers for more.
   */
  boolean tryRebuild(RaftLog log, long committed, GroupMembers members) {
    long nowNs = group.platform().nanoTime();
    if (unanswered > 0 || nowNs - nextTryNs < 0 || log.last().reaches(formerEnd)) {
      return false;
    }
    nextTryNs = nowNs + INTERVAL_NS;
    Deque<ByteBuf> chain = new ArrayDeque<>();
    EntryId needed = formerEnd;
    for (ByteBuf entry;
        !log.has(needed) && needed.index() > committed && (entry = found.get(needed)) != null; ) {
      chain.addFirst(entry);
      needed = EntryTrailer.of(entry).previous();
    }
    if (log.has(needed)) {
      chain.forEach(log::append);
      return true;
    }
    ask(needed, members);
    if (nowNs - nextReportNs > 0) {
      nextReportNs = nowNs + REPORT_NS;
      LogEvents.of("storage.damaged")
          .error(
              "Group {} is damaged on this node, has no leader, and no node that answers has the missing part. Waiting: start the other nodes. If none has it, restore a backup, or give that part up with 'warren recover-cluster'",
              group.name());
    }
    return false;
  }

  /** A peer that fails is asked again in the next round. */
  private void ask(EntryId needed, GroupMembers members) {
    byte[] request = ByteBufUtil.getBytes(needed.write(Unpooled.buffer()));
    for (String peer : members.all()) {
      if (!peer.equals(group.self())) {
        unanswered++;
        Futures.whenDone(
            group.linkSet().call(Member.nameOf(peer), Service.READ_ENTRIES, request),
            (answer, unreachable) -> {
              unanswered--;
              if (answer != null) {
                RaftFrames.readEntries(Unpooled.wrappedBuffer(answer))
                    .forEach(entry -> found.putIfAbsent(EntryTrailer.of(entry).id(), entry));
              }
            });
      }
    }
  }

  /**
   * Answers a peer with the entry that it names and those before it, as far as this node has them.
   */
  static byte[] serve(byte[] request, @Nullable OpenReplica open, @Nullable LogRepair own) {
    ByteBuf out = Unpooled.buffer();
    EntryId id = EntryId.read(Unpooled.wrappedBuffer(request));
    while (out.readableBytes() < ANSWER_BYTES) {
      ByteBuf entry = own == null ? null : own.found.get(id);
      if (entry == null && open != null && open.log.has(id) && id.index() > open.log.baseIndex()) {
        entry = open.log.read(id.index());
      }
      if (entry == null) {
        break;
      }
      RaftFrames.writeEntry(out, entry);
      id = EntryTrailer.of(entry).previous();
    }
    return ByteBufUtil.getBytes(out);
  }

  @Override
  public void close() {
    damaged.close();
  }
}
