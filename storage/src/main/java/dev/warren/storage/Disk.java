package dev.warren.storage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The disk operations that a journal needs besides reads and writes: syncing, and checking for free
 * space. Any thread may call them.
 */
public interface Disk {
  /** A disk that is assumed to have space, for work that keeps no reserve. */
  Disk UNWATCHED = unwatched(Encryption.OFF);

  /** As {@link #UNWATCHED}, for a directory with this encryption. */
  static Disk unwatched(Encryption encryption) {
    return new Disk() {
      @Override
      public void makeRoom(long bytes) {}

      @Override
      public boolean hasRoomFor(long bytes) {
        return true;
      }

      @Override
      public Encryption encryption() {
        return encryption;
      }
    };
  }

  /** Returns how the files on it are encrypted. */
  default Encryption encryption() {
    return Encryption.OFF;
  }

  /** Frees reserved space if that is what it takes for this many bytes to fit. */
  void makeRoom(long bytes) throws IOException;

  /** Whether new messages of this size fit and still leave room to settle the stored ones. */
  boolean hasRoomFor(long bytes) throws IOException;

  default void force(Path file, FileChannel channel) throws IOException {
    channel.force(false);
  }

  /**
   * Writes a range of a file again as it reads now, so that the next {@link #force} covers it.
   * After a failed sync the kernel keeps the lost pages and takes them for clean: they read back
   * well, and a second sync succeeds without writing them.
   */
  default void rewrite(Path file, FileChannel channel, long from, long to) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate(256 << 10);
    for (long at = from; at < to; ) {
      if (channel.read(chunk.clear().limit((int) Math.min(chunk.capacity(), to - at)), at) < 0) {
        throw new EOFException(file + " ends at position " + at);
      }
      try {
        at += channel.write(chunk.flip(), at);
      } catch (IOException perhapsFull) {
        // A copy-on-write file system needs room even for this.
        makeRoom(to - at);
        at += channel.write(chunk.rewind(), at);
      }
    }
  }

  default void forceDirectory(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
