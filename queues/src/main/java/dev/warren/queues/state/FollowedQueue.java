package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Tracks what one standby has of one queue and what has changed since, and describes the
 * difference.
 */
final class FollowedQueue {
  private static final int RANGE_BITS = 10;

  private static final int MAX_BUFFERED_ID_BYTES = 1 << 20;

  /**
   * A message that has gone on to another queue before it was sent. It is sent all the same, since
   * the standby may have missed it in that one too.
   *
   * @param parts the message and its entry, as a batch has them
   */
  record Passed(long sequence, long position, ByteBuf parts) {}

  /** The messages of one priority. All below {@link #next} have been sent, or were gone by then. */
  final class Lane {
    final Subqueue subqueue;
    long next;
    long headPosition;

    // The next message to send is one of these.
    @Nullable Entry head;
    @Nullable Passed passedHead;

    final NavigableMap<Long, Passed> passed = new TreeMap<>();

    Lane(Subqueue subqueue, long next) {
      this.subqueue = subqueue;
      this.next = next;
    }

    FollowedQueue owner() {
      return FollowedQueue.this;
    }

    /** Looks for the next message to send, and returns whether there is one. */
    boolean findHead() {
      Entry exact = subqueue.find(next);
      Entry found =
          exact != null || next >= subqueue.nextSequence() ? exact : subqueue.firstFrom(next);
      Map.Entry<Long, Passed> gone = passed.ceilingEntry(next);
      if (gone != null && (found == null || gone.getKey() < found.sequence())) {
        passedHead = gone.getValue();
        headPosition = passedHead.position;
        return true;
      }
      passedHead = null;
      head = found;
      headPosition = found == null ? 0 : found.position();
      return found != null;
    }
  }

  final QueueState queue;
  final UnsentReplacements replaced;
  boolean listedAsChanged;
  boolean announced;

  /** Whether it may have passed messages on to other queues since the last whole batch. */
  boolean passedOn;

  private final long history;
  private final List<Lane> lanes = new ArrayList<>(1);

  /**
   * The ranges of sent messages in which one was removed or has failed, as ids without their low
   * bits.
   */
  private final NavigableSet<Long> changedRanges = new TreeSet<>();

  private long lastChangedRange = -1;
  private boolean fresh;

  /** True until the first whole batch, since nothing is known of what changed before. */
  private boolean unknown = true;

  private boolean failuresChanged;
  private boolean claimsChanged;
  private boolean reindexed;

  /** The message ids remembered since the last whole batch, or null if they must be looked up. */
  private @Nullable ByteBuf newIds;

  private long idsSinceMs;

  /** The standby gets a fresh copy unless its cursor has this history. */
  FollowedQueue(QueueState queue, long history, FeedCursor cursor) {
    this.queue = queue;
    this.history = history;
    this.replaced = new UnsentReplacements(queue);
    fresh = cursor.history() != history;
    if (!fresh) {
      idsSinceMs = cursor.idsSinceMs();
      // Nothing says what has become of the messages that left it while nobody followed.
      passedOn = origin().passesOn() || queue.claims().stream().anyMatch(FollowedQueue::mayBeLocal);
      for (Subqueue subqueue : queue.subqueues()) {
        long sent = FeedCursor.sequenceIn(cursor.ends(), subqueue.priority);
        lanes.add(new Lane(subqueue, sent));
        // Only a message that has been delivered can have been replaced.
        replaced.addAll(subqueue, queue.isStream() ? 0 : Math.min(sent, subqueue.deliveredMark));
      }
    }
  }

  /** Whether a link may bring its messages to a queue of this site, as that of the mesh cannot. */
  private static boolean mayBeLocal(Claim claim) {
    return claim.link < 0;
  }

  boolean isTakenByLink(Entry entry) {
    List<Claim> claims = queue.claims();
    for (int i = 0; i < claims.size(); i++) {
      if (mayBeLocal(claims.get(i)) && claims.get(i).numbers.containsKey(entry.id())) {
        return true;
      }
    }
    return false;
  }

