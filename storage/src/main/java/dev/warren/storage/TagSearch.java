package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the journal segments whose files contain any of some eight-byte tags or a record that
 * passes a test, live or not, so that erased records can be scrubbed. It reads one segment at a
 * time, on the checkpoint executor.
 */
public final class TagSearch {
  /** Stands for every tag, for a caller that does not know which records must go. */
  public static final long ANY = -1;

  private static final Logger LOG = LoggerFactory.getLogger(TagSearch.class);
  private static final int CHUNK_BYTES = 256 << 10;
  private static final int FILTER_BITS = 16;

  /** Examines the payload of an intact record, on the checkpoint executor. */
  public interface RecordTest {
    /** Takes a range of a buffer whose first byte has the position {@code base}. */
    boolean matches(RecordKind kind, ByteBuf bytes, int start, int end, long base);
  }

  private record Candidate(Segment segment, int size, boolean finished) {}

  private final Path directory;
  private final JournalOptions options;
  private final long[] tags;
  private final RecordFormat format;
  private final @Nullable RecordTest test;

  /** Indexed by a tag's top bits, this rules out nearly every offset with one look-up. */
  private final boolean[] filter = new boolean[1 << FILTER_BITS];

  private final Deque<Candidate> unread = new ArrayDeque<>();
  private final NavigableSet<Integer> found = new ConcurrentSkipListSet<>();
  private volatile boolean reading;
  private boolean tornDeleted;

  TagSearch(
      Path directory,
      JournalOptions options,
      Segments segments,
      RecordFormat format,
      long[] tags,
      @Nullable RecordTest test) {
    this.format = format;
    this.test = test;
    this.directory = directory;
    this.options = options;
    this.tags = LongStream.of(tags).sorted().toArray();
    for (long tag : tags) {
      filter[(int) (tag >>> (Long.SIZE - FILTER_BITS))] = true;
    }
    for (Segment segment : segments.all()) {
      unread.add(new Candidate(segment, segment.size, segment.number < segments.nextNumber() - 1));
    }
  }

  /**
   * Advances the search. Returns the matching segments once all have been read, and null until
   * then.
   */
  public @Nullable NavigableSet<Integer> poll() {
    if (reading) {
      return null;
    } else if (unread.isEmpty() && tornDeleted) {
      return found;
    }
    Candidate next = unread.poll();
    tornDeleted = next == null;
    reading = true;
    options.inBackground(() -> visit(next));
    return null;
  }

  private void visit(@Nullable Candidate candidate) throws IOException {
    if (candidate == null) {
      deleteTornWrites();
    } else if (Files.exists(candidate.segment.file()) && mayMatch(candidate)) {
      found.add(candidate.segment.number);
    }
    reading = false;
    options.onSynced().run();
  }

  /**
   * A segment with an abandoned write beyond its end always matches, since that write may lack its
   * tag.
   */
  private boolean mayMatch(Candidate candidate) throws IOException {
    if (Arrays.binarySearch(tags, ANY) >= 0) {
      return true;
    }
    // An encrypted file never has one: it is cut by a recovery, and left out by the encryption.
    if (candidate.finished
        && !candidate.segment.isEncrypted()
        && candidate.segment.writtenBytes() > candidate.size) {
      return true;
    }
    try {
      return (test != null && hasRecord(candidate, test)) || (tags.length > 0 && hasTag(candidate));
    } catch (DamagedJournalException unreadable) {
      return true;
    }
  }

  /** A record that cannot be read counts as a match. */
  private boolean hasRecord(Candidate candidate, RecordTest wanted) throws IOException {
    ByteBuf bytes = candidate.segment.map(candidate.size);
    long base = Position.of(candidate.segment.number, 0);
    try {
      long next = candidate.segment.firstSequence;
      for (int end = 0; end < candidate.size; next++) {
        int start = format.find(bytes, end, candidate.size);
        if (start < 0 || RecordFormat.sequence(bytes, start) != next) {
          return true;
        }
        end = RecordFormat.end(bytes, start);
        if (wanted.matches(
            RecordFormat.kind(bytes, start), bytes, start + RecordFormat.HEADER_BYTES, end, base)) {
          return true;
        }
      }
      return false;
    } finally {
      bytes.release();
    }
  }

  private boolean hasTag(Candidate candidate) throws IOException {
    byte[] chunk = new byte[CHUNK_BYTES];
    long window = 0;
    try (InputStream in = candidate.segment.open(candidate.size)) {
      for (int at = 0; at < candidate.size; at += CHUNK_BYTES) {
        int length = in.readNBytes(chunk, 0, Math.min(CHUNK_BYTES, candidate.size - at));
        for (int i = 0; i < length; i++) {
          window = window << Byte.SIZE | (chunk[i] & 0xFF);
          if (filter[(int) (window >>> (Long.SIZE - FILTER_BITS))]
              && Arrays.binarySearch(tags, window) >= 0) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private void deleteTornWrites() throws IOException {
    try (DirectoryStream<Path> torn = Files.newDirectoryStream(directory, "torn-*")) {
      for (Path file : torn) {
        Files.delete(file);
        options.disk().forceDirectory(directory);
        LOG.info("Deleted {}, an unfinished write that may hold part of an erased record", file);
      }
    }
  }
}
