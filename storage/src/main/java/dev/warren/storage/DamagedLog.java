package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what is left of a damaged journal that holds a Raft log. It changes none of its files. */
public final class DamagedLog implements Closeable {
  /** An intact entry, or a mark that names the last one. Its bytes last until the log is closed. */
  public record Found(RecordKind kind, ByteBuf payload) {}

  private final Path directory;
  private final Encryption encryption;
  private final List<Segment> segments;
  private final List<Found> found = new ArrayList<>();
  private final @Nullable Checkpoint sound;
  private long lastSequence;
  private boolean gapAtTheEnd;

  // The end of the records that follow the checkpoint without a gap.
  private int endSegment;
  private int endOffset;

  public DamagedLog(Path directory, Encryption encryption) throws IOException {
    this.encryption = encryption;
    this.directory = directory;
    segments = Segment.list(directory, encryption);
    sound = soundCheckpoint();
    long unbrokenUpTo = sound == null ? -1 : sound.sequence();
    for (Segment segment : segments) {
      if (!Files.exists(segment.file()) || Files.size(segment.file()) == 0) {
        continue;
      }
      ByteBuf bytes = segment.bytes();
      RecordFormat format =
          new RecordFormat(sound == null ? RecordFormat.firstStamp(bytes) : sound.stamp());
      int written = segment.writtenBytes();
      for (int at = format.find(bytes, 0, written);
          at >= 0;
          at = format.find(bytes, RecordFormat.end(bytes, at), written)) {
        addRecord(bytes, at);
        if (lastSequence == unbrokenUpTo || lastSequence == unbrokenUpTo + 1) {
          unbrokenUpTo = lastSequence;
          endSegment = segment.number;
          endOffset = RecordFormat.end(bytes, at);
        }
      }
    }
    // Without a checkpoint, nothing says how far the records went.
    gapAtTheEnd |=
        SyncMarker.newest(directory).sequence() > lastSequence
            || checkpointedSequence() > lastSequence;
  }

  private @Nullable Checkpoint soundCheckpoint() throws IOException {
    try {
      Snapshots.verify(directory, encryption);
      return Checkpoint.read(directory, encryption);
    } catch (DamagedJournalException damage) {
      return null;
    }
  }

  private long checkpointedSequence() throws IOException {
    for (Path file : List.of(Checkpoint.file(directory), Checkpoint.spareFile(directory))) {
      try {
        return Checkpoint.readFile(file, encryption).sequence();
      } catch (DamagedJournalException | NoSuchFileException unreadable) {
        // Try the spare copy next.
      }
    }
    return Long.MAX_VALUE;
  }

  private void addRecord(ByteBuf bytes, int at) {
    long sequence = RecordFormat.sequence(bytes, at);
    gapAtTheEnd |= sequence != lastSequence + 1;
    lastSequence = sequence;
    RecordKind kind = RecordFormat.kind(bytes, at);
    int start = at + RecordFormat.HEADER_BYTES;
    int length = RecordFormat.end(bytes, at) - start;
    if (kind == RecordKind.ENTRY || (kind == RecordKind.MARK && length > 0)) {
      found.add(new Found(kind, bytes.slice(start, length)));
      gapAtTheEnd = false;
    }
  }

  /** Returns the intact entries and marks, in the order written. */
  public List<Found> found() {
    return Collections.unmodifiableList(found);
  }

  /** Whether records that were synced may be missing behind the last that was found. */
  public boolean hasGapAtTheEnd() {
    return gapAtTheEnd;
  }

  /** Whether its checkpoint, and all that this covers, is intact. */
  public boolean hasSoundCheckpoint() {
    return sound != null;
  }

  /** Writes a new journal from the checkpoint and the records that follow it without a gap. */
  public void copySoundPart(Path target, Disk disk) throws IOException {
    Checkpoint checkpoint = Objects.requireNonNull(sound);
    for (Segment segment : segments) {
      Segment copy = new Segment(target, segment.number, encryption);
      if (segment.number > endSegment || !Files.exists(segment.file())) {
        continue;
      }
      PrivateFiles.createDirectories(copy.directory);
      if (segment.number < endSegment) {
        Files.createLink(copy.directory.resolve(segment.file().getFileName()), segment.file());
        copy.force(disk);
      } else {
        copy.write(segment.bytes().slice(0, endOffset), disk);
      }
    }
    PrivateFiles.createDirectories(target);
    checkpoint.write(target, disk);
  }

  @Override
  public void close() {
    segments.forEach(Segment::unmap);
  }
}