  /** Has the next batch bring this message, and the next whole one its removal. */
  void addPassed(Entry entry, ByteBuf parts) {
    laneOf(entry.subqueue())
        .passed
        .put(entry.sequence(), new Passed(entry.sequence(), entry.position(), parts));
    changedRanges.add(entry.id() >>> RANGE_BITS);
  }

  void forgetPassed() {
    lanes.forEach(lane -> lane.passed.clear());
  }

  Lane laneOf(Subqueue subqueue) {
    for (int i = 0; i < lanes.size(); i++) {
      if (lanes.get(i).subqueue == subqueue) {
        return lanes.get(i);
      }
    }
    Lane lane = new Lane(subqueue, 0);
    lanes.add(lane);
    return lane;
  }

  /** Notes a command about this queue, whose fields after the queue's id begin at this index. */
  void note(byte op, ByteBuf command, int at) {
    switch (op) {
      case Opcode.FAILED -> {
        failuresChanged = true;
        Entry entry = queue.find(command.getLong(at));
        if (entry != null) {
          noteChangeOf(entry);
        }
      }
      case Opcode.REPLACE -> {
        Entry entry = queue.find(command.getLong(at));
        if (entry != null && entry.sequence() < laneOf(entry.subqueue()).next) {
          replaced.add(entry);
        }
      }
      case Opcode.CLAIM, Opcode.UNCLAIM, Opcode.UNCLAIM_MESSAGE -> claimsChanged = true;
      case Opcode.REINDEX -> reindexed = true;
      case Opcode.REMEMBER ->
          newIds =
              newIds == null || newIds.writerIndex() > MAX_BUFFERED_ID_BYTES
                  ? null
                  : newIds.writeBytes(command, at, FeedOp.ID_BYTES);
      default -> {}
    }
  }

  void noteChangeOf(Entry entry) {
    long range = entry.id() >>> RANGE_BITS;
    if (range != lastChangedRange && entry.sequence() < laneOf(entry.subqueue()).next) {
      lastChangedRange = range;
      changedRanges.add(range);
    }
  }

  private Origin origin() {
    return Objects.requireNonNull(queue.origin);
  }

  void writeAnnouncement(ByteBuf out, long erasures) {
    out.writeByte(FeedOp.QUEUE).writeLong(queue.id).writeLong(history);
    out.writeLong(origin().version() + 1).writeLong(erasures).writeBoolean(fresh);
    fresh = false;
    announced = true;
  }

  /** Stores the version that the batch has, and so ends this queue's part in it. */
  void endBatch(Commands commands, boolean whole) {
    Origin was = origin();
    commands.setOrigin(
        queue.id,
        new Origin(
            was.history(),
            was.version() + 1,
            Origin.UNKNOWN_ERASURES,
            Origin.Use.CURRENT,
            was.passesOn(),
            whole ? queue.usedEnds() : List.of(),
            was.inherited()));
    announced = false;
  }

  /** Lets a standby that is catching up drop what it has staged and consumers have taken since. */
  void writeConsumed(ByteBuf out) {
    out.writeByte(FeedOp.SELECT).writeLong(queue.id);
    for (Lane lane : lanes) {
      Entry first = lane.subqueue.firstFrom(0);
      writeGone(out, lane.subqueue, 0, first == null ? lane.next : first.sequence());
    }
  }

