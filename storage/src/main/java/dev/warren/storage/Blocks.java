package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.util.zip.CRC32C;

/**
 * A block is a run of bytes that can be read and verified alone, long after its record was
 * replayed: {@code length, CRC32C, content}. One instance serves one thread.
 */
public final class Blocks {
  public static final int HEADER_BYTES = 8;

  private final CRC32C crc = new CRC32C();

  /** Leaves room for a header, and returns the index to pass to {@link #end}. */
  public static int begin(ByteBuf out) {
    int start = out.writerIndex();
    out.writeLong(0);
    return start;
  }

  public void end(ByteBuf out, int start) {
    int length = out.writerIndex() - start - HEADER_BYTES;
    int checksum = checksum(out, start + HEADER_BYTES, length);
    out.setLong(start, (long) length << 32 | Integer.toUnsignedLong(checksum));
  }

  /** The size of the block at this index, header included. */
  public static int size(ByteBuf bytes, int start) {
    return HEADER_BYTES + bytes.getInt(start);
  }

  boolean isIntact(ByteBuf bytes, int start) {
    int room = bytes.capacity() - start - HEADER_BYTES;
    if (room < 0) {
      return false;
    }
    long header = bytes.getLong(start);
    int length = (int) (header >>> 32);
    return length > 0
        && length <= room
        && (int) header == checksum(bytes, start + HEADER_BYTES, length);
  }

  private int checksum(ByteBuf bytes, int index, int length) {
    crc.reset();
    crc.update(bytes.internalNioBuffer(index, length));
    return (int) crc.getValue();
  }
}
