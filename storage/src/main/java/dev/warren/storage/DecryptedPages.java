package dev.warren.storage;

import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pages of encrypted files that were lately written or read, in a fixed amount of memory
 * for the whole node. So a message that is delivered soon is never decrypted. Each page has one
 * possible slot, and its lock is held while it is used.
 */
final class DecryptedPages {
  private static final long MAX_BYTES = Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** Spreads the files over the slots, in which the pages of each follow one another. */
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  /** A page, of which only parts may be known. */
  static final class Page {
    final byte[] bytes = new byte[Frames.PAGE_BYTES];
    final StampedLock lock = new StampedLock();

    /** Whether its file has been read for it. */
    boolean loaded;

    private final BitSet known = new BitSet(Frames.PAGE_BYTES);
    private int knownPrefix;
    private long file;
    private int number;

    /** Takes the slot for the page with this offset, unless that has it already. */
    void assign(long ofFile, int offset) {
      if (file != ofFile || number != offset / Frames.PAGE_BYTES) {
        file = ofFile;
        number = offset / Frames.PAGE_BYTES;
        forget();
      }
    }

    /**
     * Whether it has this range of a file. Without the lock, the caller must validate the answer.
     */
    boolean has(long ofFile, int offset, int length) {
      return file == ofFile
          && number == offset / Frames.PAGE_BYTES
          && offset % Frames.PAGE_BYTES + length <= knownPrefix;
    }

    void forget() {
      known.clear();
      knownPrefix = 0;
      loaded = false;
    }

    void learn(int from, int length) {
      known.set(from, from + length);
      knownPrefix = known.nextClearBit(knownPrefix);
    }

    boolean knows(int from, int length) {
      return from + length <= knownPrefix || from + length <= known.nextClearBit(from);
    }
  }

  private final AtomicReferenceArray<@Nullable Page> slots;

  DecryptedPages(boolean needed) {
    slots =
        new AtomicReferenceArray<>(
            needed ? Integer.highestOneBit((int) (MAX_BYTES / Frames.PAGE_BYTES)) : 0);
  }

  /** Returns the slot for this offset of a file. Lock it, and then {@link Page#assign} it. */
  Page slot(long file, int offset) {
    int slot = ((int) ((file * SPREAD) >>> 40) + offset / Frames.PAGE_BYTES) & (slots.length() - 1);
    Page page = slots.get(slot);
    if (page == null) {
      slots.compareAndSet(slot, null, new Page());
      page = Objects.requireNonNull(slots.get(slot));
    }
    return page;
  }

  /** Keeps a piece of one page. */
  void put(long file, int offset, byte[] piece, int length) {
    Page page = slot(file, offset);
    long stamp = page.lock.writeLock();
    try {
      page.assign(file, offset);
      System.arraycopy(piece, 0, page.bytes, offset % Frames.PAGE_BYTES, length);
      page.learn(offset % Frames.PAGE_BYTES, length);
    } finally {
      page.lock.unlockWrite(stamp);
    }
  }
}
