package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A journal's checkpoint and the segments that it names, as files for another node to copy. */
public final class Snapshots {
  private static final int PIN_ATTEMPTS = 10;

  /** The first {@code bytes} of the file at this path, relative to the journal. */
  public record Part(String path, long bytes) {}

  private Snapshots() {}

  /** The owner's state in the journal's checkpoint; empty if there is none yet. */
  public static ByteBuf state(Path journal) throws IOException {
    return Files.exists(Checkpoint.file(journal))
        ? Checkpoint.read(journal).state()
        : Unpooled.EMPTY_BUFFER;
  }

  /** Keeps a small state alone in a directory: checksummed, versioned, and replaced atomically. */
  public static void save(Path directory, ByteBuf state, Disk disk) throws IOException {
    PrivateFiles.createDirectories(directory);
    new Checkpoint(1, 0, List.of(), state).write(directory, disk);
  }

  /** Raises the journal's format version, which must precede any entry in its group's log. */
  public static void upgrade(Path journal, Disk disk) throws IOException {
    Checkpoint.upgrade(journal, disk);
  }

  /** Links the files into another directory, where the journal's reclaiming cannot reach them. */
  public static List<Part> pin(Path journal, Path into) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return link(journal, into);
      } catch (NoSuchFileException overtakenByANewerCheckpoint) {
        Directories.deleteTree(into);
        if (attempt == PIN_ATTEMPTS) {
          throw overtakenByANewerCheckpoint;
        }
      }
    }
  }

  private static List<Part> link(Path journal, Path into) throws IOException {
    PrivateFiles.createDirectories(into);
    Path checkpoint = Files.createLink(Checkpoint.file(into), Checkpoint.file(journal));
    List<Part> parts = new ArrayList<>();
    for (SegmentEntry entry : Checkpoint.read(into).segments()) {
      Segment copy = new Segment(into, entry.number());
      PrivateFiles.createDirectories(copy.directory);
      Files.createLink(copy.file(), new Segment(journal, entry.number()).file());
      parts.add(new Part(into.relativize(copy.file()).toString(), entry.size()));
    }
    parts.add(new Part(into.relativize(checkpoint).toString(), Files.size(checkpoint)));
    return parts;
  }

  /** Reads every record that the checkpoint covers, and throws at the first that is damaged. */
  public static void verify(Path journal) throws IOException {
    if (!Files.exists(Checkpoint.file(journal))) {
      throw new DamagedJournalException(Checkpoint.file(journal), 0, "it is missing");
    }
    Checkpoint checkpoint = Checkpoint.read(journal);
    RecordFormat format = new RecordFormat(checkpoint.stamp());
    for (SegmentEntry entry : checkpoint.segments()) {
      Segment segment = new Segment(journal, entry.number());
      if (!Files.exists(segment.file())) {
        throw new DamagedJournalException(segment.file(), 0, "it is missing");
      }
      try {
        long next = entry.firstSequence();
        for (int end = 0; end < entry.size(); next++) {
          int start = format.find(segment.bytes(), end);
          if (start < 0 || RecordFormat.sequence(segment.bytes(), start) != next) {
            throw new DamagedJournalException(
                segment.file(), end, "record " + next + " cannot be read");
          }
          end = RecordFormat.end(segment.bytes(), start);
        }
      } finally {
        segment.unmap();
      }
    }
  }
}
