package dev.warren.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/** Appends excerpts to a new segment through Chronicle, claiming disk space just ahead of them. */
final class SegmentAppender {
  /** Room for what Chronicle writes around an excerpt: headers and index pages. */
  static final int MARGIN_BYTES = 16 << 10;

  private static final int CLAIM_STEP_BYTES = 256 << 10;
  private static final int PAGE_BYTES = 4 << 10;
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(CLAIM_STEP_BYTES);

  static {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("disable.perf.info", "true");
  }

  final Segment segment;

  /** Stays open after {@link #close}: the syncer closes it after its last force. */
  final FileChannel file;

  private final Disk disk;
  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private @Nullable DocumentContext excerpt;
  private int claimed;
  private int excerptsSinceClaim;

  SegmentAppender(Segment segment, int capacity, Disk disk) throws IOException {
    this.segment = segment;
    this.disk = disk;
    // Chronicle maps a small metadata file of its own, which cannot be claimed ahead.
    disk.makeRoom(2L * CLAIM_STEP_BYTES);
    PrivateFiles.createDirectories(segment.directory);
    Path adoptedByChronicle = segment.directory.resolve(Segment.CYCLE + ".precreated");
    file = PrivateFiles.create(adoptedByChronicle);
    claim(0);
    queue =
        SingleChronicleQueueBuilder.binary(segment.directory)
            .rollCycle(RollCycles.FAST_DAILY)
            .timeProvider(() -> 0L)
            .syncMode(SyncMode.NONE)
            .blockSize(capacity)
            // Records are found by position, so one sparse index page is enough.
            .indexCount(64)
            .indexSpacing(1 << 16)
            .build();
    appender = queue.createAppender();
    appender.singleThreadedCheckDisabled(true);
  }

  /**
   * Writes zeros up to this offset and a margin. A full disk then fails here, with an error, and
   * not later as a fault in mapped memory.
   */
  void claim(int end) throws IOException {
    while (claimed < end + MARGIN_BYTES) {
      // The page cache keeps and syncs a file in the units it was written in. Large units are
      // cheaper to fill; small ones are quicker to sync when every record is small.
      int unit = excerptsSinceClaim > 32 ? PAGE_BYTES : CLAIM_STEP_BYTES;
      disk.makeRoom(CLAIM_STEP_BYTES);
      ByteBuffer zeros = ZEROS.duplicate();
      for (int target = claimed + CLAIM_STEP_BYTES; claimed < target; ) {
        claimed += file.write(zeros.clear().limit(Math.min(unit, target - claimed)), claimed);
      }
      excerptsSinceClaim = 0;
    }
  }

  /** Opens an excerpt and returns its offset in the file. */
  int beginExcerpt() {
    excerpt = appender.writingDocument();
    excerptsSinceClaim++;
    int start = Math.toIntExact(cursor(excerpt).writePosition());
    if (start != RecordFormat.align(start)) {
      throw new IllegalStateException("Chronicle began an excerpt at unaligned offset " + start);
    }
    return start;
  }

  void endExcerpt(int end) {
    try (DocumentContext open = Objects.requireNonNull(excerpt)) {
      cursor(open).writePosition(end);
    }
    excerpt = null;
    segment.size = end;
  }

  private static Bytes<?> cursor(DocumentContext excerpt) {
    return Objects.requireNonNull(excerpt.wire()).bytes();
  }

  void close() {
    if (excerpt != null) {
      excerpt.rollbackOnClose();
      excerpt.close();
    }
    appender.close();
    queue.close();
  }
}
