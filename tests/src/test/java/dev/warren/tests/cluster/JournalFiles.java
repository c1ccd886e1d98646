package dev.warren.tests.cluster;

import static dev.warren.tests.streams.Streams.filesWith;

import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Damages the journals of a stopped node. */
final class JournalFiles {
  private static final int PAGE_BYTES = 4096;

  private interface Damage {
    void to(RandomAccessFile file, long at) throws IOException;
  }

  private JournalFiles() {}

  /** Returns how many files had the text. */
  static int flipABitOf(WarrenProcess node, String text) throws IOException {
    return damage(
        node,
        text,
        (file, at) -> {
          file.seek(at);
          file.write(text.charAt(0) ^ 1);
        });
  }

  static int zeroThePageOf(WarrenProcess node, String text) throws IOException {
    return damage(
        node,
        text,
        (file, at) -> {
          file.seek(at - at % PAGE_BYTES);
          file.write(new byte[PAGE_BYTES]);
        });
  }

  private static int damage(WarrenProcess node, String text, Damage damage) throws IOException {
    List<Path> files = filesWith(node.dataDirectory(), text);
    for (Path path : files) {
      try (var file = new RandomAccessFile(path.toFile(), "rw")) {
        damage.to(
            file, new String(Files.readAllBytes(path), StandardCharsets.ISO_8859_1).indexOf(text));
      }
    }
    return files.size();
  }
}
