package dev.warren.broker.salvage;

import dev.warren.storage.MasterKeys;
import dev.warren.storage.Position;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A data directory with one shard, damaged and examined from outside. */
record DataFiles(Path data) {
  Path shard() {
    return data.resolve("shards/0");
  }

  Path segment(long position) {
    return shard()
        .resolve(String.format(Locale.ROOT, "%010d/19700101F.cq4", Position.segment(position)));
  }

  void flip(long position) throws IOException {
    flip(segment(position), Position.offset(position), 0x10);
  }

  static void flip(Path path, long offset, int bits) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(offset);
      int old = file.read();
      file.seek(offset);
      file.write(old ^ bits);
    }
  }

  void zero(long position, int length) throws IOException {
    try (var file = new RandomAccessFile(segment(position).toFile(), "rw")) {
      file.seek(Position.offset(position));
      file.write(new byte[length]);
    }
  }

  void cut(long position) throws IOException {
    try (var file = new RandomAccessFile(segment(position).toFile(), "rw")) {
      file.setLength(Position.offset(position));
    }
  }

  String verify() throws IOException {
    StringBuilder lines = new StringBuilder();
    DataCheck.verify(
        data, MasterKeys.NONE, new CheckReport(line -> lines.append(line).append('\n')));
    return lines.toString();
  }

  String salvage(Path to) throws IOException {
    StringBuilder lines = new StringBuilder();
    DataCheck.salvage(
        data,
        MasterKeys.NONE,
        to,
        MasterKeys.NONE,
        new CheckReport(line -> lines.append(line).append('\n')));
    return lines.toString();
  }

  /** Changes with any file's name, content or time. */
  Map<Path, String> fingerprint() throws IOException {
    Map<Path, String> found = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(data)) {
      for (Path path : paths.toList()) {
        CRC32C crc = new CRC32C();
        crc.update(Files.isDirectory(path) ? new byte[0] : Files.readAllBytes(path));
        found.put(path, crc.getValue() + " " + Files.getLastModifiedTime(path));
      }
    }
    return found;
  }
}
