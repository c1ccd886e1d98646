package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.storage.Blocks;
import dev.warren.storage.Position;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page of the trail as it lies in the journal: a hash table of blocks, so that a look-up reads
 * and verifies only a few kilobytes of it. The first block is a directory of where each of the
 * others begins. Then come the buckets of arrivals, those of marks, and the contexts.
 */
final class StoredRows implements PageView {
  private static final int BUCKET_BYTES = 2 << 10;
  private static final int OFFSETS = Blocks.HEADER_BYTES + Integer.BYTES;

  private final Segments segments;
  private final long position;
  private final ByteBuf directory;
  private final int bucketsOfAKind;
  private @Nullable List<Octets> contexts;

  StoredRows(Segments segments, long position) {
    this.segments = segments;
    this.position = position;
    this.directory = blockAt(0);
    this.bucketsOfAKind = directory.getInt(0);
  }

  static ByteBuf encode(TrailRows page) {
    ByteBuf rows = page.rows;
    int ofAKind = Integer.highestOneBit(Math.max(1, rows.writerIndex() / BUCKET_BYTES));
    int[] sizes = new int[2 * ofAKind];
    for (int at = 0, size; at < rows.writerIndex(); at += size) {
      size = Row.size(rows.getLong(at));
      sizes[bucketOf(rows, at, ofAKind)] += size;
    }
    int end = OFFSETS + (sizes.length + 1) * Integer.BYTES;
    ByteBuf out = Unpooled.buffer(end + (sizes.length + 1) * Blocks.HEADER_BYTES + page.bytes());
    Blocks blocks = new Blocks();
    Blocks.begin(out);
    out.writeInt(ofAKind);
    int[] next = new int[sizes.length];
    for (int bucket = 0; bucket < sizes.length; bucket++) {
      out.writeInt(sizes[bucket] == 0 ? 0 : end);
      next[bucket] = end + Blocks.HEADER_BYTES;
      end = sizes[bucket] == 0 ? end : next[bucket] + sizes[bucket];
    }
    blocks.end(out.writeInt(end), 0);
    for (int at = 0, size; at < rows.writerIndex(); at += size) {
      size = Row.size(rows.getLong(at));
      int bucket = bucketOf(rows, at, ofAKind);
      System.arraycopy(rows.array(), at, out.array(), next[bucket], size);
      next[bucket] += size;
    }
    for (int bucket = 0; bucket < sizes.length; bucket++) {
      if (sizes[bucket] > 0) {
        blocks.end(
            out.writerIndex(next[bucket]), next[bucket] - sizes[bucket] - Blocks.HEADER_BYTES);
      }
    }
    int last = Blocks.begin(out);
    page.writeContexts(out);
    blocks.end(out, last);
    return out;
  }

  private static int bucketOf(ByteBuf rows, int at, int ofAKind) {
    return bucketOf(Row.isArrival(rows.getLong(at)), rows.getLong(at + Row.HASH), ofAKind);
  }

  private static int bucketOf(boolean arrival, long hash, int ofAKind) {
    return (arrival ? 0 : ofAKind) + ((int) hash & (ofAKind - 1));
  }

  @Override
  public int bucketOf(boolean arrival, long hash) {
    return bucketOf(arrival, hash, bucketsOfAKind);
  }

  @Override
  public ByteBuf bucket(int bucket) {
    int offset = directory.getInt((1 + bucket) * Integer.BYTES);
    return offset == 0 ? Unpooled.EMPTY_BUFFER : blockAt(offset);
  }

  @Override
  public List<Octets> contexts() {
    if (contexts == null) {
      contexts = TrailRows.readContexts(bucket(2 * bucketsOfAKind));
    }
    return contexts;
  }

  TrailRows load() {
    TrailRows loaded = new TrailRows();
    ByteBuf all = Unpooled.buffer();
    for (int bucket = 0; bucket < 2 * bucketsOfAKind; bucket++) {
      all.writeBytes(bucket(bucket));
    }
    loaded.addAll(contexts(), all);
    return loaded;
  }

  /** Copies a block's content, since each read of an encrypted segment takes a lock. */
  private ByteBuf blockAt(int offset) {
    ByteBuf bytes = segments.verified(position + offset);
    int start = Position.offset(position + offset);
    byte[] content = new byte[Blocks.size(bytes, start) - Blocks.HEADER_BYTES];
    bytes.getBytes(start + Blocks.HEADER_BYTES, content);
    return Unpooled.wrappedBuffer(content);
  }
}
