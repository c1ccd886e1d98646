package dev.warren.queues.state;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The stored state that a stream has beyond that of a queue: its keys, retention and consumer
 * offsets. Its records are the queue's messages, and an offset is a message's sequence. Beyond its
 * retention it keeps only the newest record of each key.
 */
public final class StreamState {
  /** Every record is stored with its offset in this header. */
  public static final Octets OFFSET_HEADER = Octets.of("x-stream-offset");

  private final Subqueue subqueue;
  private final KeyMemory keyMemory;

  /** Twice the offset of each key's newest record, plus one if that deletes the key. */
  private KeyTable newest = new KeyTable();

  private final Map<Octets, ConsumerOffset> consumerOffsets = new TreeMap<>();
  private long deletions;
  private long retainedFrom;
  private long retainedBytes;
  private long lastTimeMs;

  StreamState(Subqueue subqueue, KeyMemory keyMemory) {
    this.subqueue = subqueue;
    this.keyMemory = keyMemory;
  }

  public long nextOffset() {
    return subqueue.nextSequence();
  }

  public long retainedFrom() {
    return retainedFrom;
  }

  /** What the records within its retention take on disk. */
  public long retainedBytes() {
    return retainedBytes;
  }

  public long lastTimeMs() {
    return lastTimeMs;
  }

  public long keys() {
    return newest.size() - deletions;
  }

  public Map<Octets, ConsumerOffset> consumerOffsets() {
    return Collections.unmodifiableMap(consumerOffsets);
  }

  /**
   * Adds the records that retention has removed ahead of a consumer since they were last counted.
   *
   * @param unread the first offset whose every record the consumer still expects
   */
  public ConsumerOffset.Missed countMissed(ConsumerOffset.Missed before, long unread) {
    long from = Math.max(unread, before.countedBelow());
    return from >= retainedFrom
        ? before
        : before.plus(retainedFrom - from - subqueue.count(from, retainedFrom), retainedFrom);
  }

  /** The record at this offset or, if that is gone, the next one. */
  public @Nullable Entry from(long offset) {
    if (offset >= nextOffset()) {
      return null;
    }
    Entry exact = subqueue.find(offset);
    return exact != null ? exact : subqueue.firstFrom(offset);
  }

  /** The offset of the first record that was appended at this time or later, or else the next. */
  public long seek(long timeMs) {
    return firstWhere(entry -> entry.timeMs() >= timeMs);
  }

  /** The offset of the oldest record, or else the next. */
  public long firstOffset() {
    return offsetFrom(0);
  }

  /** The offset of the newest record, or else the next. */
  public long lastOffset() {
    Entry last = subqueue.last();
    return last == null ? nextOffset() : last.sequence();
  }

  private long firstWhere(Predicate<Entry> reached) {
    long low = 0;
    long high = nextOffset();
    while (low < high) {
      long middle = (low + high) >>> 1;
      Entry entry = from(middle);
      if (entry == null || reached.test(entry)) {
        high = middle;
      } else {
        low = entry.sequence() + 1;
      }
    }
    return offsetFrom(low);
  }

  private long offsetFrom(long offset) {
    Entry first = from(offset);
    return first == null ? nextOffset() : first.sequence();
  }

  /** The newest record of a key, which may be its deletion. */
  public @Nullable Entry newestOf(KeyHash key) {
    long value = newest.get(key);
    return value == KeyTable.ABSENT ? null : subqueue.find(value >>> 1);
  }

  public boolean knows(KeyHash key) {
    return newest.get(key) != KeyTable.ABSENT;
  }

  /** Whether a record is its key's present value. */
  public boolean isCurrent(Entry entry) {
    KeyHash key = entry.key();
    return key != null && newest.get(key) == entry.sequence() << 1;
  }

  /** Indexes the record just appended, and returns the one that it makes obsolete, if any. */
  @Nullable Entry appended(Entry entry) {
    lastTimeMs = entry.timeMs();
    retainedBytes += entry.storedSize();
    long former = index(entry);
    return former == KeyTable.ABSENT || former >>> 1 >= retainedFrom
        ? null
        : subqueue.find(former >>> 1);
  }

