package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An append-only log of checksummed records in Chronicle segments, used by one thread.
 *
 * <p>What is appended between two calls of {@link #endGroup} survives a crash whole or not at all,
 * however many records and segments it takes.
 */
public final class Journal implements Closeable {
  /** A record is closed at this size, unless a single append is larger. */
  private static final int RECORD_BYTES = 512 << 10;

  /** Receives the payload of a record of commands, as a range of its segment. */
  public interface Replayer {
    void replay(ByteBuf bytes, int start, int end, int segment);
  }

  private final Path directory;
  private final JournalOptions options;
  private final RecordFormat format;
  private final int stamp;
  private final Segments segments;
  private final Syncer syncer;

  private @Nullable Checkpoint toRestore;
  private @Nullable SegmentAppender appender;
  private @Nullable RecordKind openKind;
  private int openStart;
  private long sequence;
  private long lastPayloadSequence;
  private long markedSequence;
  private long closedBytes;
  private long bytesAtCheckpoint;
  private volatile boolean checkpointing;

  private Journal(Path directory, JournalOptions options, Recovery recovery) {
    this.directory = directory;
    this.options = options;
    this.format = recovery.format;
    this.stamp = recovery.checkpoint.stamp();
    this.segments = new Segments(recovery.segments);
    this.sequence = recovery.sequence;
    this.syncer = new Syncer(directory, options, sequence);
    this.toRestore = recovery.checkpoint;
  }

  /**
   * Opens or creates a journal, cutting any torn tail.
   *
   * @throws DamagedJournalException if something that was synced cannot be read
   */
  public static Journal open(Path directory, JournalOptions options) throws IOException {
    return new Journal(directory, options, Recovery.of(directory, options.disk()));
  }

  /** Hands over the checkpointed state, if there is one, and then every later command. */
  public void restore(Consumer<ByteBuf> checkpointed, Replayer replayer) {
    Checkpoint checkpoint = Objects.requireNonNull(toRestore, "already restored");
    toRestore = null;
    if (checkpoint.state().isReadable()) {
      checkpointed.accept(checkpoint.state());
    }
    int first = checkpoint.segments().stream().mapToInt(SegmentEntry::number).max().orElse(0);
    // A copy, since the replayer may append blocks.
    for (Segment segment : List.copyOf(segments.all())) {
      for (int end = 0; segment.number >= first && end < segment.size; ) {
        ByteBuf bytes = segment.bytes();
        int start = format.find(bytes, end);
        end = RecordFormat.end(bytes, start);
        if (RecordFormat.sequence(bytes, start) > checkpoint.sequence()
            && RecordFormat.kind(bytes, start) == RecordKind.COMMANDS) {
          replayer.replay(bytes, start + RecordFormat.HEADER_BYTES, end, segment.number);
          // So that restarts, too, lead to a checkpoint in the end.
          closedBytes += end - start;
        }
      }
    }
  }

  public Segments segments() {
    return segments;
  }

  /**
   * Makes room for up to this many contiguous bytes, which the caller writes at the writer index of
   * the buffer returned. The limit is an eighth of a segment.
   */
  public ByteBuf append(RecordKind kind, int bytes) {
    if (bytes > options.segmentBytes() / 8) {
      // Chronicle may crash the JVM on an excerpt above a quarter of its block size.
      throw new IllegalArgumentException(bytes + " bytes do not fit in one record");
    }
    try {
      SegmentAppender target = appender;
      if (target == null || openKind != kind || !fitsOpenRecord(target, bytes)) {
        target = beginRecord(kind, bytes);
      }
      ByteBuf out = target.segment.bytes();
      target.claim(out.writerIndex() + bytes);
      return out;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write to " + directory + ": " + e.getMessage(), e);
    }
  }

  /** The number of the segment that the last {@link #append} returned. */
  public int appendSegment() {
    return Objects.requireNonNull(appender).segment.number;
  }

  /** What {@link #synced} must reach to cover the last {@link #append}. */
  public long appendSequence() {
    return sequence + 1;
  }

  private boolean fitsOpenRecord(SegmentAppender target, int bytes) {
    int end = target.segment.bytes().writerIndex() + bytes;
    return end - openStart <= Math.min(RECORD_BYTES, options.segmentBytes() / 8) && fits(end);
  }

  private boolean fits(int end) {
    return end + 2 * SegmentAppender.MARGIN_BYTES <= options.segmentBytes();
  }

  private SegmentAppender beginRecord(RecordKind kind, int bytes) throws IOException {
    endRecord(true);
    if (appender == null || !fits(appender.segment.size + bytes)) {
      appender = nextSegment();
    }
    openKind = kind;
    openStart = appender.beginExcerpt();
    appender.segment.bytes().setIndex(0, openStart + RecordFormat.HEADER_BYTES);
    return appender;
  }

  private SegmentAppender nextSegment() throws IOException {
    if (appender != null) {
      appender.close();
    }
    Segment segment = new Segment(directory, segments.nextNumber());
    segment.firstSequence = sequence + 1;
    SegmentAppender next = new SegmentAppender(segment, options.segmentBytes(), options.disk());
    // Chronicle writes its index after the first excerpt. With this empty one first, nothing but
    // zeros ever follows the last record, and anything else there is a torn tail.
    int start = next.beginExcerpt();
    ByteBuf bytes = segment.bytes().setIndex(0, start + RecordFormat.HEADER_BYTES);
    format.seal(bytes, start, RecordKind.MARK, ++sequence, syncer.synced(), true);
    next.endExcerpt(bytes.writerIndex());
    segments.add(segment);
    syncer.track(next);
    return next;
  }

  private void endRecord(boolean continues) {
    if (openKind == null || appender == null) {
      return;
    }
    ByteBuf bytes = appender.segment.bytes();
    markedSequence = syncer.synced();
    format.seal(bytes, openStart, openKind, ++sequence, markedSequence, continues);
    appender.endExcerpt(bytes.writerIndex());
    closedBytes += bytes.writerIndex() - openStart;
    if (openKind != RecordKind.MARK) {
      lastPayloadSequence = sequence;
    }
    openKind = null;
  }

  public void endGroup() {
    if (openKind != null) {
      endRecord(false);
      syncer.completed(sequence);
    }
  }

  /** The last record known to be durable. Any thread may ask. */
  public long synced() {
    return syncer.synced();
  }

  /** Starts a sync of every ended group. */
  public void syncSoon() {
    syncer.syncSoon();
  }

  /** Syncs every ended group on the calling thread. */
  public void syncNow() throws IOException {
    syncer.syncNow();
  }

  /**
   * Whether everything is synced and a last record says so. Without that record, damage to the
   * newest data would pass for a torn tail.
   */
  public boolean isAtRest() {
    return markedSequence >= lastPayloadSequence;
  }

  /** Takes one step towards rest. */
  public void settle() {
    if (!isAtRest() && synced() >= lastPayloadSequence) {
      append(RecordKind.MARK, 0);
    }
    endGroup();
    syncSoon();
  }

  /** Moves on to a new segment if this one holds much and none of it is live, so that it can go. */
  public void leaveDeadSegment() {
    if (appender != null
        && appender.segment.liveBytes == 0
        && appender.segment.size > options.segmentBytes() / 16) {
      endGroup();
      appender.close();
      appender = null;
      append(RecordKind.MARK, 0);
      endGroup();
    }
  }

  /** All that was appended since the journal was opened. */
  public long appendedBytes() {
    return openKind == null || appender == null
        ? closedBytes
        : closedBytes + appender.segment.bytes().writerIndex() - openStart;
  }

  public long bytesSinceCheckpoint() {
    return closedBytes - bytesAtCheckpoint;
  }

  public boolean isCheckpointing() {
    return checkpointing;
  }

  /**
   * Makes this state the starting point of recovery, and then deletes the segments that it does not
   * need. The work happens on the checkpoint executor.
   */
  public void checkpointSoon(ByteBuf state) {
    Reclaim reclaim = capture(state);
    options
        .checkpointExecutor()
        .execute(
            () -> {
              try {
                finish(reclaim);
              } catch (IOException | RuntimeException e) {
                options.onFailure().accept(e);
              }
            });
  }

  /** As {@link #checkpointSoon}, on the calling thread. At a clean stop, this is the seal. */
  public void checkpointNow(ByteBuf state) throws IOException {
    finish(capture(state));
  }

  private record Reclaim(Checkpoint checkpoint, List<Segment> dead) {}

  private Reclaim capture(ByteBuf state) {
    if (checkpointing) {
      throw new IllegalStateException("a checkpoint is being written");
    }
    checkpointing = true;
    endGroup();
    bytesAtCheckpoint = closedBytes;
    List<Segment> dead = segments.removeDead();
    List<SegmentEntry> kept =
        segments.all().stream()
            .map(s -> new SegmentEntry(s.number, s.firstSequence, s.size, s.liveBytes))
            .toList();
    return new Reclaim(new Checkpoint(stamp, sequence, kept, state), dead);
  }

  private void finish(Reclaim reclaim) throws IOException {
    syncer.syncNow();
    reclaim.checkpoint.write(directory, options.disk());
    for (Segment segment : reclaim.dead) {
      segment.delete();
    }
    checkpointing = false;
  }

  /** Releases the files. An open group is abandoned, as in a crash. */
  @Override
  public void close() throws IOException {
    if (appender != null) {
      appender.close();
      appender = null;
    }
    syncer.close();
    segments.all().forEach(Segment::unmap);
  }
}
