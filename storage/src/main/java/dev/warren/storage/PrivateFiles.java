package dev.warren.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * Creates files and directories that only their owner may read, since they hold messages and
 * password hashes.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static void createDirectories(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory, asFileAttribute(fromString("rwx------")));
    }
  }

  public static FileChannel create(Path file) throws IOException {
    return FileChannel.open(
        file, Set.of(CREATE, WRITE, TRUNCATE_EXISTING), asFileAttribute(fromString("rw-------")));
  }
}
