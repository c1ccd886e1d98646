package dev.warren.queues.state;

import dev.warren.storage.Blocks;
import dev.warren.storage.Position;
import io.netty.buffer.ByteBuf;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Up to 1,024 consecutive entries of a queue's index, all of one priority. They lie on the heap or,
 * once spilled, in a block of the journal, where they are read in place. Removing one only sets a
 * bit.
 */
final class Page {
  static final int CAPACITY = 1024;

  // The indexes of an entry's longs.
  static final int POSITION = 0;
  static final int SIZES = 1;
  static final int DEADLINE = 2;
  static final int FAILURES = 3;
  static final int NOT_BEFORE = 4;
  static final int WIDTH = 5;

  private static final long NOT_STORED = -1;

  Subqueue subqueue;
  final long firstSequence;
  int count;
  int live;
  int liveTransient;

  /** Its messages lie between these segments, so compaction can skip most pages. */
  int lowestSegment = Integer.MAX_VALUE;

  int highestSegment;

  /** No later than the first deadline or end of a backoff. Only {@link Timers} changes it. */
  long dueMs = Entry.NEVER;

  long @Nullable [] removed;

  // These are not stored: the entries that a consumer holds, and those that wait for a backoff to
  // end.
  long @Nullable [] held;
  long @Nullable [] waiting;

  private long @Nullable [] entries;

  /** The entries that its stored block leaves out, since they had been removed. */
  private long @Nullable [] holes;

  private long storedAt = NOT_STORED;
  private boolean verified;

  Page(Subqueue subqueue, long firstSequence, int expectedEntries) {
    this.subqueue = subqueue;
    this.firstSequence = firstSequence;
    this.entries = new long[expectedEntries * WIDTH];
  }

  boolean contains(long sequence) {
    return sequence >= firstSequence && sequence - firstSequence < count;
  }

  boolean acceptsMore() {
    return entries != null && count < CAPACITY;
  }

  boolean isStored() {
    return entries == null;
  }

  /** Returns the size of its arrays on the heap. */
  long heapBytes() {
    return Long.BYTES
        * (length(entries) + length(removed) + length(held) + length(waiting) + length(holes));
  }

  private static long length(long @Nullable [] array) {
    return array == null ? 0 : array.length;
  }

  long storedAt() {
    return storedAt;
  }

  void append(long position, long sizes, long deadlineMs) {
    int at = count * WIDTH;
    long[] target = grow();
    target[at + POSITION] = position;
    target[at + SIZES] = sizes;
    target[at + DEADLINE] = deadlineMs;
    live++;
    include(position);
  }

  void appendHole() {
    removed = PageBits.set(removed, count);
    grow();
  }

  private long[] grow() {
    long[] target = Objects.requireNonNull(entries);
    if (count * WIDTH == target.length) {
      target = Arrays.copyOf(target, Math.min(CAPACITY, Math.max(2, count * 2)) * WIDTH);
      entries = target;
    }
    count++;
    pages().grew(this);
    return target;
  }

  void include(long position) {
    lowestSegment = Math.min(lowestSegment, Position.segment(position));
    highestSegment = Math.max(highestSegment, Position.segment(position));
  }

  long get(int index, int field) {
    if (entries != null) {
      return entries[index * WIDTH + field];
    }
    int at = (index - PageBits.countBelow(holes, index)) * WIDTH + field;
    return storedBytes().getLong(Position.offset(storedAt) + Blocks.HEADER_BYTES + at * Long.BYTES);
  }

  /** Copies one field of every entry, which is much quicker than calling {@link #get} for each. */
  void copy(int field, long[] into) {
    if (entries != null) {
      for (int i = 0; i < count; i++) {
        into[i] = entries[i * WIDTH + field];
      }
      return;
    }
    LongBuffer stored = storedEntries();
    for (int i = 0, at = field; i < count; i++) {
      if (!PageBits.get(holes, i)) {
        into[i] = stored.get(at);
        at += WIDTH;
      }
    }
  }

  private LongBuffer storedEntries() {
    int start = Position.offset(storedAt) + Blocks.HEADER_BYTES;
    return storedBytes().nioBuffer(start, storedSize() - Blocks.HEADER_BYTES).asLongBuffer();
  }

