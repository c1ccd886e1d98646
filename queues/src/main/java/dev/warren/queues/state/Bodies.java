package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import dev.warren.storage.Position;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Reads a shard's messages from its journal, and counts the references to each so that the journal
 * knows which bytes are live.
 */
final class Bodies {
  /** The chunks of one large body, which every queue that holds the message shares. */
  private static final class Chunks {
    final long[] positions;
    final int bodySize;
    int holders;

    Chunks(long[] positions, int bodySize) {
      this.positions = positions;
      this.bodySize = bodySize;
    }

    int blockSize(int chunk) {
      return Blocks.HEADER_BYTES
          + Math.min(Message.CHUNK_BYTES, bodySize - chunk * Message.CHUNK_BYTES);
    }
  }

  final ResidentBodies resident = new ResidentBodies();
  private final Segments segments;

  /** Keyed by the position of the message's own block. */
  private final Map<Long, Chunks> large = new HashMap<>();

  Bodies(Segments segments) {
    this.segments = segments;
  }

  void retain(long position, int blockSize, int bodySize, long[] chunkPositions) {
    segments.retain(position, blockSize);
    resident.retain(position);
    if (bodySize > Message.CHUNK_BYTES) {
      Chunks chunks = large.computeIfAbsent(position, p -> new Chunks(chunkPositions, bodySize));
      if (chunks.holders++ == 0) {
        for (int i = 0; i < chunks.positions.length; i++) {
          segments.retain(chunks.positions[i], chunks.blockSize(i));
        }
      }
    }
  }

  void release(Entry entry) {
    resident.release(entry.position());
    segments.release(entry.position(), entry.blockSize());
    if (entry.bodySize() > Message.CHUNK_BYTES) {
      Chunks chunks = chunksAt(entry.position());
      if (--chunks.holders == 0) {
        large.remove(entry.position());
        for (int i = 0; i < chunks.positions.length; i++) {
          segments.release(chunks.positions[i], chunks.blockSize(i));
        }
      }
    }
  }

  Message read(Entry entry) {
    long position = entry.position();
    Message kept = resident.get(position);
    if (kept != null) {
      return kept;
    }
    ByteBuf copy =
        entry.bodySize() <= Message.CHUNK_BYTES
            ? segments.copyIfCheaper(position, entry.blockSize())
            : null;
    if (copy != null) {
      return new Message(copy, 0, null);
    }
    ByteBuf bytes = segments.verifiedInGroup(position);
    if (entry.bodySize() <= Message.CHUNK_BYTES) {
      return new Message(bytes, Position.offset(position), null);
    }
    Chunks chunks = chunksAt(position);
    CompositeByteBuf body =
        new CompositeByteBuf(UnpooledByteBufAllocator.DEFAULT, true, Integer.MAX_VALUE);
    for (int i = 0; i < chunks.positions.length; i++) {
      int start = Position.offset(chunks.positions[i]) + Blocks.HEADER_BYTES;
      int length = chunks.blockSize(i) - Blocks.HEADER_BYTES;
      body.addComponent(true, segments.verified(chunks.positions[i]).retainedSlice(start, length));
    }
    return new Message(bytes, Position.offset(position), body);
  }

  /** Points an entry at a copy of its block. All holders of a block must be moved together. */
  void move(Entry entry, long copy) {
    segments.release(entry.position(), entry.blockSize());
    segments.retain(copy, entry.blockSize());
    resident.move(entry.position(), copy);
    Chunks chunks = large.remove(entry.position());
    if (chunks != null) {
      large.put(copy, chunks);
    }
    entry.page.set(entry.index, Page.POSITION, copy);
    entry.page.include(copy);
  }

  void moveChunks(LongUnaryOperator relocate) {
    for (Chunks chunks : large.values()) {
      for (int i = 0; i < chunks.positions.length; i++) {
        long copy = relocate.applyAsLong(chunks.positions[i]);
        segments.release(chunks.positions[i], chunks.blockSize(i));
        segments.retain(copy, chunks.blockSize(i));
        chunks.positions[i] = copy;
      }
    }
  }

  LongStream allChunks() {
    return large.values().stream().flatMapToLong(chunks -> Arrays.stream(chunks.positions));
  }

  boolean anyLarge() {
    return !large.isEmpty();
  }

  static int chunkCount(int largeBodySize) {
    return (largeBodySize - 1) / Message.CHUNK_BYTES + 1;
  }

  /** Appends a chunk of a large body in its stored form, even if that body was never written. */
  void copyChunk(Entry entry, int chunk, ByteBuf out) {
    long[] positions = chunksOf(entry);
    if (positions.length > 0) {
      copyBlock(positions[chunk], out);
      return;
    }
    Message kept = Objects.requireNonNull(resident.get(entry.position()));
    int from = chunk * Message.CHUNK_BYTES;
    int block = Blocks.begin(out);
    out.writeBytes(kept.body(), from, Math.min(Message.CHUNK_BYTES, entry.bodySize() - from));
    new Blocks().end(out, block);
    kept.releaseLargeBody();
  }

  void copyBlock(long position, ByteBuf out) {
    ByteBuf bytes = segments.verified(position);
    int start = Position.offset(position);
    out.writeBytes(bytes, start, Blocks.size(bytes, start));
  }

  /** Where the parts of its body lie, if that is large and was written. */
  long[] chunksOf(Entry entry) {
    Chunks chunks = entry.bodySize() > Message.CHUNK_BYTES ? large.get(entry.position()) : null;
    return chunks == null ? new long[0] : chunks.positions;
  }

  boolean isIntact(Entry entry) {
    long[] chunks = chunksOf(entry);
    int size = entry.bodySize();
    return segments.isIntact(entry.position())
        && (size <= Message.CHUNK_BYTES || chunks.length == chunkCount(size))
        && Arrays.stream(chunks).allMatch(segments::isIntact);
  }

  private Chunks chunksAt(long position) {
    return Objects.requireNonNull(large.get(position));
  }

  void write(ByteBuf out) {
    out.writeInt(large.size());
    large.forEach(
        (position, chunks) -> {
          out.writeLong(position).writeInt(chunks.bodySize).writeInt(chunks.holders);
          out.writeShort(chunks.positions.length);
          Arrays.stream(chunks.positions).forEach(out::writeLong);
        });
  }

  void read(ByteBuf in) {
    for (int left = in.readInt(); left > 0; left--) {
      long position = in.readLong();
      int bodySize = in.readInt();
      int holders = in.readInt();
      Chunks chunks = new Chunks(new long[in.readShort()], bodySize);
      Arrays.setAll(chunks.positions, unused -> in.readLong());
      chunks.holders = holders;
      large.put(position, chunks);
    }
  }
}
