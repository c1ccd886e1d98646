package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Reads a stopped journal for a check or a salvage. It goes on past damage, and changes nothing.
 */
public final class Inspection implements StoppedJournal {
  /** Receives what follows the checkpoint. Ranges are as for {@link Journal.Replayer}. */
  public interface Visitor {
    /** Receives intact commands. The content of a block among them may still be damaged. */
    void commands(ByteBuf bytes, int start, int end, long base);

    /** Reports that commands of at most this many bytes are missing here. */
    void gap(long maxBytes);

    /**
     * Receives the bytes found where the last gap's commands were. No checksum covers them as a
     * whole.
     */
    default void damagedBytes(ByteBuf bytes, int start, int end, long base) {}

    /**
     * Returns where the blocks begin among these commands, which may be damaged, as far as they
     * fit.
     */
    default List<Integer> blocksIn(ByteBuf bytes, int start, int end) {
      return List.of();
    }
  }

  private final Path directory;
  private final Encryption encryption;
  private final List<Damage> damage = new ArrayList<>();
  private final NavigableMap<Integer, Segment> segments = new TreeMap<>();
  private final Checkpoint checkpoint;
  private final RecordFormat format;
  private boolean hasCheckpoint = true;
  private boolean hasTornTail;

  /** Reads the checkpoint, and all records that it covers. */
  public Inspection(Path directory, Encryption encryption) throws IOException {
    this.encryption = encryption;
    this.directory = directory;
    for (Segment segment : Segment.list(directory, encryption)) {
      segments.put(segment.number, segment.readOnly());
    }
    checkpoint = readCheckpoint();
    format = new RecordFormat(checkpoint.stamp());
    for (SegmentEntry entry : checkpoint.segments()) {
      if (!segments.containsKey(entry.number())) {
        segments.put(entry.number(), new Segment(directory, entry.number(), encryption).readOnly());
      }
      check(entry, Objects.requireNonNull(segments.get(entry.number())));
    }
  }

  /** Whether a journal has any file. A crash can leave its directory empty. */
  public static boolean hasFiles(Path directory) throws IOException {
    return Files.exists(Checkpoint.file(directory))
        || Files.exists(Checkpoint.spareFile(directory))
        || !Segment.list(directory, Encryption.OFF).isEmpty();
  }

  private Checkpoint readCheckpoint() throws IOException {
    Path file = Checkpoint.file(directory);
    IOException unreadable = null;
    Damage found = new Damage(file, 0, "it is missing");
    try {
      if (Files.exists(file)) {
        return Checkpoint.read(directory, encryption);
      }
    } catch (DamagedJournalException e) {
      found = e.damage();
    } catch (IOException e) {
      unreadable = e;
      found = new Damage(file, 0, "it cannot be read, or its version is wrong");
    }
    try {
      Checkpoint spare = Checkpoint.readFile(Checkpoint.spareFile(directory), encryption);
      damage.add(new Damage(file, found.position(), found.symptom() + "; its spare copy is sound"));
      return spare;
    } catch (DamagedJournalException | IOException noSpare) {
      if (unreadable != null) {
        throw unreadable;
      }
    }
    damage.add(found);
    hasCheckpoint = false;
    return new Checkpoint(commonestStamp(), 0, List.of(), Unpooled.EMPTY_BUFFER);
  }

  private int commonestStamp() {
    Map<Integer, Integer> votes = new HashMap<>();
    segments
        .values()
        .forEach(s -> votes.merge(RecordFormat.firstStamp(s.bytes()), 1, Integer::sum));
    votes.remove(0);
    return votes.keySet().stream().max(Comparator.comparing(votes::get)).orElse(1);
  }

  private void check(SegmentEntry entry, Segment segment) {
    ByteBuf bytes = segment.bytes();
    long next = entry.firstSequence();
    for (int end = 0; end < entry.size(); ) {
      int start = format.find(bytes, end, entry.size());
      if (start < 0 || RecordFormat.sequence(bytes, start) != next) {
        damage.add(TailReader.unreadable(segment, end, start < 0 ? entry.size() : start));
      }
      if (start < 0) {
        return;
      }
      next = RecordFormat.sequence(bytes, start) + 1;
      end = RecordFormat.end(bytes, start);
    }
  }

  @Override
  public ByteBuf state() {
    return checkpoint.state().duplicate();
  }

  @Override
  public boolean hasCheckpoint() {
    return hasCheckpoint;
  }

  @Override
  public void replay(Visitor visitor) throws IOException {
    SyncMarker marker = SyncMarker.newest(directory);
    TailReader tail =
        new TailReader(
            number -> new Segment(directory, number, encryption).file(),
            checkpoint,
            segments,
            marker,
            visitor,
            damage);
    hasTornTail = tail.read();
  }

  /** Reads what follows the checkpoint, only for its {@link #damage}. */
  public void findDamage() throws IOException {
    replay(
        new Visitor() {
          @Override
          public void commands(ByteBuf bytes, int start, int end, long base) {}

          @Override
          public void gap(long maxBytes) {}
        });
  }

  /** Passes on the intact entries of a replicated log, from a position on. */
  public void readEntries(long from, Journal.Replayer reader) {
    for (Segment segment : segments.tailMap(Position.segment(from), true).values()) {
      ByteBuf bytes = segment.bytes();
      long base = Position.of(segment.number, 0);
      int size = bytes.capacity() == 0 ? 0 : segment.writtenBytes();
      for (int at = format.find(bytes, 0, size);
          at >= 0;
          at = format.find(bytes, RecordFormat.end(bytes, at), size)) {
        int start = at + RecordFormat.HEADER_BYTES;
        if (RecordFormat.kind(bytes, at) == RecordKind.ENTRY && base + start >= from) {
          reader.replay(bytes, start, RecordFormat.end(bytes, at), base);
        }
      }
    }
  }

  @Override
  public List<Damage> damage() {
    return Collections.unmodifiableList(damage);
  }

  /** Whether it ends in a write that was never confirmed. Known after {@link #replay}. */
  public boolean hasTornTail() {
    return hasTornTail;
  }

  /**
   * Returns a journal that reads these segments and appends to new ones in another directory. It
   * must not be checkpointed.
   */
  public Journal overlay(Path scratch, JournalOptions options) {
    // It is unknown which bytes are live, so count them all. Nothing will be reclaimed.
    segments.values().forEach(segment -> segment.liveBytes = Long.MAX_VALUE / 2);
    return new Journal(scratch, options, checkpoint, new TreeMap<>(segments), 0);
  }
}
