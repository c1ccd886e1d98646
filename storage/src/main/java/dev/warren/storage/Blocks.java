package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Writes and verifies blocks. A block is a run of bytes within a journal record that can be read
 * and verified on its own: {@code length, CRC32C, content}. One instance serves one thread.
 */
public final class Blocks {
  public static final int HEADER_BYTES = 8;

  private static final int POLYNOMIAL = 0x82F63B78;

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

  /** Whether the length at this index is that of a block which ends by {@code end}. */
  public static boolean fits(ByteBuf bytes, int start, int end) {
    int available = end - start - HEADER_BYTES;
    return available > 0 && bytes.getInt(start) > 0 && bytes.getInt(start) <= available;
  }

  boolean isIntact(ByteBuf bytes, int start) {
    int available = bytes.capacity() - start - HEADER_BYTES;
    if (available < 0) {
      return false;
    }
    long header = bytes.getLong(start);
    int length = (int) (header >>> 32);
    return length > 0
        && length <= available
        && (int) header == checksum(bytes, start + HEADER_BYTES, length)
        && (!(bytes instanceof DecryptedBytes decrypted)
            || decrypted.wasAuthentic(start, HEADER_BYTES + length));
  }

  /**
   * Whether a block is as it was written, except within these inner blocks. A CRC is linear, so the
   * difference that each makes to the outer checksum follows from the one that it makes to its own.
   */
  boolean isIntactAround(ByteBuf bytes, int start, List<Integer> inner) {
    int difference = 0;
    int at = start;
    for (int block : inner) {
      int end = block + size(bytes, block);
      difference = carry(difference, end - at) ^ difference(bytes, block);
      at = end;
    }
    return carry(difference, start + size(bytes, start) - at) == difference(bytes, start);
  }

  private int difference(ByteBuf bytes, int block) {
    return bytes.getInt(block + Integer.BYTES)
        ^ checksum(bytes, block + HEADER_BYTES, bytes.getInt(block));
  }

  /** What a difference between two checksums becomes after this many more equal bytes. */
  private static int carry(int difference, int length) {
    int result = difference;
    for (long bits = 8L * length; bits > 0 && result != 0; bits--) {
      result = result >>> 1 ^ (-(result & 1) & POLYNOMIAL);
    }
    return result;
  }

  private int checksum(ByteBuf bytes, int index, int length) {
    crc.reset();
    if (bytes instanceof DecryptedBytes decrypted) {
      decrypted.read(index, length, (page, from, count, done) -> crc.update(page, from, count));
    } else {
      crc.update(bytes.internalNioBuffer(index, length));
    }
    return (int) crc.getValue();
  }
}
