package dev.warren.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * An empty file in a journal whose name says that a segment was synced up to a record. Without it,
 * recovery could not tell that the newest segment is missing. It is created after that sync, so it
 * needs none of its own.
 */
record SyncMarker(int segment, long sequence) {
  private static final String PREFIX = "synced-";

  static SyncMarker newest(Path journal) throws IOException {
    SyncMarker newest = new SyncMarker(0, 0);
    for (Path file : files(journal)) {
      String[] parts = file.getFileName().toString().split("-", -1);
      SyncMarker marker = new SyncMarker(Integer.parseInt(parts[1]), Long.parseLong(parts[2]));
      newest = marker.sequence > newest.sequence ? marker : newest;
    }
    return newest;
  }

  void write(Path journal) throws IOException {
    List<Path> older = files(journal);
    Path file = journal.resolve(PREFIX + segment + "-" + sequence);
    if (older.isEmpty()) {
      PrivateFiles.create(file).close();
    }
    // A rename takes no room on a full disk.
    for (Path former : older) {
      Files.move(former, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static List<Path> files(Path journal) throws IOException {
    return Directories.list(journal).stream()
        .filter(file -> file.getFileName().toString().matches(PREFIX + "\\d{1,9}-\\d{1,18}"))
        .toList();
  }
}
