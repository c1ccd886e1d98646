package dev.warren.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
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

  interface Content {
    void writeTo(FileChannel file) throws IOException;
  }

  static void replace(Path file, ByteBuf content, Disk disk) throws IOException {
    replace(file, content.readableBytes(), channel -> drain(content, channel), disk);
  }

  /** Creates or replaces a file of about this size, atomically and durably. */
  static void replace(Path file, long bytes, Content content, Disk disk) throws IOException {
    disk.makeRoom(bytes);
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    try (FileChannel channel = create(draft)) {
      content.writeTo(channel);
      disk.force(draft, channel);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(Objects.requireNonNull(file.getParent()));
  }

  static void drain(ByteBuf content, FileChannel channel) throws IOException {
    while (content.isReadable()) {
      // The JDK keeps a direct buffer as large as the largest write of each thread.
      content.readBytes(channel, Math.min(content.readableBytes(), 256 << 10));
    }
  }

  static void write(FileChannel file, ByteBuffer bytes, long position) throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += file.write(bytes, at);
    }
  }
}
