package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the frames of an encrypted file. A frame is {@code salt, number, offset, length,
 * ciphertext, tag}, and holds a piece of one page of the file's content. Number, offset and length
 * are its nonce, so the tag covers them. Frames follow each other in the order of their offsets,
 * and other bytes may lie between them. Any thread may use this.
 *
 * <p>Here an offset is a place in the content, and a position is one in the file.
 */
final class Frames {
  static final int PAGE_BYTES = 8 << 10;
  static final int HEADER_BYTES = FileCipher.SALT_BYTES + FileCipher.NONCE_BYTES;
  static final int OVERHEAD_BYTES = HEADER_BYTES + FileCipher.TAG_BYTES;
  static final int NONE = -1;

  private static final int OFFSET = FileCipher.SALT_BYTES + Integer.BYTES;
  private static final int LENGTH = OFFSET + Integer.BYTES;

  /** The index has one entry for this much content, which makes 4 KiB for a segment. */
  private static final int STRIDE_BYTES = 8 * PAGE_BYTES;

  private static final AtomicLong IDS = new AtomicLong();
  private static final ThreadLocal<byte[]> FRAME =
      ThreadLocal.withInitial(() -> new byte[OVERHEAD_BYTES + PAGE_BYTES]);

  /** Tells its pages from all others in {@link DecryptedPages}. */
  final long id = IDS.incrementAndGet();

  final DecryptedPages pages;
  private final Function<byte[], FileCipher> cipherOfSalt;
  private final int searchedBytes;
  private final int size;

  /** That of the first authentic frame. A frame with another salt is from another file. */
  private @Nullable FileCipher cipher;

  /** For each stride, the position of its first frame. */
  private int[] index = {};

  // Where the last known frame ends.
  private int endOffset;
  private int endPosition;
  private boolean searched;

  /**
   * For a file that exists. It is searched only as far as it is read.
   *
   * @param searchedBytes no frame begins at this position or later
   * @param size no content is wanted at this offset or later
   */
  Frames(Encryption encryption, String purpose, int searchedBytes, int size) {
    this.pages = encryption.pages;
    this.cipherOfSalt = salt -> encryption.cipher(salt, purpose);
    this.searchedBytes = searchedBytes;
    this.size = size;
  }

  /** For a file whose writer calls {@link #add}. */
  Frames(Encryption encryption, FileCipher cipher) {
    this(encryption, "", 0, 0);
    this.cipher = cipher;
  }

  /** Returns how much of the file this range of the content takes. */
  static int storedSize(int offset, int length) {
    return length + ((offset + length - 1) / PAGE_BYTES - offset / PAGE_BYTES + 1) * OVERHEAD_BYTES;
  }

  /**
   * The length is followed by its complement, by which a search tells a header from other bytes.
   */
  static void writeHeader(ByteBuffer out, byte[] salt, int number, int offset, int length) {
    out.put(salt).putInt(number).putInt(offset).putChar((char) length).putChar((char) ~length);
  }

  synchronized void add(int position, int offset, int length) {
    int stride = offset / STRIDE_BYTES;
    if (stride >= index.length) {
      int known = index.length;
      index = Arrays.copyOf(index, stride + 64);
      Arrays.fill(index, known, index.length, Integer.MAX_VALUE);
    }
    index[stride] = Math.min(index[stride], position);
    endOffset = Math.max(endOffset, offset + length);
    endPosition = Math.max(endPosition, position + OVERHEAD_BYTES + length);
  }

  /** Returns where the content ends. */
  synchronized int contentBytes(ByteBuf file) {
    search(file, size);
    return endOffset;
  }

  private void search(ByteBuf file, int upToOffset) {
    while (!searched && endOffset < Math.min(upToOffset, size)) {
      int at = next(file, endPosition, searchedBytes, endOffset);
      searched = at == NONE;
      if (!searched) {
        add(at, offset(file, at), length(file, at));
      }
    }
  }

  /**
   * Returns the position of the frame with this offset, or else of a later one, or {@link #NONE}.
   */
  synchronized int find(ByteBuf file, int offset) {
    search(file, (offset / PAGE_BYTES + 1) * PAGE_BYTES);
    int stride = offset / STRIDE_BYTES;
    int at =
        stride < index.length
            ? next(file, index[stride], endPosition, stride * STRIDE_BYTES)
            : NONE;
    while (at != NONE && endOffset(file, at) <= offset) {
      at = after(file, at);
    }
    return at;
  }

  /** Decrypts the authentic frames of the page that begins at this offset. */
  synchronized void load(ByteBuf file, int pageOffset, DecryptedPages.Page page) {
    for (int at = find(file, pageOffset);
        at != NONE && offset(file, at) < pageOffset + PAGE_BYTES;
        at = after(file, at)) {
      if (decrypt(file, at, Objects.requireNonNull(cipher), page.bytes)) {
        page.learn(offset(file, at) - pageOffset, length(file, at));
      }
    }
  }

  private int after(ByteBuf file, int at) {
    return next(file, endPosition(file, at), endPosition, endOffset(file, at));
  }

  /**
   * Returns the first frame in this range of positions that has this offset or a later one. A
   * header that says what is expected is believed, since its frame is authenticated when it is
   * read. Any other must prove itself at once, or damage could hide the frames that follow.
   */
  private int next(ByteBuf file, int from, int to, int expectedOffset) {
    for (int at = from, last = Math.min(to, file.capacity() - OVERHEAD_BYTES); at < last; at++) {
      if (!isPlausible(file, at) || offset(file, at) < expectedOffset) {
        continue;
      }
      FileCipher known = cipher;
      if (known != null && !hasSalt(file, at, known.salt)) {
        continue;
      } else if (known != null && offset(file, at) == expectedOffset) {
        return at;
      }
      FileCipher candidate =
          known != null
              ? known
              : cipherOfSalt.apply(ByteBufUtil.getBytes(file, at, FileCipher.SALT_BYTES));
      if (decrypt(file, at, candidate, new byte[PAGE_BYTES])) {
        cipher = candidate;
        return at;
      }
    }
    return NONE;
  }

  private static boolean isPlausible(ByteBuf file, int at) {
    int both = file.getInt(at + LENGTH);
    int length = both >>> Character.SIZE;
    return length == (char) ~both
        && length > 0
        && (offset(file, at) & (PAGE_BYTES - 1)) + length <= PAGE_BYTES
        && length <= file.capacity() - at - OVERHEAD_BYTES;
  }

  private static boolean hasSalt(ByteBuf file, int at, byte[] salt) {
    ByteBuffer wanted = ByteBuffer.wrap(salt);
    return file.getLong(at) == wanted.getLong(0)
        && file.getLong(at + Long.BYTES) == wanted.getLong(Long.BYTES);
  }

  private static boolean decrypt(ByteBuf file, int at, FileCipher cipher, byte[] page) {
    byte[] frame = FRAME.get();
    int length = length(file, at);
    file.getBytes(at, frame, 0, OVERHEAD_BYTES + length);
    return cipher.decrypt(frame, HEADER_BYTES, length, page, offset(file, at) % PAGE_BYTES);
  }

  private static int offset(ByteBuf file, int at) {
    return file.getInt(at + OFFSET);
  }

  private static int length(ByteBuf file, int at) {
    return file.getUnsignedShort(at + LENGTH);
  }

  static int endOffset(ByteBuf file, int at) {
    return offset(file, at) + length(file, at);
  }

  static int endPosition(ByteBuf file, int at) {
    return at + OVERHEAD_BYTES + length(file, at);
  }
}