  /**
   * Takes over the keys of later records. It moves the smaller table into the larger and reads no
   * record, so it costs nothing for a first copy, and never more than a table's growth does.
   */
  void takeKeysOf(StreamState later) {
    lastTimeMs = later.lastTimeMs == 0 ? lastTimeMs : later.lastTimeMs;
    retainedBytes += later.retainedBytes;
    deletions += later.deletions;
    KeyTable smaller = later.newest.size() < newest.size() ? later.newest : newest;
    newest = later.newest.size() < newest.size() ? newest : later.newest;
    smaller.forEach(
        (key, value) -> {
          long other = newest.get(key);
          if (other != KeyTable.ABSENT) {
            keyMemory.keys--;
            deletions -= Math.min(value, other) & 1;
          }
          newest.put(key, Math.max(value, other));
        });
  }

  void reindex() {
    subqueue.queue.forEach(this::index);
  }

  private long index(Entry entry) {
    KeyHash key = entry.key();
    if (key == null) {
      return KeyTable.ABSENT;
    }
    int deletes = entry.bodySize() == 0 ? 1 : 0;
    long former = newest.put(key, entry.sequence() << 1 | deletes);
    keyMemory.keys += former == KeyTable.ABSENT ? 1 : 0;
    deletions += deletes - (former == KeyTable.ABSENT ? 0 : former & 1);
    return former;
  }

  /** A key's records must be removed oldest first. */
  void removing(Entry entry) {
    retainedBytes -= entry.sequence() >= retainedFrom ? entry.storedSize() : 0;
    KeyHash key = entry.key();
    if (key != null && isNewest(entry, key)) {
      newest.remove(key);
      keyMemory.keys--;
      deletions -= entry.bodySize() == 0 ? 1 : 0;
    }
  }

  boolean isNewest(Entry entry, KeyHash key) {
    return newest.get(key) >> 1 == entry.sequence();
  }

  void retainFrom(long offset, Consumer<Entry> remove) {
    for (Entry entry = from(retainedFrom);
        entry != null && entry.sequence() < offset;
        entry = from(retainedFrom)) {
      retainedFrom = entry.sequence() + 1;
      retainedBytes -= entry.storedSize();
      KeyHash key = entry.key();
      if (key == null || !isNewest(entry, key)) {
        remove.accept(entry);
      }
    }
  }

  void retainExactlyFrom(long offset, Consumer<Entry> remove) {
    retainFrom(offset, remove);
    retainedFrom = Math.max(retainedFrom, offset);
  }

  void setConsumerOffset(Octets name, @Nullable ConsumerOffset consumerOffset) {
    consumerOffsets.compute(name, (same, former) -> consumerOffset);
  }

  void discard() {
    keyMemory.keys -= newest.size();
  }

  void write(ByteBuf out) {
    out.writeLong(retainedFrom).writeLong(retainedBytes).writeLong(lastTimeMs);
    // A negative count tells these consumer offsets from those of format version 1.
    out.writeInt(newest.size()).writeInt(-consumerOffsets.size());
    consumerOffsets.forEach((name, consumerOffset) -> name.writeShort(consumerOffset.write(out)));
  }

  /** Reads the state and rebuilds the table of keys, which is not stored, from the index. */
  void read(ByteBuf in) {
    retainedFrom = in.readLong();
    retainedBytes = in.readLong();
    lastTimeMs = in.readLong();
    int keys = in.readInt();
    int count = in.readInt();
    for (int left = Math.abs(count); left > 0; left--) {
      ConsumerOffset consumerOffset =
          count < 0 ? ConsumerOffset.read(in) : ConsumerOffset.readVersion1(in);
      consumerOffsets.put(readName(in), consumerOffset);
    }
    if (keys > 0) {
      newest.expect(keys);
      reindex();
    }
  }

  public static Octets readName(ByteBuf in) {
    int length = in.readUnsignedByte();
    return Octets.copyOf(in.readSlice(length), 0, length);
  }
}
