package dev.warren.launcher;

import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One running broker: its modules, wired together. */
final class Node implements AutoCloseable {
  private Node() {}

  static Node start(Settings settings, Path dataDir) throws IOException {
    Files.createDirectories(dataDir);
    return new Node();
  }

  @Override
  public void close() throws IOException {}
}
