package dev.warren.management.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.management.http.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One node's entries, a line each, in a current file and the one before it. Used by one thread. */
final class AuditFiles {
  private final Path current;
  private final Path previous;
  private final long fileBytes;
  private boolean appendedBefore;

  AuditFiles(Path dataDirectory, long fileBytes) {
    this.current = dataDirectory.resolve("audit.jsonl");
    this.previous = dataDirectory.resolve("audit.1.jsonl");
    this.fileBytes = fileBytes;
  }

  void append(String line) throws IOException {
    if (Files.exists(current) && Files.size(current) >= fileBytes) {
      Files.move(current, previous, StandardCopyOption.ATOMIC_MOVE);
    }
    try (FileChannel file =
        FileChannel.open(
            current,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      // A crash or a full disk may have left half a line, which must not swallow this one.
      boolean inDoubt = !appendedBefore && file.size() > 0;
      appendedBefore = false;
      ByteBuffer bytes = UTF_8.encode((inDoubt ? "\n" : "") + line + "\n");
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
      appendedBefore = true;
    }
  }

  /** Gives each whole entry to {@code reader}, oldest first. */
  void read(Consumer<JsonNode> reader) throws IOException {
    for (Path file : List.of(previous, current)) {
      if (Files.exists(file)) {
        new String(Files.readAllBytes(file), UTF_8)
            .lines()
            .flatMap(AuditFiles::parse)
            .forEach(reader);
      }
    }
  }

  private static Stream<JsonNode> parse(String line) {
    try {
      return Stream.of(Json.parse(line.getBytes(UTF_8))).filter(JsonNode::isObject);
    } catch (UncheckedIOException torn) {
      return Stream.empty();
    }
  }
}
