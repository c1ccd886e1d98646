package dev.warren.queues.request;

import dev.warren.codec.FieldTable;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A batch of routed messages on their way to one shard. Each is its stored block, then what to do
 * if it is refused, then the ids of its queues. One thread fills a batch and another reads it.
 */
public final class PublishBatch {
  /** The queue id that makes the shard park a message, in the virtual host that its notes name. */
  public static final long PARK = -1;

  private static final int MAX_PART_BYTES = 128 << 10;

  /** A larger message has a buffer of its own, which a shard can keep without keeping others. */
  private static final int OWN_BUFFER_BYTES = 8 << 10;

  private static final int ROUTE_HEADER_BYTES = 5;
  private static final IfRefused[] IF_REFUSED = IfRefused.values();

  private final List<ByteBuf> parts = new ArrayList<>(2);
  private final List<ByteBuf> largeBodies = new ArrayList<>(0);
  private final long expectedBytes;
  private int count;
  private long bytes;

  /** Makes an empty batch, whose first buffer is sized for this many bytes. */
  public PublishBatch(long expectedBytes) {
    this.expectedBytes = expectedBytes;
  }

  public int count() {
    return count;
  }

  /** The memory that its messages take. */
  public long bytes() {
    return bytes;
  }

  public void add(
      Blocks blocks,
      Address address,
      Content content,
      long timeMs,
      FieldTable notes,
      long[] queueIds) {
    ByteBuf out = bufferFor(Message.sizeOf(address, content, notes), queueIds);
    int start = out.writerIndex();
    Message.write(out, blocks, address, content, timeMs, notes);
    finish(out, start, content.isLarge() ? content.retainedBody() : null, queueIds, IfRefused.TELL);
  }

  /** Adds a copy of a stored message. */
  public void add(Message message, long[] queueIds, IfRefused ifRefused) {
    ByteBuf out = bufferFor(message.blockSize(), queueIds);
    int start = out.writerIndex();
    out.writeBytes(message.bytes(), message.start(), message.blockSize());
    ByteBuf largeBody = message.largeBody();
    finish(out, start, largeBody == null ? null : largeBody.retain(), queueIds, ifRefused);
  }

  private ByteBuf bufferFor(int blockBytes, long[] queueIds) {
    int needed = blockBytes + ROUTE_HEADER_BYTES + queueIds.length * Long.BYTES;
    ByteBuf last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
    boolean alone = needed >= OWN_BUFFER_BYTES;
    if (last == null || alone || last.writableBytes() < needed) {
      int partBytes = (int) Math.min(MAX_PART_BYTES, Math.max(expectedBytes, bytes));
      last = ByteBufAllocator.DEFAULT.directBuffer(alone ? needed : Math.max(needed, partBytes));
      parts.add(last);
    }
    return last;
  }

  private void finish(
      ByteBuf out, int start, @Nullable ByteBuf largeBody, long[] queueIds, IfRefused ifRefused) {
    out.writeByte(ifRefused.ordinal()).writeInt(queueIds.length);
    for (long id : queueIds) {
      out.writeLong(id);
    }
    count++;
    bytes += out.writerIndex() - start;
    if (largeBody != null) {
      largeBodies.add(largeBody);
      bytes += largeBody.readableBytes();
    }
  }

  public Reader reader() {
    return new Reader();
  }

  /** Retains its buffers once more, for a sender that may have to send it again. */
  public PublishBatch retain() {
    parts.forEach(ByteBuf::retain);
    largeBodies.forEach(ByteBuf::retain);
    return this;
  }

  /** Writes the batch for {@link #read} on another node. */
  public void write(Output output) {
    output.out().writeInt(count).writeInt(parts.stream().mapToInt(ByteBuf::writerIndex).sum());
    parts.forEach(part -> output.append(part, 0, part.writerIndex()));
    output.out().writeInt(largeBodies.size());
    for (ByteBuf body : largeBodies) {
      output.out().writeInt(body.readableBytes());
      output.append(body, 0, body.readableBytes());
    }
  }

  /** Takes bytes, and may refer to large runs of them instead of copying those. */
  public interface Output {
    /** Where to write next. It changes with each {@link #append}. */
    ByteBuf out();

    /** Appends these bytes, and retains them itself if it needs to. */
    void append(ByteBuf bytes, int start, int length);
  }

  /** Reads a batch, which retains slices of the buffer. */
  public static PublishBatch read(ByteBuf in) {
    PublishBatch batch = new PublishBatch(0);
    int start = in.readerIndex();
    batch.count = in.readInt();
    batch.parts.add(in.readRetainedSlice(in.readInt()));
    for (int left = in.readInt(); left > 0; left--) {
      batch.largeBodies.add(in.readRetainedSlice(in.readInt()));
    }
    batch.bytes = (long) in.readerIndex() - start;
    return batch;
  }

  public void release() {
    parts.forEach(ByteBuf::release);
    largeBodies.forEach(ByteBuf::release);
  }

  /** Walks the batch. Its messages are valid until the batch is released. */
  public final class Reader {
    private final Iterator<ByteBuf> nextPart = parts.iterator();
    private final Iterator<ByteBuf> nextLargeBody = largeBodies.iterator();
    private @Nullable ByteBuf part;
    private int route;
    private int queueCount;
    private int end;

    private Reader() {}

    public Message next() {
      if (part == null || end == part.writerIndex()) {
        part = nextPart.next();
        end = 0;
      }
      int start = end;
      Message message = new Message(part, start, null);
      route = start + message.blockSize();
      queueCount = part.getInt(route + 1);
      end = route + ROUTE_HEADER_BYTES + queueCount * Long.BYTES;
      boolean large = message.bodySize() > Message.CHUNK_BYTES;
      return large ? new Message(part, start, nextLargeBody.next()) : message;
    }

    public IfRefused ifRefused() {
      return IF_REFUSED[Objects.requireNonNull(part).getByte(route)];
    }

    public boolean isForParking() {
      return queueCount == 1 && queueId(0) == PARK;
    }

    public int queueCount() {
      return queueCount;
    }

    public long queueId(int index) {
      return Objects.requireNonNull(part).getLong(route + ROUTE_HEADER_BYTES + index * Long.BYTES);
    }
  }

  /** Returns the queue ids for a message that is to be parked. */
  public static long[] toPark() {
    return new long[] {PARK};
  }
}
