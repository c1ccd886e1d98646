package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The content of an encrypted segment, which is decrypted page by page as it is read. It stands in
 * for the mapping of a plain one: positions are the same, deliveries retain it, and any thread may
 * read it.
 */
final class DecryptedBytes extends ComputedBytes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** The mapped file, which this releases. */
  final ByteBuf stored;

  private final Frames frames;
  private final @Nullable Path damageIsIn;

  private DecryptedBytes(ByteBuf stored, Frames frames, int capacity, @Nullable Path damageIsIn) {
    super(capacity);
    this.stored = stored;
    this.frames = frames;
    this.damageIsIn = damageIsIn;
  }

  /** For serving: to read what is not authentic throws {@link DamagedJournalException}. */
  static DecryptedBytes strict(Path file, ByteBuf stored, Frames frames, int size) {
    return new DecryptedBytes(stored, frames, Math.max(size, stored.capacity()), file);
  }

  /** For a search past damage: what is not authentic reads as zeros. */
  static DecryptedBytes lenient(ByteBuf stored, Frames frames) {
    return new DecryptedBytes(stored, frames, frames.contentBytes(stored), null);
  }

  @Override
  void read(int index, int length, Reader reader) {
    checkIndex(index, length);
    for (int done = 0, bytes; done < length; done += bytes) {
      bytes = withinPage(index + done, length - done);
      DecryptedPages.Page page = frames.pages.slot(frames.id, index + done);
      long stamp = page.lock.writeLock();
      try {
        prepare(page, index + done, bytes);
        reader.take(page.bytes, (index + done) % Frames.PAGE_BYTES, bytes, done);
      } finally {
        page.lock.unlockWrite(stamp);
      }
    }
  }

  @Override
  long number(int index, int length) {
    // A follower reads a dozen numbers of each message, so the usual case takes no lock.
    DecryptedPages.Page page = frames.pages.slot(frames.id, index);
    long stamp = page.lock.tryOptimisticRead();
    int at = index % Frames.PAGE_BYTES;
    if (at <= Frames.PAGE_BYTES - Long.BYTES && page.has(frames.id, index, length)) {
      long word = (long) LONGS.get(page.bytes, at);
      if (page.lock.validate(stamp)) {
        return word >>> ((Long.BYTES - length) * Byte.SIZE);
      }
    }
    byte[] word = new byte[Long.BYTES];
    getBytes(index, word, Long.BYTES - length, length);
    return (long) LONGS.get(word, 0);
  }

  /** Whether none of a range that has been read was made up of zeros. */
  boolean wasAuthentic(int index, int length) {
    for (int done = 0, bytes; damageIsIn == null && done < length; done += bytes) {
      bytes = withinPage(index + done, length - done);
      DecryptedPages.Page page = frames.pages.slot(frames.id, index + done);
      long stamp = page.lock.writeLock();
      try {
        if (!prepare(page, index + done, bytes)) {
          return false;
        }
      } finally {
        page.lock.unlockWrite(stamp);
      }
    }
    return true;
  }

  private static int withinPage(int index, int length) {
    return Math.min(length, Frames.PAGE_BYTES - index % Frames.PAGE_BYTES);
  }

  /** Puts a range of one page into its locked slot, and returns whether it is authentic. */
  private boolean prepare(DecryptedPages.Page page, int index, int length) {
    int from = index % Frames.PAGE_BYTES;
    page.assign(frames.id, index);
    if (page.knows(from, length)) {
      return true;
    }
    // A file that is served may have grown since the page was loaded.
    if (!page.loaded || damageIsIn != null) {
      page.forget();
      Arrays.fill(page.bytes, (byte) 0);
      frames.load(stored, index - from, page);
      page.loaded = true;
    }
    if (damageIsIn != null && !page.knows(from, length)) {
      throw new DamagedJournalException(
          damageIsIn, index, "it has been changed, and does not decrypt");
    }
    return page.knows(from, length);
  }

  /** Returns the position in the file of the frame with this index, or zero if there is none. */
  int startOfFrame(int index) {
    return Math.max(0, frames.find(stored, index));
  }

  /**
   * Returns the length of a file with this much content, or {@link Frames#NONE} if that splits a
   * frame.
   */
  int storedSize(int size) {
    int last = frames.find(stored, size - 1);
    return last != Frames.NONE && Frames.endOffset(stored, last) == size
        ? Frames.endPosition(stored, last)
        : Frames.NONE;
  }

  @Override
  protected void deallocate() {
    stored.release();
  }
}
