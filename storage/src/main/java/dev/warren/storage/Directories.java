package dev.warren.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Lists and deletes directories. One that does not exist counts as empty. */
public final class Directories {
  private Directories() {}

  /** Lists a directory's entries in order of name. */
  public static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    }
  }

  /** Returns the total size of all files under a directory. */
  public static long size(Path directory) throws IOException {
    try (Stream<Path> entries = Files.walk(directory)) {
      return entries.mapToLong(entry -> entry.toFile().length()).sum();
    }
  }

  public static void deleteTree(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> entries = Files.walk(directory)) {
        for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(entry);
        }
      }
    }
  }

  /** As above, and a power cut does not bring it back, as it must not with erased messages. */
  public static void deleteTree(Path directory, Disk disk) throws IOException {
    if (Files.exists(directory)) {
      deleteTree(directory);
      disk.forceDirectory(Objects.requireNonNull(directory.getParent()));
    }
  }

  /** Throws unless a directory is missing or empty, apart from what a new file system has. */
  public static void requireEmpty(Path directory) throws IOException {
    if (list(directory).stream().anyMatch(entry -> !entry.endsWith("lost+found"))) {
      throw new IOException(directory + " is not empty");
    }
  }
}
