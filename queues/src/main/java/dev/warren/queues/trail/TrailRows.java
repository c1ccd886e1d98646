package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.queues.message.DropReason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows of the trail in memory, with their contexts: those of one step, or a page of them. */
public final class TrailRows implements PageView {
  private static final int NO_MARK = -1;

  final ByteBuf rows = Unpooled.buffer();
  private final List<Octets> contexts = new ArrayList<>();
  private final Map<Octets, Integer> indexes = new HashMap<>();
  private int contextBytes;
  private @Nullable TrailContext lastContext;
  private int lastIndex;
  private int lastMark = NO_MARK;

  /** About how many bytes it takes when it is written. */
  public int bytes() {
    return rows.writerIndex() + contextBytes + 2 * Integer.BYTES;
  }

  public boolean isEmpty() {
    return !rows.isReadable();
  }

  public void clear() {
    rows.clear();
    contexts.clear();
    indexes.clear();
    contextBytes = 0;
    lastContext = null;
    lastMark = NO_MARK;
  }

  public void addArrival(
      TrailContext context,
      byte[] stamp,
      long messageId,
      TrailStep step,
      @Nullable DropReason reason,
      long timeMs) {
    if (context != lastContext) {
      lastContext = context;
      lastIndex = indexOf(context.encoded);
    }
    int eventBytes = TrailStamp.sourceOffset(stamp) - TrailStamp.EVENT;
    rows.writeLong(Row.header(Row.EVENT + eventBytes, true, step, reason, timeMs));
    rows.writeLong(ByteBuffer.wrap(stamp).getLong()).writeShort(lastIndex).writeLong(messageId);
    rows.writeBytes(stamp, TrailStamp.EVENT, eventBytes);
  }

  /** Adds a mark, or extends the last one if it ends just before this message. */
  public void addMark(
      long queueId,
      @Nullable Octets reader,
      long messageId,
      TrailStep step,
      @Nullable DropReason reason,
      long timeMs) {
    long header = Row.header(Row.MARK_BYTES, false, step, reason, timeMs);
    long hash = Row.markHash(queueId, reader, messageId);
    int place = Row.placeInRange(messageId);
    if (lastMark != NO_MARK
        && rows.getLong(lastMark) == header
        && rows.getLong(lastMark + Row.HASH) == hash
        && rows.getUnsignedShort(lastMark + Row.LAST) == place - 1) {
      rows.setShort(lastMark + Row.LAST, place);
    } else {
      lastMark = rows.writerIndex();
      rows.writeLong(header).writeLong(hash).writeShort(place).writeShort(place);
    }
  }

  private int indexOf(Octets context) {
    return indexes.computeIfAbsent(
        context,
        first -> {
          contexts.add(context);
          contextBytes += Integer.BYTES + context.length();
          return contexts.size() - 1;
        });
  }

  /** Appends rows whose arrivals refer to these contexts, and returns how many are arrivals. */
  int addAll(List<Octets> theirContexts, ByteBuf more) {
    int[] own = new int[theirContexts.size()];
    Arrays.setAll(own, i -> indexOf(theirContexts.get(i)));
    int at = rows.writerIndex();
    rows.writeBytes(more, more.readerIndex(), more.readableBytes());
    int arrivals = 0;
    for (long header; at < rows.writerIndex(); at += Row.size(header)) {
      header = rows.getLong(at);
      if (Row.isArrival(header)) {
        rows.setShort(at + Row.CONTEXT, own[rows.getUnsignedShort(at + Row.CONTEXT)]);
        arrivals++;
      }
    }
    return arrivals;
  }

  /** Removes the arrivals of a key, and returns how many. */
  int remove(ErasedKey key) {
    int kept = 0;
    int removed = 0;
    for (int at = 0, size; at < rows.writerIndex(); at += size) {
      long header = rows.getLong(at);
      size = Row.size(header);
      if (Row.isArrival(header)
          && rows.getLong(at + Row.HASH) == key.tag()
          && key.covers(
              new TrailContext(contexts.get(rows.getUnsignedShort(at + Row.CONTEXT))),
              Row.publishedByMs(rows, at))) {
        removed++;
      } else {
        System.arraycopy(rows.array(), at, rows.array(), kept, size);
        kept += size;
      }
    }
    rows.writerIndex(kept);
    return removed;
  }

  @Override
  public int bucketOf(boolean arrival, long hash) {
    return 0;
  }

  @Override
  public ByteBuf bucket(int bucket) {
    return rows;
  }

  @Override
  public List<Octets> contexts() {
    return contexts;
  }

  public void write(ByteBuf out) {
    writeContexts(out);
    out.writeInt(rows.writerIndex()).writeBytes(rows, 0, rows.writerIndex());
  }

  void writeContexts(ByteBuf out) {
    out.writeInt(contexts.size());
    contexts.forEach(context -> context.writeLong(out));
  }

  static List<Octets> readContexts(ByteBuf in) {
    List<Octets> read = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      int length = in.readInt();
      read.add(Octets.copyOf(in.readSlice(length), 0, length));
    }
    return read;
  }

  /** Reads the rows that follow the contexts. */
  static ByteBuf readRows(ByteBuf in) {
    return in.readSlice(in.readInt());
  }
}
