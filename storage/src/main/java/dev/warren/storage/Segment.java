package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One numbered part of a journal: a directory that holds a Chronicle queue of a single file. Sizes
 * and offsets are those of its content, which is the file itself unless that is encrypted.
 */
final class Segment {
  // Chronicle names a file by the day on its clock, so that day tells the two kinds apart.
  static final int PLAIN_DAY = 0;
  static final int ENCRYPTED_DAY = 1;
  static final String PLAIN_FILE = cycle(PLAIN_DAY) + ".cq4";
  static final String ENCRYPTED_FILE = cycle(ENCRYPTED_DAY) + ".cq4";

  final int number;
  final Path directory;
  long firstSequence;

  /** Where its last record ends. */
  int size;

  /** Bytes still needed, counted once for each holder. */
  long liveBytes;

  /** Whether an open journal serves from it, so that damage must throw and not read as zeros. */
  boolean isServed;

  /** Set if this process has filled its file, in a way that suits a spare. */
  SpareFiles.@Nullable Used used;

  private final Path journal;
  private final Encryption encryption;
  private @Nullable Frames written;
  private @Nullable ByteBuf mapping;

  Segment(Path journal, int number, Encryption encryption) {
    this.number = number;
    this.journal = journal;
    this.encryption = encryption;
    this.directory = journal.resolve(String.format(Locale.ROOT, "%010d", number));
  }

  Checkpoint.SegmentEntry entry() {
    return new Checkpoint.SegmentEntry(number, firstSequence, size, liveBytes);
  }

  static String cycle(int day) {
    return "1970010" + (day + 1) + "F";
  }

  static List<Segment> list(Path journal, Encryption encryption) throws IOException {
    return Directories.list(journal).stream()
        .map(entry -> entry.getFileName().toString())
        .filter(name -> name.matches("[0-9]{10}"))
        .map(name -> new Segment(journal, Integer.parseInt(name), encryption))
        .toList();
  }

  /** With encryption on, a plain file counts only until it has been encrypted. */
  boolean isEncrypted() {
    return encryption.isOn()
        && (!encryption.acceptsPlainSegments()
            || !Files.exists(plainFile())
            || Files.exists(encryptedFile()));
  }

  boolean mayBeEncrypted() {
    return encryption.isOn();
  }

  Path file() {
    return isEncrypted() ? encryptedFile() : plainFile();
  }

  Path plainFile() {
    return directory.resolve(PLAIN_FILE);
  }

  private Path encryptedFile() {
    return directory.resolve(ENCRYPTED_FILE);
  }

  private String purpose() {
    return encryption.purpose(journal, Integer.toString(number));
  }

