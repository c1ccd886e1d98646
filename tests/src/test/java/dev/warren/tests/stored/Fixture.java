package dev.warren.tests.stored;

import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * The data directories of some nodes in one archive. A file's trailing zeros are left out, and its
 * length is its entry's comment.
 */
record Fixture(Path archive) {
  static final Path DIRECTORY = Path.of("src/test/resources/stored");

  /** Those of every format version. */
  static List<Fixture> all(String kind) throws IOException {
    try (Stream<Path> files = Files.list(DIRECTORY)) {
      return files
          .filter(file -> file.toString().endsWith("-" + kind + ".zip"))
          .sorted()
          .map(Fixture::new)
          .toList();
    }
  }

  /** What a node that makes or opens one must be set to. */
  static WarrenProcess configure(WarrenProcess node) {
    return node.withSettings("cluster_name = here", "mesh.exchanges = ^md", "storage.shards = 2");
  }

  void pack(List<WarrenProcess> nodes) throws IOException {
    try (var zip =
        new ZipOutputStream(Files.newOutputStream(archive, StandardOpenOption.CREATE_NEW))) {
      zip.setLevel(Deflater.BEST_COMPRESSION);
      zip.setComment(Instant.now().toString());
      for (int i = 0; i < nodes.size(); i++) {
        Path data = nodes.get(i).dataDirectory();
        try (Stream<Path> paths = Files.walk(data)) {
          for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
            // Ratis writes the host's name into its lock.
            if (!file.endsWith("in_use.lock")) {
              add(zip, i + "/" + data.relativize(file), Files.readAllBytes(file));
            }
          }
        }
      }
    }
  }

  private static void add(ZipOutputStream zip, String name, byte[] bytes) throws IOException {
    int used = bytes.length;
    while (used > 0 && bytes[used - 1] == 0) {
      used--;
    }
    var entry = new ZipEntry(name);
    entry.setComment(Integer.toString(bytes.length));
    zip.putNextEntry(entry);
    zip.write(bytes, 0, used);
  }

  /** Returns when it was made. */
  Instant unpack(List<Path> dataDirectories) throws IOException {
    try (var zip = new ZipFile(archive.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        String[] name = entry.getName().split("/", 2);
        Path file = dataDirectories.get(Integer.parseInt(name[0])).resolve(name[1]);
        Files.createDirectories(file.getParent());
        try (var out = new RandomAccessFile(file.toFile(), "rw")) {
          out.write(zip.getInputStream(entry).readAllBytes());
          out.setLength(Long.parseLong(entry.getComment()));
        }
      }
      return Instant.parse(zip.getComment());
    }
  }

  @Override
  public String toString() {
    return archive.getFileName().toString();
  }
}
