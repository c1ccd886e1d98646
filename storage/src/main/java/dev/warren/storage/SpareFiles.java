package dev.warren.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reclaims dead segments, and keeps some of their files for the next ones. To overwrite a file and
 * sync it takes about half as long as to grow one. A spare holds no intact record, even after a
 * power cut, so what is left in it can pass for nothing but an unfinished write.
 */
final class SpareFiles {
  private static final String PREFIX = "spare-";

  /** Each record costs a page's write to wipe, so a file of many small ones is not worth it. */
  static final int MAX_RECORDS = 4096;

  /**
   * Only so many of the newest segments remember their records, or a backlog would fill the heap.
   */
  static final int RECENT_SEGMENTS = 32;

  /** A flood fills about this many segments between two checkpoints. */
  private static final int MAX_FILES = 6;

  private static final int NONE = Integer.MAX_VALUE;

  /** A file that is written up to {@code bytes}, with a record at each of {@code records}. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Used(Path file, int bytes, int[] records) {}

  private final Path directory;
  private final JournalOptions options;
  private final Deque<Used> ready = new ArrayDeque<>();

  /** The first segment whose file may be kept. */
  private int firstKept = NONE;

  SpareFiles(Path directory, JournalOptions options) {
    this.directory = directory;
    this.options = options;
  }

  static boolean isSpare(Path file) {
    return file.getFileName().toString().startsWith(PREFIX);
  }

  /** Deletes a journal's spares, none of which may be ready for use. */
  static void deleteAll(Path journal) throws IOException {
    for (Path file : Directories.list(journal)) {
      if (isSpare(file)) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** Whether the disk could hold as many again, so that the spares are in nobody's way. */
  boolean haveRoom() {
    try {
      return options.disk().hasRoomFor((long) MAX_FILES * options.segmentBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Begins to keep the files of this segment and later ones, unless it keeps some already. */
  synchronized void keepFrom(int segment) {
    firstKept = Math.min(firstKept, segment);
  }

  /** Keeps and hands out no more, and returns whether there may be files to delete. */
  synchronized boolean stop() {
    boolean wasKeeping = firstKept != NONE;
    firstKept = NONE;
    ready.clear();
    return wasKeeping;
  }

  synchronized @Nullable Used take() {
    return ready.poll();
  }

  /** Removes segments that a synced checkpoint no longer needs. */
  void reclaim(List<Segment> dead) throws IOException {
    List<Kept> kept = new ArrayList<>();
    for (Segment segment : dead) {
      Used used = segment.reusable();
      if (used != null && wants(segment.number, kept.size())) {
        String suffix = options.disk().encryption().isOn() ? PlainFiles.SUFFIX : "";
        Path spare = Files.move(used.file, directory.resolve(PREFIX + segment.number + suffix));
        kept.add(new Kept(segment.number, new Used(spare, used.bytes, used.records)));
      }
      segment.delete();
    }
    if (!dead.isEmpty()) {
      // An erased record must not come back with its segment after a power cut.
      options.disk().forceDirectory(directory);
    }
    for (Kept each : kept) {
      if (!wipe(each.spare) || !offer(each)) {
        Files.deleteIfExists(each.spare.file);
        options.disk().forceDirectory(directory);
      }
    }
  }

  private record Kept(int segment, Used spare) {}

  private synchronized boolean wants(int segment, int coming) {
    return segment >= firstKept && ready.size() + coming < MAX_FILES;
  }

  private synchronized boolean offer(Kept kept) {
    return kept.segment >= firstKept && ready.add(kept.spare);
  }

  /** Zeroes Chronicle's headers and each record's stamp, and returns whether that is on disk. */
  private boolean wipe(Used spare) {
    try (FileChannel file = FileChannel.open(spare.file, StandardOpenOption.WRITE)) {
      PrivateFiles.write(file, ByteBuffer.allocate(SegmentAppender.MARGIN_BYTES), 0);
      ByteBuffer noStamp = ByteBuffer.allocate(RecordFormat.BLOCK);
      for (int start : spare.records) {
        PrivateFiles.write(file, noStamp.clear(), start);
      }
      options.disk().force(spare.file, file);
      return true;
    } catch (IOException perhapsFull) {
      // A copy-on-write file system needs room even for this, and nothing depends on a spare.
      return false;
    }
  }
}
