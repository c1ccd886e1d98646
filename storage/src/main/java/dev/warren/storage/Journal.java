package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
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
  /** Receives the payload of a record of commands. */
  public interface Replayer {
    /**
     * Takes a range of a buffer.
     *
     * @param base the position of the buffer's first byte
     */
    void replay(ByteBuf bytes, int start, int end, long base);
  }

  /**
   * Appends Raft's data to each record, which makes the journal a replicated log. Each call may add
   * up to {@link #MAX_BYTES}.
   */
  public interface Trailers {
    int MAX_BYTES = 64;

    /**
     * Ends a record of commands, which thereby becomes an {@link RecordKind#ENTRY}.
     *
     * @param payload the position of its first command
     * @param bytes how many bytes of commands it has
     * @param continues whether its group goes on in the next one
     */
    void endEntry(ByteBuf record, long payload, int bytes, long sequence, boolean continues);

    void endMark(ByteBuf record);
  }

  /** Receives the payload of an entry, as a range of the buffer that begins at {@code base}. */
  public interface EntryReader {
    void entry(ByteBuf bytes, int start, int end, long base, long sequence);
  }

  private final Path directory;
  private final JournalOptions options;
  private final RecordFormat format;
  private final int stamp;

  private final Segments segments;
  private final Syncer syncer;
  private final SpareFiles spares;
  private final RecordWriter writer;
  private final SegmentEncrypter encrypter;

  private @Nullable Checkpoint toRestore;
  private long bytesAtCheckpoint;
  private volatile boolean checkpointing;

  Journal(
      Path directory,
      JournalOptions options,
      Checkpoint checkpoint,
      NavigableMap<Integer, Segment> found,
      long sequence) {
    this.directory = directory;
    this.options = options;
    this.format = new RecordFormat(checkpoint.stamp());
    this.stamp = checkpoint.stamp();
    this.syncer = new Syncer(directory, options, sequence);
    this.spares = new SpareFiles(directory, options);
    this.writer = new RecordWriter(directory, options, format, found, syncer, spares);
    this.segments = writer.segments;
    this.encrypter = new SegmentEncrypter(options, segments);
    this.toRestore = checkpoint;
  }

  /**
   * Opens or creates a journal, cutting any torn tail.
   *
   * @throws DamagedJournalException if something that was synced cannot be read
   */
  public static Journal open(Path directory, JournalOptions options) throws IOException {
    Recovery recovery = Recovery.of(directory, options.disk());
    if (!Files.exists(Checkpoint.spareFile(directory))) {
      recovery.checkpoint.writeSpare(directory, options.disk());
    }
    recovery.segments.values().forEach(segment -> segment.isServed = true);
    return new Journal(
        directory, options, recovery.checkpoint, recovery.segments, recovery.sequence);
  }

  public void addTrailers(Trailers trailers) {
    writer.trailers = trailers;
  }

  /**
   * Returns the state in the checkpoint that the journal was opened with. Call it before {@link
   * #restore}.
   */
  public ByteBuf checkpointedState() {
    return Objects.requireNonNull(toRestore, "already restored").state();
  }

  /** Hands over every entry whose payload lies at this position or later, in the order written. */
  public void readEntries(long from, EntryReader reader) {
    long checkpointed = Objects.requireNonNull(toRestore, "already restored").sequence();
    for (Segment segment : segments.all()) {
      int end =
          segment.number > Position.segment(from)
              ? 0
              : Math.max(0, Position.offset(from) - RecordFormat.HEADER_BYTES);
      while (segment.number >= Position.segment(from) && end < segment.size) {
        ByteBuf bytes = segment.bytes();
        int start = format.find(bytes, end, segment.size);
        if (start < 0) {
          break;
        }
        end = RecordFormat.end(bytes, start);
        long sequence = RecordFormat.sequence(bytes, start);
        if (RecordFormat.kind(bytes, start) == RecordKind.ENTRY) {
          reader.entry(
              bytes,
              start + RecordFormat.HEADER_BYTES,
              end,
              Position.of(segment.number, 0),
              sequence);
          writer.closedBytes += sequence > checkpointed ? end - start : 0;
        }
      }
    }
  }

  /**
   * Writes another node's entry as a record of its own, and returns the position of its payload.
   */
  public long appendEntry(ByteBuf payload) {
    return writer.writeUnread(RecordKind.ENTRY, payload);
  }

  /** Verifies the record with this payload, and returns the bytes of its segment. */
  public ByteBuf verifiedEntry(long payload) {
    return segments.verified(payload - RecordFormat.HEADER_BYTES + RecordFormat.BLOCK);
  }

  /** Returns a position from which {@link #readEntries} finds only entries written after now. */
  public long end() {
    return segments.count() == 0 ? 0 : endOf(segments.newest().number, segments.newest().size);
  }

  static long endOf(int segment, int size) {
    return Position.of(segment, size + RecordFormat.HEADER_BYTES);
  }

  /** Returns the size of the record that is still open. */
  public int openBytes() {
    return writer.openBytes();
  }

  /** Hands over the checkpointed state, if there is one, and then every later command. */
  public void restore(Consumer<ByteBuf> checkpointed, Replayer replayer) {
    Checkpoint checkpoint = Objects.requireNonNull(toRestore, "already restored");
    toRestore = null;
    if (checkpoint.state().isReadable()) {
      checkpointed.accept(checkpoint.state());
    }
    if (writer.trailers != null) {
      return;
    }
    int first = checkpoint.segments().stream().mapToInt(SegmentEntry::number).max().orElse(0);
    // Iterate over a copy, since the replayer may append blocks.
    for (Segment segment : List.copyOf(segments.all())) {
      for (int end = 0; segment.number >= first && end < segment.size; ) {
        ByteBuf bytes = segment.bytes();
        int start = format.find(bytes, end);
        end = RecordFormat.end(bytes, start);
        if (RecordFormat.sequence(bytes, start) > checkpoint.sequence()
            && RecordFormat.kind(bytes, start) == RecordKind.COMMANDS) {
          replayer.replay(
              bytes, start + RecordFormat.HEADER_BYTES, end, Position.of(segment.number, 0));
          // Replayed bytes count, so that repeated restarts also lead to a checkpoint.
          writer.closedBytes += end - start;
        }
      }
    }
  }

  public Segments segments() {
    return segments;
  }

  /**
   * Makes room for up to this many contiguous bytes, which the caller writes at the writer index of
   * the buffer returned. The limit is a sixth of a segment.
   */
  public ByteBuf append(RecordKind kind, int bytes) {
    return writer.append(kind, bytes);
  }

  /** The position of the first byte of the buffer that {@link #append} last returned. */
  public long appendBase() {
    return writer.start();
  }

  /** Returns the sequence that {@link #synced} must reach to cover the last {@link #append}. */
  public long appendSequence() {
    return writer.sequence + 1;
  }

  public void endGroup() {
    writer.end(false);
    segments.forgetVerified();
  }

  /** Returns the sequence of the last record known to be durable. Any thread may call it. */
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
  public boolean isQuiescent() {
    return writer.isQuiescent();
  }

  /**
   * Takes one step towards {@link #isQuiescent}: it starts a sync, or records one that has
   * finished.
   */
  public void quiesce() {
    if (!isQuiescent() && writer.isPayloadSynced()) {
      append(RecordKind.MARK, 0);
    }
    endGroup();
    syncSoon();
  }

  /**
   * Starts a new segment if the current one is large and has nothing live, so that it can be
   * deleted.
   */
  public void rollDeadSegment() {
    Segment last = writer.segment();
    if (last != null && last.liveBytes == 0 && last.size > options.segmentBytes() / 16) {
      rollSegment(last.number);
    }
  }

  /**
   * Starts a search for these tags and records in all that has been appended. No group may be open.
   */
  public TagSearch search(long[] tags, TagSearch.@Nullable RecordTest test) {
    // Start a new segment: that of an earlier run can hold more than its records, and must count as
    // finished.
    if (writer.segment() == null) {
      append(RecordKind.MARK, 0);
    }
    endGroup();
    stopReusingFiles();
    return new TagSearch(directory, options, segments, format, tags, test);
  }

  /**
   * Takes a step in encrypting the segments from before encryption was on, and returns whether
   * there is more to do. Bytes of the journal that were not retained are invalid afterwards.
   */
  public boolean encryptMore() {
    return encrypter.poll();
  }

  /** Takes all those steps, for a journal whose checkpoint executor is the calling thread. */
  public void encryptAll() {
    encrypter.finish();
  }

  /**
   * Lets the files of the segments that begin from now on serve again, once those are dead. On a
   * disk with little room it stops that instead.
   */
  public void reuseFiles() {
    if (spares.haveRoom()) {
      spares.keepFrom(segments.nextNumber());
    } else {
      stopReusingFiles();
    }
  }

  /**
   * Removes all that {@link #reuseFiles} has left of dead segments. That is durable before the
   * checkpoint executor begins another task.
   */
  public void stopReusingFiles() {
    if (!spares.stop()) {
      return;
    }
    Segment cut = writer.cutOldBytes();
    options.inBackground(
        () -> {
          // This covers the cut of a segment that has just been finished.
          syncer.syncNow();
          if (cut != null && Files.exists(cut.file())) {
            cut.force(options.disk());
          }
          SpareFiles.deleteAll(directory);
          options.disk().forceDirectory(directory);
        });
  }

  /** Starts a new segment, if this is the one being written. */
  public void rollSegment(int segment) {
    if (segment == segments.nextNumber() - 1) {
      endGroup();
      writer.closeSegment();
      append(RecordKind.MARK, 0);
      endGroup();
    }
  }

  /** Returns how many bytes were appended since the journal was opened. */
  public long appendedBytes() {
    return writer.closedBytes + writer.openBytes();
  }

  /** About how many bytes can be appended before a new segment must be made. */
  public int roomInSegment() {
    return writer.roomInSegment();
  }

  public long bytesSinceCheckpoint() {
    return writer.closedBytes - bytesAtCheckpoint;
  }

  public boolean isCheckpointing() {
    return checkpointing;
  }

  /**
   * Makes this state the starting point of recovery, and then deletes the segments that it does not
   * need. The work happens on the checkpoint executor.
   */
  public void checkpointSoon(ByteBuf state) {
    prepareCheckpoint(state).run();
  }

  /**
   * Returns a task that does {@link #checkpointSoon}. The caller may add to the state until it
   * runs.
   */
  public Runnable prepareCheckpoint(ByteBuf state) {
    Reclaim reclaim = capture(state);
    return () -> options.inBackground(() -> finish(reclaim));
  }

  /** Does {@link #checkpointSoon} on the calling thread. A clean stop ends with this. */
  public void checkpointNow(ByteBuf state) throws IOException {
    finish(capture(state));
  }

  /** Ends the open group, and returns the journal as a checkpoint of this state would leave it. */
  public JournalImage image(ByteBuf state) {
    endGroup();
    // A recovery begins at the newest segment, so that is needed even if nothing in it is live.
    List<Segment> needed =
        segments.all().stream()
            .filter(each -> each.liveBytes > 0 || each == segments.newest())
            .toList();
    return new JournalImage(stamp, writer.sequence, needed, state);
  }

  private record Reclaim(Checkpoint checkpoint, List<Segment> dead) {}

  private Reclaim capture(ByteBuf state) {
    if (checkpointing) {
      throw new IllegalStateException("a checkpoint is being written");
    }
    checkpointing = true;
    endGroup();
    bytesAtCheckpoint = writer.closedBytes;
    List<Segment> dead = segments.removeDead();
    List<SegmentEntry> kept = segments.all().stream().map(Segment::entry).toList();
    return new Reclaim(new Checkpoint(stamp, writer.sequence, kept, state), dead);
  }

  private void finish(Reclaim reclaim) throws IOException {
    syncer.syncNow();
    reclaim.checkpoint.write(directory, options.disk());
    reclaim.checkpoint.writeSpare(directory, options.disk());
    spares.reclaim(reclaim.dead);
    checkpointing = false;
  }

  /** Releases the files. An open group is abandoned, as in a crash. */
  @Override
  public void close() throws IOException {
    try {
      spares.stop();
      writer.cutOldBytes();
      SpareFiles.deleteAll(directory);
    } finally {
      writer.close();
      syncer.close();
      segments.all().forEach(Segment::unmap);
    }
  }
}