  ByteBuf bytes() {
    if (mapping == null) {
      try {
        mapping = isEncrypted() ? decrypted(Mapping.of(encryptedFile())) : Mapping.of(plainFile());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return mapping;
  }

  private ByteBuf decrypted(ByteBuf stored) {
    if (written != null) {
      return DecryptedBytes.strict(encryptedFile(), stored, written, size);
    }
    return isServed
        ? strict(stored, size)
        : DecryptedBytes.lenient(
            stored, new Frames(encryption, purpose(), storedBytes(), Integer.MAX_VALUE));
  }

  private ByteBuf strict(ByteBuf stored, int upTo) {
    return DecryptedBytes.strict(
        encryptedFile(), stored, new Frames(encryption, purpose(), stored.capacity(), upTo), upTo);
  }

  /** Opens the content up to this offset, apart from {@link #bytes}, so any thread may call it. */
  InputStream open(int upTo) throws IOException {
    return isEncrypted()
        ? new ByteBufInputStream(map(upTo), upTo, true)
        : Files.newInputStream(plainFile());
  }

  /** As {@link #open}, for reading in place. The caller releases it. */
  ByteBuf map(int upTo) throws IOException {
    return isEncrypted() ? strict(Mapping.of(encryptedFile()), upTo) : Mapping.of(plainFile());
  }

  /** Maps the file read-only. A missing file reads as empty. */
  Segment readOnly() throws IOException {
    mapping = Unpooled.EMPTY_BUFFER;
    if (Files.isRegularFile(file())) {
      try (FileChannel channel = FileChannel.open(file())) {
        long size = Math.min(channel.size(), Integer.MAX_VALUE);
        ByteBuf stored =
            Unpooled.wrappedBuffer(channel.map(FileChannel.MapMode.READ_ONLY, 0, size));
        mapping = isEncrypted() ? decrypted(stored) : stored;
      }
    }
    return this;
  }

  /** Returns an offset beyond which the content of a segment that is not served has only zeros. */
  int writtenBytes() {
    return isEncrypted() ? bytes().capacity() : storedBytes();
  }

  /**
   * Returns where the zeros at the file's end begin. It reads through the file, because reading a
   * hole through a mapping takes space on some file systems, and faults when there is none.
   */
  int storedBytes() {
    return storedBytes(false);
  }

  /**
   * As {@link #storedBytes()}, without the old bytes of a reused file. A lost write can uncover an
   * earlier {@link EndMarker}, so this must never bound a search for records.
   */
  int newBytes() {
    return storedBytes(true);
  }

  private int storedBytes(boolean upToMarker) {
    ByteBuffer chunk = ByteBuffer.allocate(64 << 10);
    byte[] zeros = new byte[chunk.capacity()];
    try (FileChannel channel = FileChannel.open(file())) {
      long limit = upToMarker ? EndMarker.find(directory, channel) : channel.size();
      for (long at = limit / zeros.length * zeros.length; at >= 0; at -= zeros.length) {
        chunk.clear().limit((int) Math.min(zeros.length, limit - at));
        int end = Math.max(0, channel.read(chunk, at));
        if (!Arrays.equals(chunk.array(), 0, end, zeros, 0, end)) {
          while (chunk.get(end - 1) == 0) {
            end--;
          }
          return (int) at + end;
        }
      }
      return 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the writer for an appender, whose frames are served as soon as they are written. */
  FrameWriter beginFrames() {
    FrameWriter writer = newWriter();
    written = writer.frames;
    return writer;
  }

  /** Returns a writer for a file that is filled without an appender. */
  FrameWriter newWriter() {
    return new FrameWriter(encryption, purpose());
  }

  /** Makes this its content, atomically and durably. */
  void write(ByteBuf content, Disk disk) throws IOException {
    if (encryption.isOn()) {
      int bytes = Frames.storedSize(0, content.readableBytes());
      PrivateFiles.replace(encryptedFile(), bytes, file -> newWriter().append(content, file), disk);
    } else {
      PrivateFiles.replace(plainFile(), content, disk);
    }
  }

  /** Writes the encrypted file, unless an earlier run has. Any thread may call it. */
  void encryptPlainFile(Disk disk) throws IOException {
    if (!Files.exists(encryptedFile())) {
      ByteBuf plain = Mapping.of(plainFile());
      try {
        write(plain.slice(0, size), disk);
      } finally {
        plain.release();
      }
    }
  }

  void deletePlainFile(Disk disk) throws IOException {
    if (Files.exists(plainFile())) {
      // A process that was killed may have left the encrypted file's name unsynced.
      disk.forceDirectory(directory);
      Files.delete(plainFile());
      disk.forceDirectory(directory);
    }
  }

  /** Makes a file that was written without an appender durable. */
  void force(Disk disk) throws IOException {
    try (FileChannel channel = FileChannel.open(file(), StandardOpenOption.WRITE)) {
      disk.force(file(), channel);
    }
    disk.forceDirectory(directory);
  }

  /** Returns its file if that may be overwritten, as no delivery or backup still reads it. */
  SpareFiles.@Nullable Used reusable() {
    return mapping == null || mapping.refCnt() == 1 ? used : null;
  }

  void unmap() {
    if (mapping != null) {
      mapping.release();
      mapping = null;
    }
  }

  void delete() throws IOException {
    unmap();
    Directories.deleteTree(directory);
  }
}
