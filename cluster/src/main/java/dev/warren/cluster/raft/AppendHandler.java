package dev.warren.cluster.raft;

import dev.warren.cluster.net.NodeLink;
import dev.warren.queues.journal.DiskSpace;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Handles AppendEntries on a follower: it stores the entries that the disk has room for, and
 * answers the leader.
 */
final class AppendHandler {
  /**
   * After the disk has been full this long, fetch a snapshot, which may be smaller than the missing
   * entries.
   */
  private static final long FULL_FOR_LONG_NS = TimeUnit.SECONDS.toNanos(10);

  private final Group group;
  private final RaftFrames frames;
  private final DiskSpace disk;
  private long refusedBytes;
  private long fullSinceNs;

  AppendHandler(Group group) {
    this.group = group;
    this.frames = group.frames();
    this.disk = new DiskSpace(group.files().disk());
  }

  /** Returns the index that a snapshot for this replica must reach, or zero if it needs none. */
  long take(OpenReplica open, NodeLink link, RaftFrames.Append append, List<ByteBuf> sent)
      throws IOException {
    List<ByteBuf> entries = withRoom(sent);
    RaftDriver raft = open.raft;
    raft.handle(frames.message(link, append, entries), entries);
    RaftDriver.Outgoing said = raft.outgoing.pollLast();
    if (said == null) {
      return 0;
    } else if (said.message().getTerm() != append.term()) {
      link.send(frames.write(said.message()));
      return 0;
    }
    // A former leader may hold matching entries that it has not synced yet.
    raft.flush();
    open.minMatchIndex = append.minMatchIndex();
    Long matches =
        said.message() instanceof AppendEntriesSuccessResponse success
            ? Long.valueOf(success.getLastLogIndex())
            : null;
    boolean needsCopy = matches == null && append.logBegins();
    ByteBuf frame = frames.begin(RaftFrames.Kind.APPENDED);
    // Leaving out the request's number makes the leader wait, instead of retrying at once.
    long flow = needsCopy || refusedBytes > 0 ? -1 : append.flow();
    new RaftFrames.Appended(
            append.term(),
            Objects.requireNonNullElse(matches, raft.committed()),
            flow,
            append.sentNs(),
            append.leaseNs(),
            matches == null,
            refusedBytes > 0)
        .write(frame);
    if (sent.isEmpty()) {
      link.sendSoon(frame);
    } else {
      link.send(frame);
    }
    if (needsCopy) {
      return append.previous().index();
    }
    return refusedBytes > 0 && group.platform().nanoTime() - fullSinceNs > FULL_FOR_LONG_NS
        ? raft.lastIndex() + 1
        : 0;
  }

  /**
   * Returns the entries that fit. Those that store no messages may use the disk's reserve, since
   * they free space.
   */
  private List<ByteBuf> withRoom(List<ByteBuf> entries) {
    if (refusedBytes > 0 && disk.take(refusedBytes)) {
      refusedBytes = 0;
    }
    for (int i = 0; i < entries.size(); i++) {
      ByteBuf entry = entries.get(i);
      if (EntryTrailer.of(entry).storesMessages() && !disk.take(entry.readableBytes())) {
        fullSinceNs = refusedBytes > 0 ? fullSinceNs : group.platform().nanoTime();
        refusedBytes = entry.readableBytes();
        return entries.subList(0, i);
      }
    }
    return entries;
  }
}
