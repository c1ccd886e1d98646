package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads, writes and verifies the checkpoint of a journal that is not open. */
public final class Snapshots {
  private Snapshots() {}

  /** The owner's state in the journal's checkpoint; empty if there is none yet. */
  public static ByteBuf state(Path journal, Encryption encryption) throws IOException {
    return Files.exists(Checkpoint.file(journal))
        ? Checkpoint.read(journal, encryption).state()
        : Unpooled.EMPTY_BUFFER;
  }

  /** Keeps a small state alone in a directory: checksummed, versioned, and replaced atomically. */
  public static void save(Path directory, ByteBuf state, Disk disk) throws IOException {
    PrivateFiles.createDirectories(directory);
    new Checkpoint(1, 0, List.of(), state).write(directory, disk);
  }

  /** Makes a journal that has no records yet, with this state. */
  public static void begin(Path journal, ByteBuf state, Disk disk) throws IOException {
    PrivateFiles.createDirectories(journal);
    new Checkpoint(Checkpoint.newStamp(), 0, List.of(), state).write(journal, disk);
  }

  /** Reads every record that the checkpoint covers, and throws at the first that is damaged. */
  public static void verify(Path journal, Encryption encryption) throws IOException {
    if (!Files.exists(Checkpoint.file(journal))) {
      throw new DamagedJournalException(Checkpoint.file(journal), 0, "it is missing");
    }
    Checkpoint checkpoint = Checkpoint.read(journal, encryption);
    RecordFormat format = new RecordFormat(checkpoint.stamp());
    for (SegmentEntry entry : checkpoint.segments()) {
      Segment segment = new Segment(journal, entry.number(), encryption);
      if (!Files.exists(segment.file()) || Files.size(segment.file()) < entry.size()) {
        throw new DamagedJournalException(segment.file(), 0, "it is missing or cut short");
      }
      try {
        long next = entry.firstSequence();
        for (int end = 0; end < entry.size(); next++) {
          int start = format.find(segment.bytes(), end, entry.size());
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
