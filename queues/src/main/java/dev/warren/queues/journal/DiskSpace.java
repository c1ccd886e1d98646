package dev.warren.queues.journal;

import dev.warren.storage.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Tells a shard whether the disk has room for more messages. It asks the file system only once for
 * each megabyte.
 */
public final class DiskSpace {
  private static final long STEP_BYTES = 1 << 20;
  private static final long INDEX_PAGE_BYTES = 48 << 10;

  private final Disk disk;
  private long allowance;

  public DiskSpace(Disk disk) {
    this.disk = disk;
  }

  public boolean take(long bytes) {
    if (allowance < bytes) {
      try {
        allowance = disk.hasRoomFor(bytes + STEP_BYTES) ? bytes + STEP_BYTES : 0;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    if (allowance < bytes) {
      return false;
    }
    allowance -= bytes;
    return true;
  }

  public boolean takeIndexPage() {
    return take(INDEX_PAGE_BYTES);
  }
}
