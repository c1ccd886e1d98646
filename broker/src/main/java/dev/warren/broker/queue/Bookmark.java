package dev.warren.broker.queue;

import io.netty.buffer.ByteBuf;

/**
 * Where a named consumer of a stream goes on.
 *
 * @param snapshotEnd below this offset it gets only the newest record of each key
 * @param base what a link adds to an offset to get its number, or zero
 */
public record Bookmark(long next, long snapshotEnd, long base) {
  static final int BYTES = 24;

  public Bookmark at(long offset) {
    return new Bookmark(offset, snapshotEnd, base);
  }

  public static Bookmark read(ByteBuf in) {
    return new Bookmark(in.readLong(), in.readLong(), in.readLong());
  }

  public ByteBuf write(ByteBuf out) {
    return out.writeLong(next).writeLong(snapshotEnd).writeLong(base);
  }
}
