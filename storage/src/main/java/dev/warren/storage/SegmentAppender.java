package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a new journal segment. Chronicle frames and indexes them, but their content is
 * written through the file and not the mapping. A sync must write-protect every page that was
 * dirtied through a mapping, which interrupts the other cores once for each page. For the same
 * reason an excerpt holds a run of records: its end dirties two pages, which most syncs are spared.
 */
sealed class SegmentAppender permits EncryptingAppender {
  /** Room for what Chronicle writes around the excerpts: headers and an index. */
  static final int MARGIN_BYTES = 16 << 10;

  /** Records lie this far apart, whether or not an excerpt's header is between them. */
  static final int EXCERPT_HEADER_BYTES = 4;

  static final int PAGE_BYTES = 4 << 10;

  private static final int SMALL_WRITE_BYTES = 16 << 10;
  private static final int ALLOCATE_AHEAD_BYTES = 256 << 10;
  private static final int ROOM_STEP_BYTES = 1 << 20;
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(PAGE_BYTES);

  static {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("disable.perf.info", "true");
  }

  final Segment segment;

  /** This stays open after {@link #close}. The {@link Syncer} closes it after its last sync. */
  final FileChannel file;

  /** Whether what is written is worth keeping in memory, where a file cannot be read in place. */
  boolean isReadSoon = true;

  private final Disk disk;
  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private @Nullable DocumentContext excerpt;
  private int excerptStart;
  private int excerptEnd;

  /** An excerpt ends with the record that takes it past this size. */
  private final int excerptBytes;

  /** The file has disk blocks up to here, so a full disk cannot fault in Chronicle's mapping. */
  private int allocated;

  private int roomMadeUpTo;
  private int usedBytes;
  private int recordStart;
  private int smallWritesInARow;

  /** Set while the file holds bytes of an earlier segment. */
  private @Nullable EndMarker marker;

  /** Where its records begin, as long as they are few enough for the file to be reused. */
  private final IntStream.Builder recordStarts = IntStream.builder();

  private int records;

  /** Writes over the spare file if there is one. */
  static SegmentAppender create(
      Segment segment, int capacity, Disk disk, SpareFiles.@Nullable Used spare)
      throws IOException {
    return disk.encryption().isOn()
        ? new EncryptingAppender(segment, capacity, disk, spare)
        : new SegmentAppender(segment, Segment.PLAIN_DAY, capacity, disk, spare);
  }

  SegmentAppender(
      Segment segment, int day, int capacity, Disk disk, SpareFiles.@Nullable Used spare)
      throws IOException {
    this.segment = segment;
    this.disk = disk;
    // With the largest record, that stays below the quarter of a block that Chronicle allows.
    excerptBytes = capacity / 16;
    // This also covers the small metadata file that Chronicle maps.
    makeRoom(MARGIN_BYTES);
    PrivateFiles.createDirectories(segment.directory);
    Path adoptedByChronicle = segment.directory.resolve(Segment.cycle(day) + ".precreated");
    if (spare == null) {
      file = PrivateFiles.create(adoptedByChronicle);
      allocate(MARGIN_BYTES);
    } else {
      file =
          FileChannel.open(Files.move(spare.file(), adoptedByChronicle), StandardOpenOption.WRITE);
      marker = new EndMarker(segment.directory, file, MARGIN_BYTES);
      allocated = spare.bytes();
    }
    queue =
        SingleChronicleQueueBuilder.binary(segment.directory)
            .rollCycle(RollCycles.FAST_DAILY)
            .timeProvider(() -> TimeUnit.DAYS.toMillis(day))
            .syncMode(SyncMode.NONE)
            .blockSize(capacity)
            // Records are found by position, so one sparse index page is enough.
            .indexCount(64)
            .indexSpacing(1 << 16)
            .build();
    appender = queue.createAppender();
    appender.singleThreadedCheckDisabled(true);
  }

  /** Opens a record and returns its offset in the file. */
  int beginRecord() {
    if (excerpt != null) {
      recordStart = RecordFormat.align(usedBytes) + EXCERPT_HEADER_BYTES;
      return recordStart;
    }
    excerpt = appender.writingDocument();
    int start = Math.toIntExact(cursor(excerpt).writePosition());
    if (start != RecordFormat.align(start)) {
      throw new IllegalStateException("Chronicle began an excerpt at unaligned offset " + start);
    }
    excerptStart = start;
    excerptEnd = start;
    recordStart = start;
    return start;
  }

  /** Returns where in the file the open record begins. */
  final int recordStart() {
    return recordStart;
  }

