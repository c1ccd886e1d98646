package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One directory of a journal, holding a Chronicle queue of a single file. */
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

  private @Nullable Mapping mapping;

  Segment(Path journal, int number) {
    this.number = number;
    this.directory = journal.resolve(String.format(Locale.ROOT, "%010d", number));
  }

  static List<Segment> list(Path journal) throws IOException {
    try (Stream<Path> entries = Files.list(journal)) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> name.matches("[0-9]{10}"))
          .sorted()
          .map(name -> new Segment(journal, Integer.parseInt(name)))
          .toList();
    }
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

  void unmap() {
    if (mapping != null) {
      mapping.release();
      mapping = null;
    }
  }

  void delete() throws IOException {
    unmap();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(directory);
  }
}
