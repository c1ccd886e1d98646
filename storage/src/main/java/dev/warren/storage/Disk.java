package dev.warren.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** What a journal asks of the disk beyond reads and writes. Any thread may call it. */
public interface Disk {
  /** For work that keeps no reserve. */
  Disk UNWATCHED =
      new Disk() {
        @Override
        public void makeRoom(long bytes) {}

        @Override
        public boolean hasRoomFor(long bytes) {
          return true;
        }
      };

  /** Frees reserved space if that is what it takes for this many bytes to fit. */
  void makeRoom(long bytes) throws IOException;

  /** Whether new messages of this size fit and still leave room to settle the stored ones. */
  boolean hasRoomFor(long bytes) throws IOException;

  default void force(Path file, FileChannel channel) throws IOException {
    channel.force(false);
  }

  default void forceDirectory(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
