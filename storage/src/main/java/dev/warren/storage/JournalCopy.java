package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds a copy of another node's journal as of one of its checkpoints. What travels is the
 * content, which each node encrypts with its own key or not at all. A segment only grows, so what
 * has been fetched for one checkpoint also serves for a later one of the same journal.
 */
public final class JournalCopy {
  /** A range of a segment's file. */
  public record Part(int segment, int offset, int bytes) {}

  private final Path directory;
  private final Disk disk;
  private final Checkpoint source;
  private final List<SegmentEntry> needed;

  /** Encrypts the segment that is being fetched, if encryption is on. */
  private @Nullable FrameWriter encrypter;

  /** Returns the checkpoint's bytes, which the source sends to a node that wants a copy. */
  public static byte[] manifestOf(Path journal, Encryption encryption) throws IOException {
    return Checkpoint.plainBytes(Checkpoint.file(journal), encryption);
  }

  /** Reads a part on the source node. It fails if that segment has been reclaimed meanwhile. */
  public static byte[] read(Path journal, Part part, Encryption encryption) throws IOException {
    Segment segment = new Segment(journal, part.segment, encryption);
    try (DataInputStream content = new DataInputStream(segment.open(part.offset + part.bytes))) {
      byte[] bytes = new byte[part.bytes];
      content.skipNBytes(part.offset);
      content.readFully(bytes);
      requirePresent(segment);
      return bytes;
    } catch (DamagedJournalException e) {
      requirePresent(segment);
      throw e;
    }
  }

  /** The file of a segment that was reclaimed while it was read may already hold another. */
  private static void requirePresent(Segment segment) throws NoSuchFileException {
    if (!Files.exists(segment.file())) {
      throw new NoSuchFileException(segment.file().toString());
    }
  }

  /** Deletes what the directory has of segments that this manifest does not need. */
  public JournalCopy(Path directory, byte[] manifest, Disk disk) throws IOException {
    this.directory = directory;
    this.disk = disk;
    source = Checkpoint.decode(Unpooled.wrappedBuffer(manifest), directory);
    // A recovery begins at the newest segment, so that is needed even if nothing in it is live.
    int newest = source.segments().stream().mapToInt(SegmentEntry::number).max().orElse(0);
    needed =
        source.segments().stream()
            .filter(each -> each.liveBytes() > 0 || each.number() == newest)
            .toList();
    PrivateFiles.createDirectories(directory);
    for (Segment present : Segment.list(directory, disk.encryption())) {
      if (needed.stream().noneMatch(each -> each.number() == present.number)) {
        present.delete();
      }
    }
  }

  public ByteBuf state() {
    return source.state().duplicate();
  }

  /** Returns what {@link Journal#end} will be for the finished copy. */
  public long end() {
    return needed.stream()
        .mapToLong(each -> Journal.endOf(each.number(), each.size()))
        .max()
        .orElse(0);
  }

  /** What is still to be fetched, in the order in which it must be written. */
  public List<Part> missing(int partBytes) throws IOException {
    List<Part> parts = new ArrayList<>();
    for (SegmentEntry entry : needed) {
      for (int at = fetchedBytes(entry); at < entry.size(); at += partBytes) {
        parts.add(new Part(entry.number(), at, Math.min(partBytes, entry.size() - at)));
      }
    }
    return parts;
  }

  /** An encrypted file is never continued, so one that lacks anything is fetched again. */
  private int fetchedBytes(SegmentEntry entry) throws IOException {
    Segment segment = segment(entry.number());
    if (!Files.exists(segment.file())) {
      return 0;
    } else if (!segment.isEncrypted()) {
      return (int) Files.size(segment.file());
    }
    int fetched = segment.writtenBytes();
    segment.unmap();
    return fetched < entry.size() ? 0 : fetched;
  }

  private Segment segment(int number) {
    return new Segment(directory, number, disk.encryption());
  }

  public void write(Part part, byte[] bytes) throws IOException {
    Segment segment = segment(part.segment);
    if (part.offset == 0) {
      segment.delete();
      PrivateFiles.createDirectories(segment.directory);
      PrivateFiles.create(segment.file()).close();
      encrypter = segment.isEncrypted() ? segment.newWriter() : null;
    }
    try (FileChannel file = FileChannel.open(segment.file(), StandardOpenOption.WRITE)) {
      if (encrypter == null) {
        PrivateFiles.write(file, ByteBuffer.wrap(bytes), part.offset);
      } else {
        encrypter.append(Unpooled.wrappedBuffer(bytes), file);
      }
    }
  }

  /** Makes the directory a journal with this state, synced and verified. */
  public void finish(ByteBuf state) throws IOException {
    for (SegmentEntry entry : needed) {
      segment(entry.number()).force(disk);
    }
    new Checkpoint(source.stamp(), source.sequence(), needed, state).write(directory, disk);
    Snapshots.verify(directory, disk.encryption());
  }
}