  void set(int index, int field, long value) {
    load()[index * WIDTH + field] = value;
  }

  /** The first index from this one on that is neither removed nor held, or -1. */
  int nextReady(int from, boolean skipWaiting) {
    for (int word = from >>> 6; word << 6 < count; word++) {
      long taken = PageBits.word(removed, word) | PageBits.word(held, word);
      long ready = ~(skipWaiting ? taken | PageBits.word(waiting, word) : taken);
      if (word == from >>> 6) {
        ready &= -1L << from;
      }
      if (ready != 0) {
        int index = (word << 6) + Long.numberOfTrailingZeros(ready);
        return index < count ? index : -1;
      }
    }
    return -1;
  }

  private ByteBuf storedBytes() {
    if (verified) {
      return pages().segments.bytes(storedAt);
    }
    ByteBuf bytes = pages().segments.verified(storedAt);
    verified = true;
    return bytes;
  }

  int storedSize() {
    return Blocks.HEADER_BYTES + storedCount() * WIDTH * Long.BYTES;
  }

  private int storedCount() {
    return count - PageBits.countBelow(holes, count);
  }

  boolean isMostlyHoles() {
    return isStored() && live < storedCount() / 4;
  }

  /** Decides what the block will leave out, before it is written. */
  void prepareToSpill() {
    holes = removed == null || live > count / 2 ? null : removed.clone();
  }

  /** Brings the entries onto the heap, giving up the stored block. */
  long[] load() {
    if (entries != null) {
      return entries;
    }
    long[] loaded = new long[count * WIDTH];
    LongBuffer stored = storedEntries();
    for (int i = PageBits.nextClear(holes, 0); i < count; i = PageBits.nextClear(holes, i + 1)) {
      stored.get(loaded, i * WIDTH, WIDTH);
    }
    pages().segments.release(storedAt, storedSize());
    holes = null;
    storedAt = NOT_STORED;
    entries = loaded;
    pages().loaded(this);
    return loaded;
  }

  /** As {@link #load}, for a block that is known to be damaged. */
  void loadUnverified() {
    verified = true;
    load();
  }

  void writeEntries(ByteBuf out) {
    int bytes = storedCount() * WIDTH * Long.BYTES;
    out.ensureWritable(bytes);
    LongBuffer target = out.nioBuffer(out.writerIndex(), bytes).asLongBuffer();
    if (holes == null) {
      target.put(load(), 0, count * WIDTH);
    }
    for (int i = 0; holes != null && i < count; i++) {
      if (!PageBits.get(holes, i)) {
        target.put(load(), i * WIDTH, WIDTH);
      }
    }
    out.writerIndex(out.writerIndex() + bytes);
  }

  void spilledTo(long position) {
    storedAt = position;
    entries = null;
    verified = false;
  }

  void write(ByteBuf out) {
    out.writeLong(firstSequence).writeShort(count).writeShort(live).writeShort(liveTransient);
    // Timers skip held entries, which are ready again after a restart, so the page is due at once
    // then.
    long dueAfterRestartMs = held == null ? dueMs : 0;
    out.writeInt(lowestSegment).writeInt(highestSegment);
    out.writeLong(dueAfterRestartMs).writeLong(storedAt);
    PageBits.write(out, removed, count);
    PageBits.write(out, holes, count);
    if (!isStored()) {
      writeEntries(out);
    }
  }

  static Page read(Subqueue subqueue, ByteBuf in) {
    Page page = new Page(subqueue, in.readLong(), 0);
    page.count = in.readShort();
    page.live = in.readShort();
    page.liveTransient = in.readShort();
    page.lowestSegment = in.readInt();
    page.highestSegment = in.readInt();
    page.pages().timers.wakeBy(page, in.readLong());
    long storedAt = in.readLong();
    page.removed = PageBits.read(in, page.count);
    page.holes = PageBits.read(in, page.count);
    if (storedAt == NOT_STORED) {
      page.entries = new long[page.count * WIDTH];
      Arrays.setAll(page.entries, unused -> in.readLong());
      page.pages().loaded(page);
    } else {
      page.spilledTo(storedAt);
    }
    return page;
  }

  Pages pages() {
    return subqueue.queue.pages;
  }
}
