package dev.warren.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens a journal after a stop or a crash, and finds where its intact records end. What lies beyond
 * is damage if any record says that it was synced, and otherwise a torn tail (an unfinished write),
 * which is cut. Nothing is changed until that is known. Intact records that were never synced may
 * exist only in the page cache, so they are written again.
 */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  final Checkpoint checkpoint;
  final RecordFormat format;
  final NavigableMap<Integer, Segment> segments = new TreeMap<>();

  /** The last record that is kept. */
  long sequence;

  private final Path directory;
  private final Disk disk;
  private final List<Segment> reclaimed = new ArrayList<>();

  /** The checkpoint's newest segment and all later ones. */
  private final List<Segment> tail = new ArrayList<>();

  private int endSegment = -1;
  private int endOffset;

  /** Whether no record follows a gap, so that an {@link EndMarker} can be believed. */
  private boolean unbroken = true;

  /** The last record that is known to have reached the device. */
  private long synced;

  private Recovery(Path directory, Disk disk, Checkpoint checkpoint) {
    this.directory = directory;
    this.disk = disk;
    this.checkpoint = checkpoint;
    this.format = new RecordFormat(checkpoint.stamp());
  }

  static Recovery of(Path directory, Disk disk) throws IOException {
    Recovery recovery = begin(directory, disk);
    try {
      recovery.matchSegments();
      recovery.scan();
      recovery.cutAndSync();
      Checkpoint.upgrade(directory, disk);
    } finally {
      recovery.tail.forEach(Segment::unmap);
    }
    return recovery;
  }

  private static Recovery begin(Path directory, Disk disk) throws IOException {
    if (!Files.exists(Checkpoint.file(directory))) {
      create(directory, disk);
    }
    return new Recovery(directory, disk, Checkpoint.read(directory, disk.encryption()));
  }

  private static void create(Path directory, Disk disk) throws IOException {
    PrivateFiles.createDirectories(directory);
    if (Inspection.hasFiles(directory)) {
      throw new DamagedJournalException(Checkpoint.file(directory), 0, "it is missing");
    }
    // The data directory and its entry in its own parent may be as new as the journal.
    Path parent = directory.toAbsolutePath().getParent();
    for (int up = 0; up < 2 && parent != null && Files.isReadable(parent); up++) {
      disk.forceDirectory(parent);
      parent = parent.getParent();
    }
    new Checkpoint(Checkpoint.newStamp(), 0, List.of(), Unpooled.EMPTY_BUFFER)
        .write(directory, disk);
  }

  private Segment segment(int number) {
    return new Segment(directory, number, disk.encryption());
  }

  private void matchSegments() throws IOException {
    for (SegmentEntry entry : checkpoint.segments()) {
      Segment segment = segment(entry.number());
      long length = Files.exists(segment.file()) ? Files.size(segment.file()) : 0;
      if (length < entry.size()) {
        throw new DamagedJournalException(segment.file(), length, "it is missing or cut short");
      }
      segment.firstSequence = entry.firstSequence();
      segment.size = entry.size();
      segment.liveBytes = entry.liveBytes();
      segments.put(segment.number, segment);
    }
    int newest = segments.isEmpty() ? -1 : segments.lastKey();
    if (newest >= 0) {
      tail.add(segments.lastEntry().getValue());
    }
    for (Segment found : Segment.list(directory, disk.encryption())) {
      if (found.number > newest) {
        tail.add(found);
      } else if (!segments.containsKey(found.number)) {
        reclaimed.add(found);
      }
    }
  }

  private void scan() throws IOException {
    long next = segments.isEmpty() ? checkpoint.sequence() + 1 : tail.get(0).firstSequence;
    long highestSynced = checkpoint.sequence();
    sequence = next - 1;
    Path breakFile = tail.isEmpty() ? directory : tail.get(0).file();
    int breakOffset = 0;
    int expected = segments.isEmpty() ? 1 : tail.get(0).number;
    for (Segment segment : tail) {
      if (unbroken && (segment.number != expected || !hasOpeningMark(segment))) {
        unbroken = false;
        breakFile = segment(expected).file();
        breakOffset = 0;
      }
      expected++;
      if (!Files.exists(segment.file())) {
        continue;
      }
      ByteBuf bytes = segment.bytes();
      segment.firstSequence = next;
      int written = segment.writtenBytes();
      for (int at = format.find(bytes, 0, written); at >= 0; ) {
        int end = RecordFormat.end(bytes, at);
        highestSynced = Math.max(highestSynced, RecordFormat.synced(bytes, at));
        unbroken &= RecordFormat.sequence(bytes, at) == next;
        if (unbroken) {
          breakFile = segment.file();
          breakOffset = end;
          segment.size = end;
          if (!RecordFormat.continues(bytes, at)) {
            sequence = next;
            endSegment = segment.number;
            endOffset = end;
          }
          next++;
        }
        at = format.find(bytes, end, written);
      }
    }
    SyncMarker marker = SyncMarker.newest(directory);
    if (unbroken && marker.sequence() > sequence && marker.segment() >= expected) {
      throw new DamagedJournalException(
          segment(expected).file(), 0, "it was synced and is missing");
    }
    synced = Math.max(highestSynced, marker.sequence());
    if (synced > sequence) {
      throw new DamagedJournalException(
          breakFile, breakOffset, "record " + next + " was synced and cannot be read");
    }
  }

  private boolean hasOpeningMark(Segment segment) {
    int first =
        Files.exists(segment.file())
            ? format.find(segment.bytes(), 0, SegmentAppender.MARGIN_BYTES)
            : -1;
    return first >= 0 && RecordFormat.isOpeningMark(segment.bytes(), first);
  }

  /**
   * Cuts the torn tail, newest segment first, so that a crash midway leaves just another torn tail.
   */
  private void cutAndSync() throws IOException {
    // A killed process may have left a checkpoint that a power cut could still undo.
    disk.forceDirectory(directory);
    SpareFiles.deleteAll(directory);
    for (Segment segment : reclaimed) {
      segment.delete();
    }
    long last = sequence;
    for (int i = tail.size() - 1; i >= 0; i--) {
      Segment segment = tail.get(i);
      if (segment.number > endSegment) {
        if (Files.exists(segment.file())) {
          keepTornBytes(segment, 0);
        }
        segment.delete();
        disk.forceDirectory(directory);
        continue;
      }
      if (segment.number == endSegment) {
        segment.size = endOffset;
        keepTornBytes(segment, endOffset);
      }
      cutAndSync(segment, last);
      last = segment.firstSequence - 1;
      disk.forceDirectory(segment.directory);
      segments.put(segment.number, segment);
    }
    disk.forceDirectory(directory);
  }

  /** Truncates a segment after record {@code last}, and syncs it. */
  private void cutAndSync(Segment segment, long last) throws IOException {
    long firstUnsynced = Math.max(segment.firstSequence, synced + 1);
    int from =
        firstUnsynced > last
            ? segment.size
            : endOfRecords(segment, 0, segment.firstSequence, firstUnsynced - 1);
    if (!(segment.bytes() instanceof DecryptedBytes content)) {
      truncate(segment, from, segment.size);
    } else if (content.storedSize(segment.size) == Frames.NONE) {
      // The frames of a copy do not end with its records, and a part of one cannot be kept.
      segment.write(content.slice(0, segment.size), disk);
      segment.unmap();
    } else {
      int end = content.storedSize(segment.size);
      truncate(segment, from == segment.size ? end : content.startOfFrame(from), end);
    }
    // The kernel may have dropped a lost page between the scan and the rewrite.
    endOfRecords(segment, from, firstUnsynced, last);
  }

  /**
   * Cuts a segment's file at {@code end}, and makes sure that all from {@code from} on is on disk.
   */
  private void truncate(Segment segment, int from, int end) throws IOException {
    segment.unmap();
    try (FileChannel file = FileChannel.open(segment.file(), READ, WRITE)) {
      disk.rewrite(segment.file(), file.truncate(end), from, end);
      disk.force(segment.file(), file);
    }
  }

  /** Reads these records again, from this offset on, and returns where they end. */
  private int endOfRecords(Segment segment, int from, long first, long last) throws IOException {
    int end = from;
    for (long next = first; next <= last; next++) {
      int start = format.find(segment.bytes(), end, segment.size);
      if (start < 0 || RecordFormat.sequence(segment.bytes(), start) != next) {
        throw new IOException(
            "%s changed at position %d while it was being recovered: start again"
                .formatted(segment.file(), end));
      }
      end = RecordFormat.end(segment.bytes(), start);
    }
    return end;
  }

  private void keepTornBytes(Segment segment, int from) throws IOException {
    ByteBuf torn = storedFrom(segment, from);
    int size = torn.readableBytes();
    if (size == 0) {
      return;
    }
    boolean encrypts = disk.encryption().isOn();
    String name =
        "torn-%d-%d-%d%s"
            .formatted(segment.number, from, sequence, encrypts ? PlainFiles.SUFFIX : "");
    Path kept = directory.resolve(name);
    for (int repeat = 2; Files.exists(kept); repeat++) {
      kept = directory.resolve(name + "." + repeat);
    }
    if (encrypts && !segment.isEncrypted()) {
      PlainFiles.writeEvidence(kept, torn, disk.encryption(), disk);
    } else {
      PrivateFiles.replace(kept, torn, disk);
    }
    LOG.warn(
        "Cut an unfinished write from {} at position {}. Its {} bytes are kept in {}",
        segment.file(),
        from,
        size,
        kept);
  }

  /** Returns what a segment's file has for its content from this offset on. */
  private ByteBuf storedFrom(Segment segment, int offset) {
    ByteBuf file = segment.bytes();
    int start = offset;
    if (file instanceof DecryptedBytes content) {
      file = content.stored;
      start = offset == 0 ? 0 : content.storedSize(offset);
      start = start == Frames.NONE ? content.startOfFrame(offset) : start;
    }
    int end = unbroken ? segment.newBytes() : segment.storedBytes();
    return end <= start ? Unpooled.EMPTY_BUFFER : file.slice(start, end - start);
  }
}