  /** Writes all that the standby still needs once it has every message. */
  void writeRest(ByteBuf out, long erasures) {
    out.writeByte(FeedOp.SELECT).writeLong(queue.id);
    if (passedOn) {
      out.writeByte(FeedOp.PASSING);
    }
    out.writeByte(FeedOp.WHOLE)
        .writeLong(history)
        .writeLong(origin().version() + 1)
        .writeLong(erasures);
    out.writeShort(lanes.size());
    for (Lane lane : lanes) {
      lane.next = lane.subqueue.nextSequence();
      out.writeLong(MessageId.of(lane.subqueue.priority, lane.next));
      out.writeLong(Math.min(lane.next, lane.subqueue.deliveredMark));
    }
    passedOn = false;
    forgetPassed();
    if (unknown) {
      lanes.forEach(lane -> writeRange(out, lane.subqueue, 0, lane.next));
    } else {
      for (long range : changedRanges) {
        long from = MessageId.sequence(range << RANGE_BITS);
        Subqueue subqueue = queue.subqueue(MessageId.priority(range << RANGE_BITS));
        // The standby may apply this later, when it has more messages.
        writeRange(
            out, subqueue, from, Math.min(subqueue.nextSequence(), from + (1 << RANGE_BITS)));
      }
    }
    if (queue.isStream()) {
      writeStream(out, queue.stream(), reindexed || (unknown && erasures > 0));
    } else if (unknown || claimsChanged) {
      List<Claim> claims = queue.claims().stream().filter(Claim::isForLink).toList();
      out.writeByte(FeedOp.CLAIMS).writeInt(claims.size());
      claims.forEach(claim -> claim.write(out.writeLong(claim.link)));
    }
    writeIds(out);
    changedRanges.clear();
    lastChangedRange = -1;
    unknown = false;
    failuresChanged = false;
    claimsChanged = false;
    reindexed = false;
  }

  private void writeRange(ByteBuf out, Subqueue subqueue, long from, long until) {
    long at = from;
    for (Page page;
        (page = subqueue.pageFrom(at)) != null && page.firstSequence < until;
        at = page.firstSequence + page.count) {
      writeGone(out, subqueue, at, page.firstSequence);
      if (page.live < page.count) {
        out.writeByte(FeedOp.HOLES)
            .writeLong(MessageId.of(subqueue.priority, page.firstSequence))
            .writeShort(page.count);
        PageBits.write(out, page.removed, page.count);
      }
      // Only a message that has been delivered can have failed.
      if (!queue.isStream()
          && (failuresChanged || (unknown && page.firstSequence < subqueue.deliveredMark))) {
        writeFailures(out, page);
      }
    }
    writeGone(out, subqueue, at, until);
  }

  private static void writeGone(ByteBuf out, Subqueue subqueue, long from, long until) {
    if (from < until) {
      out.writeByte(FeedOp.GONE).writeLong(MessageId.of(subqueue.priority, from)).writeLong(until);
    }
  }

  private static void writeFailures(ByteBuf out, Page page) {
    for (int i = PageBits.nextClear(page.removed, 0);
        i < page.count;
        i = PageBits.nextClear(page.removed, i + 1)) {
      long failures = page.get(i, Page.FAILURES);
      long notBeforeMs = page.get(i, Page.NOT_BEFORE);
      if (failures != 0 || notBeforeMs != 0) {
        out.writeByte(FeedOp.FAILED)
            .writeLong(new Entry(page, i).id())
            .writeLong(failures)
            .writeLong(notBeforeMs);
      }
    }
  }

  private static void writeStream(ByteBuf out, StreamState stream, boolean reindexed) {
    out.writeByte(FeedOp.STREAM)
        .writeBoolean(reindexed)
        .writeLong(stream.retainedFrom())
        .writeInt(stream.consumerOffsets().size());
    stream.consumerOffsets().forEach((name, offset) -> name.writeShort(offset.write(out)));
  }

  private void writeIds(ByteBuf out) {
    ByteBuf ids = newIds == null ? Unpooled.buffer(0) : newIds;
    if (queue.remembersIds()) {
      if (newIds == null) {
        queue.recentIds().writeSince(ids, idsSinceMs);
      }
      idsSinceMs = queue.recentIds().newestMs();
    }
    if (ids.isReadable()) {
      out.writeByte(FeedOp.IDS).writeInt(ids.readableBytes() / FeedOp.ID_BYTES).writeBytes(ids);
      ids = Unpooled.buffer(0);
    }
    newIds = ids;
  }
}
