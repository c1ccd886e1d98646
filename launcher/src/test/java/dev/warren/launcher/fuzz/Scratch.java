package dev.warren.launcher.fuzz;

import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary directory that goes when it is closed. */
record Scratch(Path path) implements AutoCloseable {
  static Scratch create() throws IOException {
    return new Scratch(Files.createTempDirectory("warren-fuzz"));
  }

  @Override
  public void close() throws IOException {
    Directories.deleteTree(path);
  }
}
