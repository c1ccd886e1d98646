package dev.warren.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Predicate;

/** Syncs nothing, which keeps tests quick, and fails the syncs of the paths that it is told to. */
public final class FailingDisk implements Disk {
  public Predicate<Path> fails = path -> false;
  public Encryption encryption = Encryption.OFF;

  @Override
  public Encryption encryption() {
    return encryption;
  }

  @Override
  public void makeRoom(long bytes) {}

  @Override
  public boolean hasRoomFor(long bytes) {
    return true;
  }

  @Override
  public void force(Path file, FileChannel channel) throws IOException {
    forceDirectory(file);
  }

  @Override
  public void forceDirectory(Path path) throws IOException {
    if (fails.test(path)) {
      throw new IOException("Input/output error");
    }
  }
}
