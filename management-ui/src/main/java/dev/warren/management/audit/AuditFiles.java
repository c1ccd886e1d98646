package dev.warren.management.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.node.AuditLines;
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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stores one node's audit entries, a line each and with rising numbers, in a current file and the
 * one before it. Used by one thread.
 */
final class AuditFiles {
  static final String NUMBER = "number";

  private static final int RECENT_ENTRIES = 64;

  private final Path directory;
  private final Path current;
  private final Path previous;
  private final long fileBytes;
  private final AuditLines stored;

  /** The latest entries, from which a peer that keeps up is served without reading the files. */
  private final Deque<ObjectNode> recent = new ArrayDeque<>();

  private boolean appendedBefore;

  AuditFiles(Path directory, String name, long fileBytes, Function<Path, AuditLines> storedForm)
      throws IOException {
    this.directory = directory;
    this.current = directory.resolve(name + ".jsonl");
    this.previous = directory.resolve(name + ".1.jsonl");
    this.fileBytes = fileBytes;
    this.stored = storedForm.apply(current);
    read(this::remember);
  }

  static long numberOf(JsonNode entry) {
    return entry.path(NUMBER).asLong();
  }

  /**
   * The next number follows the clock, so that a node which has lost its last entries uses none
   * twice.
   */
  static long numberAfter(long last, JsonNode entry) {
    return Math.max(last + 1, entry.path("time").asLong() * 1_000);
  }

  @Nullable ObjectNode last() {
    return recent.peekLast();
  }

  long lastNumber() {
    return recent.isEmpty() ? 0 : numberOf(recent.getLast());
  }

  private void remember(ObjectNode entry) {
    recent.add(entry);
    if (recent.size() > RECENT_ENTRIES) {
      recent.remove();
    }
  }

  /** Returns once they are synced. */
  void append(List<ObjectNode> entries) throws IOException {
    if (Files.exists(current) && Files.size(current) >= fileBytes) {
      Files.move(current, previous, StandardCopyOption.ATOMIC_MOVE);
    }
    try (FileChannel file =
        FileChannel.open(
            current,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      boolean isNew = file.size() == 0;
      // A crash or a full disk may have left half a line, which must not swallow the next one.
      String lines =
          (appendedBefore || isNew ? "" : "\n")
              + stored.encode(entries.stream().map(ObjectNode::toString).toList());
      appendedBefore = false;
      for (ByteBuffer bytes = UTF_8.encode(lines); bytes.hasRemaining(); ) {
        file.write(bytes);
      }
      stored.written();
      entries.forEach(this::remember);
      file.force(false);
      if (isNew) {
        try (FileChannel names = FileChannel.open(directory)) {
          names.force(true);
        }
      }
      appendedBefore = true;
    }
  }

  /** Gives each entry with a higher number to {@code reader}, oldest first. */
  void readAfter(long number, Consumer<ObjectNode> reader) throws IOException {
    if (recent.size() < RECENT_ENTRIES || numberOf(recent.getFirst()) <= number) {
      recent.stream()
          .filter(entry -> numberOf(entry) > number)
          .map(ObjectNode::deepCopy)
          .forEach(reader);
    } else {
      read(
          entry -> {
            if (numberOf(entry) > number) {
              reader.accept(entry);
            }
          });
    }
  }

  private void read(Consumer<ObjectNode> reader) throws IOException {
    List<String> lines = new ArrayList<>();
    stored.read(lines::add);
    long last = 0;
    for (String line : lines) {
      ObjectNode entry = parse(line);
      if (entry != null && !entry.has(NUMBER)) {
        // Format version 1 has neither numbers nor changes that were not confirmed.
        entry.put(NUMBER, numberAfter(last, entry)).put("outcome", "done");
      }
      // A write that failed halfway is repeated whole.
      if (entry != null && numberOf(entry) > last) {
        last = numberOf(entry);
        reader.accept(entry);
      }
    }
  }

  private static @Nullable ObjectNode parse(String line) {
    try {
      return Json.parse(line.getBytes(UTF_8)) instanceof ObjectNode entry ? entry : null;
    } catch (UncheckedIOException torn) {
      return null;
    }
  }
}