  /** Returns where in the file the last finished record ends. */
  final int usedBytes() {
    return usedBytes;
  }

  /** Writes part of a record whose header will follow with {@link #writeHeader}. */
  void writeUnsealed(ByteBuffer bytes, int offset) throws IOException {
    write(bytes, offset);
  }

  void writeHeader(ByteBuf record, int offset) throws IOException {
    writeAll(record.internalNioBuffer(0, RecordFormat.HEADER_BYTES), offset);
  }

  /** Writes part of the open record. */
  void write(ByteBuffer bytes, int offset) throws IOException {
    int end = offset + bytes.remaining();
    smallWritesInARow = bytes.remaining() < SMALL_WRITE_BYTES ? smallWritesInARow + 1 : 0;
    makeRoom(end + ALLOCATE_AHEAD_BYTES);
    if (marker != null) {
      // It moves first, so that a killed process leaves one.
      writeAll(marker.moveBeyond(end), end);
    }
    writeAll(bytes, offset);
    allocated = Math.max(allocated, end);
    // Chronicle touches the header of the next excerpt.
    int needed = end + RecordFormat.HEADER_BYTES;
    if (allocated < needed) {
      // A sync is several times quicker when the blocks that it writes exist already. That is worth
      // writing them twice only while records are small.
      allocate(smallWritesInARow > 16 ? end + ALLOCATE_AHEAD_BYTES : needed);
    }
    excerptEnd = Math.max(excerptEnd, end);
  }

  private void writeAll(ByteBuffer bytes, int offset) throws IOException {
    for (int at = offset; bytes.hasRemaining(); ) {
      at += writeSome(bytes, at);
    }
  }

  private int writeSome(ByteBuffer bytes, int offset) throws IOException {
    try {
      return file.write(bytes, offset);
    } catch (IOException perhapsFull) {
      // Another program may have taken the room that was counted on.
      disk.makeRoom(bytes.remaining() + ROOM_STEP_BYTES);
      return file.write(bytes, offset);
    }
  }

  private void makeRoom(int end) throws IOException {
    if (end > roomMadeUpTo) {
      // A copy-on-write file system needs room to overwrite a reused file too.
      disk.makeRoom(end - (marker == null ? allocated : excerptEnd) + ROOM_STEP_BYTES / 2);
      roomMadeUpTo = end + ROOM_STEP_BYTES / 2;
    }
  }

  /**
   * Writes zeros page by page, since the page cache syncs a file in the units that it was written
   * in.
   */
  private void allocate(int end) throws IOException {
    ByteBuffer zeros = ZEROS.duplicate();
    while (allocated < end) {
      allocated += writeSome(zeros.clear().limit(PAGE_BYTES - allocated % PAGE_BYTES), allocated);
    }
  }

  void endRecord(int end) {
    // The first record is an excerpt by itself, since Chronicle writes its index after that.
    if (usedBytes == 0 || end - excerptStart >= excerptBytes) {
      endExcerpt();
    }
    if (++records <= SpareFiles.MAX_RECORDS) {
      recordStarts.add(recordStart);
    }
    usedBytes = end;
    segment.size = end;
  }

  /** It takes in an unfinished record too. A rollback would wipe the finished ones. */
  private void endExcerpt() {
    try (DocumentContext open = Objects.requireNonNull(excerpt)) {
      cursor(open).writePosition(excerptEnd);
    }
    excerpt = null;
  }

  private static Bytes<?> cursor(DocumentContext excerpt) {
    return Objects.requireNonNull(excerpt.wire()).bytes();
  }

  /** Removes what the file still has of an earlier segment, and returns whether it had any. */
  boolean cutOldBytes() throws IOException {
    if (marker == null) {
      return false;
    }
    marker = null;
    allocated = Math.max(excerptEnd, MARGIN_BYTES - EndMarker.TOKEN_BYTES);
    // It keeps its size, since a mapping faults beyond its file's end.
    int size = Math.toIntExact(file.size());
    file.truncate(allocated);
    writeAll(ZEROS.duplicate().limit(1), size - 1);
    allocate(excerptEnd + RecordFormat.HEADER_BYTES);
    return true;
  }

  /** Closes it after its last record, so that the file can serve again once the segment is dead. */
  void finish() throws IOException {
    cutOldBytes();
    close();
    if (records <= SpareFiles.MAX_RECORDS && usedBytes > 8 * excerptBytes) {
      segment.used = new SpareFiles.Used(segment.file(), usedBytes, recordStarts.build().toArray());
    }
  }

  void close() {
    if (excerpt != null) {
      endExcerpt();
    }
    appender.close();
    queue.close();
  }
}
