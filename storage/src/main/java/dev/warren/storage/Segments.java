package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The read side of a journal. It finds blocks by position, and counts the bytes of each segment
 * that are live, meaning still needed.
 */
public final class Segments {
  /** A segment is worth emptying when less than one part in this many is live. */
  private static final int SPARSE_RATIO = 8;

  /** A larger encrypted block is decrypted as it is read, so that its deliveries take no memory. */
  private static final int MAX_DECRYPTED_BYTES = 32 << 10;

  /** The record that is being filled, of which the files may lack a part. */
  interface OpenRecord {
    /** Writes the record to its file, so that this position can be read there. */
    void flushTo(long position);

    boolean holds(long position);

    /** Whether a block is small, ends the record, and is not in the file yet. */
    boolean isLast(long position, int bytes);

    byte[] copy(long position, int bytes);
  }

  private final NavigableMap<Integer, Segment> byNumber;

  private final OpenRecord open;

  private final Blocks blocks = new Blocks();
  private final VerifiedBlocks justVerified = new VerifiedBlocks();
  private @Nullable Segment recent;
  private int keptFrom = Integer.MAX_VALUE;

  Segments(NavigableMap<Integer, Segment> byNumber, OpenRecord open) {
    this.byNumber = byNumber;
    this.open = open;
  }

  /**
   * The bytes of the segment that holds this position. Retain them to use them on another thread.
   */
  public ByteBuf bytes(long position) {
    open.flushTo(position);
    return at(position).bytes();
  }

  /**
   * As {@link #bytes}, after checking the block at this position. One in the open record needs no
   * check, since it has not left memory.
   */
  public ByteBuf verified(long position) {
    ByteBuf bytes = bytes(position);
    if (!open.holds(position)) {
      check(bytes, Position.offset(position), position);
    }
    return bytes;
  }

  /** As {@link #verified}, but a block that has passed is trusted until the open group ends. */
  public ByteBuf verifiedInGroup(long position) {
    if (justVerified.contains(position)) {
      return bytes(position);
    }
    ByteBuf bytes = verified(position);
    justVerified.add(position);
    return bytes;
  }

  /** Has every block checked anew, since its page may be read from the disk again. */
  void forgetVerified() {
    justVerified.clear();
  }

  private void check(ByteBuf bytes, int block, long position) {
    if (!blocks.isIntact(bytes, block)) {
      throw new DamagedJournalException(
          at(position).file(), Position.offset(position), "its checksum does not match");
    }
  }

  /**
   * Returns a sound copy of a small block if that is cheaper than reading it in place, or else
   * null. A message that is delivered as it comes would otherwise cost a write of its own, and an
   * encrypted one a look-up for each of its fields.
   */
  public @Nullable ByteBuf copyIfCheaper(long position, int bytes) {
    if (open.isLast(position, bytes)) {
      return Unpooled.wrappedBuffer(open.copy(position, bytes));
    } else if (bytes > MAX_DECRYPTED_BYTES || !at(position).mayBeEncrypted()) {
      return null;
    } else if (open.holds(position)) {
      return Unpooled.wrappedBuffer(open.copy(position, bytes));
    }
    ByteBuf copy = Unpooled.wrappedBuffer(new byte[bytes]);
    bytes(position).getBytes(Position.offset(position), copy.array());
    check(copy, 0, position);
    return copy;
  }

  /** Whether {@link #verified} would succeed, whatever the position. */
  public boolean isIntact(long position) {
    return has(Position.segment(position))
        && Position.offset(position) >= 0
        && blocks.isIntact(bytes(position), Position.offset(position));
  }

  public void retain(long position, int bytes) {
    at(position).liveBytes += bytes;
  }

  public void release(long position, int bytes) {
    Segment segment = at(position);
    segment.liveBytes -= bytes;
    if (segment.liveBytes < 0) {
      throw new IllegalStateException("released more than was retained in " + segment.directory);
    }
  }

  /** Keeps this segment and all later ones, live or not, because the Raft log still needs them. */
  public void keepFrom(int segment) {
    keptFrom = segment;
  }

  /** Returns the finished segments that have only a few live bytes, oldest first. */
  public List<Integer> sparse() {
    return finished().stream()
        .filter(segment -> segment.liveBytes > 0 && segment.liveBytes < segment.size / SPARSE_RATIO)
        .map(segment -> segment.number)
        .toList();
  }

  public long liveBytes(int segment) {
    Segment found = byNumber.get(segment);
    return found == null ? 0 : found.liveBytes;
  }

  /** Returns how many bytes the next checkpoint would free. */
  public long deadBytes() {
    return finished().stream().filter(s -> s.liveBytes == 0).mapToLong(s -> s.size).sum();
  }

  public boolean has(int segment) {
    return byNumber.containsKey(segment);
  }

  public int count() {
    return byNumber.size();
  }

  List<Segment> removeDead() {
    List<Segment> dead = new ArrayList<>(finished());
    dead.removeIf(segment -> segment.liveBytes > 0);
    dead.forEach(segment -> byNumber.remove(segment.number));
    recent = null;
    return dead;
  }

  void add(Segment segment) {
    byNumber.put(segment.number, segment);
    Segment old = byNumber.get(segment.number - SpareFiles.RECENT_SEGMENTS);
    if (old != null) {
      old.used = null;
    }
  }

  Segment newest() {
    return byNumber.lastEntry().getValue();
  }

  int nextNumber() {
    return byNumber.isEmpty() ? 1 : byNumber.lastKey() + 1;
  }

  Collection<Segment> all() {
    return byNumber.values();
  }

  private Collection<Segment> finished() {
    return byNumber.headMap(Math.min(keptFrom, nextNumber() - 1)).values();
  }

  private Segment at(long position) {
    int number = Position.segment(position);
    Segment segment = recent;
    if (segment == null || segment.number != number) {
      segment = byNumber.get(number);
      if (segment == null) {
        throw new IllegalStateException("segment " + number + " is needed and was reclaimed");
      }
      recent = segment;
    }
    return segment;
  }
}
