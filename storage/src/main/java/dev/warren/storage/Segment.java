package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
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

/** One numbered part of a journal: a directory that holds a Chronicle queue of a single file. */
final class Segment {
  /** The name that Chronicle gives its first cycle when its clock stands at zero. */
  static final String CYCLE = "19700101F";

  final int number;
  final Path directory;
  long firstSequence;

  /** Where its last record ends. */
  int size;

  /** Bytes still needed, counted once for each holder. */
  long liveBytes;

  private @Nullable ByteBuf mapping;

  Segment(Path journal, int number) {
    this.number = number;
    this.directory = journal.resolve(String.format(Locale.ROOT, "%010d", number));
  }

  static List<Segment> list(Path journal) throws IOException {
    return Directories.list(journal).stream()
        .map(entry -> entry.getFileName().toString())
        .filter(name -> name.matches("[0-9]{10}"))
        .map(name -> new Segment(journal, Integer.parseInt(name)))
        .toList();
  }

  Path file() {
    return directory.resolve(CYCLE + ".cq4");
  }

  ByteBuf bytes() {
    if (mapping == null) {
      try {
        mapping = Mapping.of(file());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return mapping;
  }

  /** Maps the file read-only. A missing file reads as empty. */
  Segment readOnly() throws IOException {
    mapping = Unpooled.EMPTY_BUFFER;
    if (Files.isRegularFile(file())) {
      try (FileChannel channel = FileChannel.open(file())) {
        long size = Math.min(channel.size(), Integer.MAX_VALUE);
        mapping = Unpooled.wrappedBuffer(channel.map(FileChannel.MapMode.READ_ONLY, 0, size));
      }
    }
    return this;
  }

  /**
   * Returns where the zeros at the file's end begin. It reads through the file, because reading a
   * hole through a mapping takes space on some file systems, and faults when there is none.
   */
  int writtenBytes() {
    ByteBuffer chunk = ByteBuffer.allocate(64 << 10);
    byte[] zeros = new byte[chunk.capacity()];
    try (FileChannel channel = FileChannel.open(file())) {
      for (long at = channel.size() / zeros.length * zeros.length; at >= 0; at -= zeros.length) {
        int end = Math.max(0, channel.read(chunk.clear(), at));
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

  /** Makes a file that was written without an appender durable. */
  void force(Disk disk) throws IOException {
    try (FileChannel channel = FileChannel.open(file(), StandardOpenOption.WRITE)) {
      disk.force(file(), channel);
    }
    disk.forceDirectory(directory);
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
