package dev.warren.storage;

import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads and encodes the lines of an audit log, which is a file {@code NAME.jsonl} and the one
 * before it, {@code NAME.1.jsonl}. With encryption on, each line is encrypted together with the
 * checksum of the one before, and stored in base64. So a line that is changed, moved or removed is
 * missed by the next. Used by one thread.
 */
public final class LogLines {
  private static final String CURRENT = ".jsonl";
  private static final String PREVIOUS = ".1.jsonl";
  private static final int NO_LINE = 0;

  private final Path current;
  private final Encryption encryption;
  private final String purpose;

  // The checksums of the last line that was written, and of the last that was encoded.
  private int lastWritten = NO_LINE;
  private int lastEncoded = NO_LINE;

  public LogLines(Path current, Encryption encryption) {
    this.current = current;
    this.encryption = encryption;
    this.purpose =
        encryption.purpose(
            Objects.requireNonNull(current.toAbsolutePath().getParent()),
            current.getFileName().toString());
  }

  static boolean isLog(Path file) {
    String name = file.getFileName().toString();
    return name.startsWith("audit") && name.endsWith(CURRENT);
  }

  /** Lists the files of all audit logs, which lie in the data directory or one level below. */
  static List<Path> filesIn(Path data) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path entry : Directories.list(data)) {
      files.addAll(
          Files.isDirectory(entry) && Files.isReadable(entry)
              ? Directories.list(entry)
              : List.of(entry));
    }
    return files.stream().filter(LogLines::isLog).toList();
  }

  static List<Path> logsIn(Path data) throws IOException {
    return filesIn(data).stream().map(LogLines::currentOf).distinct().toList();
  }

  private static Path currentOf(Path file) {
    return file.resolveSibling(file.getFileName().toString().replace(PREVIOUS, CURRENT));
  }

  /** Copies all audit logs to another data directory. */
  public static void copyAll(Path data, Encryption encryption, DataDirectory target)
      throws IOException {
    for (Path file : filesIn(data)) {
      Path copy = target.path().resolve(data.relativize(file));
      PrivateFiles.createDirectories(Objects.requireNonNull(copy.getParent()));
      copy(file, encryption, copy, target.encryption(), target);
    }
  }

  static void copy(Path file, Encryption from, Path target, Encryption to, Disk disk)
      throws IOException {
    List<String> lines = new ArrayList<>();
    new LogLines(currentOf(file), from).read(List.of(file), lines::add);
    String text = new LogLines(currentOf(target), to).encode(lines);
    PrivateFiles.replace(
        target, Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.UTF_8)), disk);
  }

  /** Hands over the lines that are authentic, oldest first, and returns the damage. */
  public List<Damage> read(Consumer<String> reader) throws IOException {
    Path previous =
        current.resolveSibling(current.getFileName().toString().replace(CURRENT, PREVIOUS));
    return read(List.of(previous, current), reader);
  }

  private List<Damage> read(List<Path> files, Consumer<String> reader) throws IOException {
    List<Damage> damage = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    for (Path file : files) {
      String text =
          Files.exists(file) ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8) : "";
      long position = 0;
      for (String stored : text.lines().toList()) {
        long end = position + stored.length() + 1;
        ByteBuffer plain = decrypt(stored);
        if (plain != null) {
          int before = plain.getInt();
          if (before != NO_LINE && !seen.isEmpty() && !seen.contains(before)) {
            damage.add(
                new Damage(file, position, "the entry before this one was changed or removed"));
          }
          String line = StandardCharsets.UTF_8.decode(plain).toString();
          lastWritten = checksum(line);
          seen.add(lastWritten);
          reader.accept(line);
        } else if (encryption.acceptsAnyPlainFile()) {
          reader.accept(stored);
        } else if (end == text.length()) {
          // Any other line that does not decrypt may be half of one, which a crash left behind.
          damage.add(new Damage(file, position, "its last entry was changed"));
        }
        position = end;
      }
    }
    return damage;
  }

  private @Nullable ByteBuffer decrypt(String stored) {
    try {
      byte[] plain =
          encryption.isOn()
              ? encryption.decrypt(Base64.getDecoder().decode(stored), purpose)
              : null;
      return plain == null ? null : ByteBuffer.wrap(plain);
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }

  /** Returns the text to append for these lines. The log must have been read before. */
  public String encode(List<String> lines) {
    StringBuilder text = new StringBuilder();
    lastEncoded = lastWritten;
    for (String line : lines) {
      text.append(encryption.isOn() ? encrypt(line) : line).append('\n');
    }
    return text.toString();
  }

  private String encrypt(String line) {
    byte[] bytes = line.getBytes(StandardCharsets.UTF_8);
    byte[] plain =
        ByteBuffer.allocate(Integer.BYTES + bytes.length).putInt(lastEncoded).put(bytes).array();
    lastEncoded = checksum(line);
    return Base64.getEncoder().encodeToString(encryption.encrypt(plain, purpose));
  }

  /** Says that the text last encoded is in the file. */
  public void written() {
    lastWritten = lastEncoded;
  }

  private static int checksum(String line) {
    CRC32C crc = new CRC32C();
    crc.update(line.getBytes(StandardCharsets.UTF_8));
    return (int) crc.getValue();
  }
}
