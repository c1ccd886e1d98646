package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a journal. It builds the open record in memory, and starts new segments as
 * they fill.
 */
final class RecordWriter implements Segments.OpenRecord {
  /** A record is closed at this size, unless a single append is larger. */
  private static final int RECORD_BYTES = 512 << 10;

  // The largest block that is copied out of the open record, and how much may follow it there.
  private static final int COPIED_BYTES = 8 << 10;
  private static final int TRAILING_BYTES = 256;

  private final Path directory;
  private final JournalOptions options;
  private final RecordFormat format;
  final Segments segments;
  private final Syncer syncer;
  private final SpareFiles spares;
  private final ByteBuf record = Unpooled.directBuffer(4 << 10);

  private @Nullable SegmentAppender appender;
  private @Nullable RecordKind openKind;

  // Where the open record begins, how long it may get, and how much of it is in the file.
  private long start;
  private int limit;
  private int written;

  Journal.@Nullable Trailers trailers;
  long sequence;
  long closedBytes;
  private long lastPayloadSequence;
  private long markedSequence;

  RecordWriter(
      Path directory,
      JournalOptions options,
      RecordFormat format,
      NavigableMap<Integer, Segment> found,
      Syncer syncer,
      SpareFiles spares) {
    this.spares = spares;
    this.directory = directory;
    this.options = options;
    this.format = format;
    this.segments = new Segments(found, this);
    this.syncer = syncer;
    this.sequence = syncer.synced();
  }

  ByteBuf append(RecordKind kind, int bytes) {
    if (openKind != kind || bytes > limit - record.writerIndex()) {
      begin(kind, bytes);
    }
    return record;
  }

  /** The position of the first byte of the buffer that {@link #append} returned. */
  long start() {
    return start;
  }

  int openBytes() {
    return record.writerIndex();
  }

  int roomInSegment() {
    return appender == null ? 0 : segmentEnd() - appender.usedBytes() - record.writerIndex();
  }

  private int segmentEnd() {
    return options.segmentBytes() - 2 * SegmentAppender.MARGIN_BYTES;
  }

  private void begin(RecordKind kind, int bytes) {
    int largest = options.segmentBytes() / 6;
    if (bytes > largest) {
      // Chronicle may crash the JVM on an excerpt above a quarter of its block size.
      throw new IllegalArgumentException(bytes + " bytes do not fit in one record");
    }
    end(true);
    if (appender == null || appender.usedBytes() + bytes > segmentEnd()) {
      appender = nextSegment();
      // Chronicle writes its index after the first record. With this empty one first, nothing but
      // zeros ever follows the last record, and anything else there is a torn tail.
      open(appender, RecordKind.MARK);
      end(true);
    }
    open(appender, kind);
    limit =
        Math.min(
            Math.min(RECORD_BYTES, options.segmentBytes() / 8),
            segmentEnd() - appender.recordStart());
    limit -= trailers == null ? 0 : Journal.Trailers.MAX_BYTES;
  }

  private void open(SegmentAppender target, RecordKind kind) {
    openKind = kind;
    start = Position.of(target.segment.number, target.beginRecord());
    written = 0;
    record.writeZero(RecordFormat.HEADER_BYTES);
  }

  private SegmentAppender nextSegment() {
    closeSegment();
    Segment segment = new Segment(directory, segments.nextNumber(), options.disk().encryption());
    segment.firstSequence = sequence + 1;
    try {
      SegmentAppender next =
          SegmentAppender.create(segment, options.segmentBytes(), options.disk(), spares.take());
      segments.add(segment);
      syncer.track(next);
      return next;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void flushTo(long position) {
    if (position >= start + written && openKind != null) {
      try {
        Objects.requireNonNull(appender)
            .writeUnsealed(unwritten(), Position.offset(start) + written);
      } catch (IOException e) {
        throw failure(e);
      }
      written = record.writerIndex();
    }
  }

  @Override
  public boolean holds(long position) {
    return openKind != null && position >= start;
  }

  /** A block further back is likely one of many, which one write to the file serves better. */
  @Override
  public boolean isLast(long position, int bytes) {
    return holds(position - written)
        && bytes <= COPIED_BYTES
        && start + record.writerIndex() - position - bytes <= TRAILING_BYTES;
  }

  @Override
  public byte[] copy(long position, int bytes) {
    return ByteBufUtil.getBytes(record, (int) (position - start), bytes);
  }

  /** Writes a record of its own that is not read soon, and returns the position of its payload. */
  long writeUnread(RecordKind kind, ByteBuf payload) {
    end(false);
    append(kind, payload.readableBytes());
    long position = start + record.writerIndex();
    record.writeBytes(payload, payload.readerIndex(), payload.readableBytes());
    Objects.requireNonNull(appender).isReadSoon = false;
    end(false);
    appender.isReadSoon = true;
    return position;
  }

  private ByteBuffer unwritten() {
    return record.internalNioBuffer(written, record.writerIndex() - written);
  }

  private void writeSealed(SegmentAppender target) {
    try {
      if (written < record.writerIndex()) {
        target.write(unwritten(), Position.offset(start) + written);
      }
      if (written > 0) {
        target.writeHeader(record, Position.offset(start));
      }
    } catch (IOException e) {
      throw failure(e);
    }
    target.endRecord(Position.offset(start) + record.writerIndex());
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "cannot write to " + directory + ": " + cause.getMessage(), cause);
  }

  /** Closes the open record, if there is one. */
  void end(boolean groupGoesOn) {
    if (openKind == null) {
      return;
    }
    int header = RecordFormat.HEADER_BYTES;
    boolean isEntry = trailers != null && openKind == RecordKind.COMMANDS;
    if (trailers != null && isEntry) {
      trailers.endEntry(
          record, start + header, record.writerIndex() - header, sequence + 1, groupGoesOn);
    } else if (trailers != null && openKind == RecordKind.MARK && !groupGoesOn) {
      trailers.endMark(record);
    }
    // An entry may be sent and counted on before its group has ended, so a recovery must keep it.
    boolean continues = groupGoesOn && !isEntry;
    int size = record.writerIndex();
    markedSequence = syncer.synced();
    format.seal(
        record, 0, isEntry ? RecordKind.ENTRY : openKind, ++sequence, markedSequence, continues);
    writeSealed(Objects.requireNonNull(appender));

    closedBytes += size;
    if (openKind != RecordKind.MARK) {
      lastPayloadSequence = sequence;
    }
    openKind = null;
    record.clear();
    if (!continues) {
      syncer.completed(sequence);
    }
  }

  boolean isQuiescent() {
    return markedSequence >= lastPayloadSequence;
  }

  boolean isPayloadSynced() {
    return syncer.synced() >= lastPayloadSequence;
  }

  @Nullable Segment segment() {
    return appender == null ? null : appender.segment;
  }

  void closeSegment() {
    if (appender != null) {
      try {
        appender.finish();
      } catch (IOException e) {
        throw failure(e);
      }
      appender = null;
    }
  }

  /** Returns the segment that is being written, if old bytes had to be cut from its file. */
  @Nullable Segment cutOldBytes() {
    try {
      return appender != null && appender.cutOldBytes() ? appender.segment : null;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void close() {
    if (appender != null) {
      appender.close();
      appender = null;
    }
    record.release();
  }
}
