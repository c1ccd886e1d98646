package dev.warren.management.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.node.AuditLines;
import dev.warren.management.http.Json;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds this node's audit log, and its copies of those of other nodes. A log has one author, so a
 * copy is described by its last number. Its id goes with the data, so a node that is replaced under
 * the same name begins a new log. Used by one thread.
 */
final class AuditStore {
  private static final String LOG = "log";
  private static final String REPLACES = "replaces";
  private static final String ENTRIES = "entries";
  private static final String AFTER = "after";
  private static final String ID = "[0-9a-f-]{36}";
  private static final Pattern COPY = Pattern.compile("audit\\.(" + ID + ")(\\.1)?\\.jsonl");
  private static final int BATCH_ENTRIES = 2_000;

  private final Path directory;
  private final long fileBytes;
  private final Function<Path, AuditLines> storedForm;
  private final String ownId;
  private final AuditFiles own;
  private final Map<String, AuditFiles> logs = new TreeMap<>();

  AuditStore(Path directory, long fileBytes, Function<Path, AuditLines> storedForm)
      throws IOException {
    this.directory = directory;
    this.fileBytes = fileBytes;
    this.storedForm = storedForm;
    this.own = new AuditFiles(directory, "audit", fileBytes, storedForm);
    ObjectNode last = own.last();
    // Entries of format version 1 name no log, and must get the same id at every start.
    this.ownId =
        last == null
            ? UUID.randomUUID().toString()
            : last.path(LOG).asText(UUID.nameUUIDFromBytes(Json.bytes(last)).toString());
    logs.put(ownId, own);
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        Matcher copy = COPY.matcher(file.getFileName().toString());
        if (copy.matches()) {
          open(copy.group(1));
        }
      }
    }
  }

  private AuditFiles open(String id) throws IOException {
    AuditFiles log = logs.get(id);
    if (log == null) {
      log = new AuditFiles(directory, "audit." + id, fileBytes, storedForm);
      logs.put(id, log);
    }
    return log;
  }

  /** Marks an entry to be shown in place of an earlier one. An empty entry only withdraws that. */
  static ObjectNode replacing(long number, ObjectNode entry) {
    return entry.deepCopy().put(REPLACES, number);
  }

  /** Adds entries of this node with one sync, and returns them as a batch for the other stores. */
  ObjectNode addAll(List<ObjectNode> entries) throws IOException {
    long number = own.lastNumber();
    ObjectNode batch = Json.object().put(LOG, ownId).put(AFTER, number);
    List<ObjectNode> numbered = new ArrayList<>();
    for (ObjectNode entry : entries) {
      number = AuditFiles.numberAfter(number, entry);
      numbered.add(entry.deepCopy().put(LOG, ownId).put(AuditFiles.NUMBER, number));
    }
    batch.putArray(ENTRIES).addAll(numbered);
    own.append(numbered);
    return batch;
  }

  static long numberAt(JsonNode batch, int index) {
    return AuditFiles.numberOf(batch.path(ENTRIES).path(index));
  }

  /** Whether it has all that comes before a batch of {@link #addAll}. */
  boolean isNext(JsonNode batch) {
    return lastNumbers().path(batch.path(LOG).asText()).asLong() >= batch.path(AFTER).asLong();
  }

  /** The last number of each log, by its id. */
  ObjectNode lastNumbers() {
    ObjectNode numbers = Json.object();
    logs.forEach((id, log) -> numbers.put(id, log.lastNumber()));
    return numbers;
  }

  /** The next entries of one log that a store with these last numbers lacks. Empty if none. */
  ObjectNode lackedBy(JsonNode lastNumbers) throws IOException {
    for (Map.Entry<String, AuditFiles> log : logs.entrySet()) {
      ObjectNode batch =
          batchOf(log.getKey(), log.getValue(), lastNumbers.path(log.getKey()).asLong());
      if (!batch.path(ENTRIES).isEmpty()) {
        return batch;
      }
    }
    return Json.object();
  }

  private static ObjectNode batchOf(String id, AuditFiles log, long after) throws IOException {
    ArrayNode entries = Json.array(List.of());
    log.readAfter(
        after,
        entry -> {
          if (entries.size() < BATCH_ENTRIES) {
            entries.add(entry);
          }
        });
    return Json.object().put(LOG, id).set(ENTRIES, entries);
  }

  /** Keeps what another store's {@link #lackedBy} gave. Two peers may give the same. */
  void copy(JsonNode batch) throws IOException {
    String id = batch.path(LOG).asText();
    if (!id.matches(ID)) {
      throw new IOException("'" + id + "' is not the id of an audit log");
    }
    AuditFiles log = open(id);
    List<ObjectNode> fresh = new ArrayList<>();
    for (JsonNode entry : batch.path(ENTRIES)) {
      if (AuditFiles.numberOf(entry) > log.lastNumber()) {
        fresh.add((ObjectNode) entry);
      }
    }
    if (!fresh.isEmpty()) {
      log.append(fresh);
    }
  }

  /** Gives the entries as a user sees them to {@code reader}, each log's oldest first. */
  void read(Consumer<ObjectNode> reader) throws IOException {
    for (AuditFiles log : logs.values()) {
      Map<Long, ObjectNode> byNumber = new LinkedHashMap<>();
      log.readAfter(
          0,
          entry -> {
            byNumber.remove(entry.path(REPLACES).asLong());
            byNumber.put(AuditFiles.numberOf(entry), entry);
          });
      for (ObjectNode entry : byNumber.values()) {
        if (!entry.remove(List.of(LOG, AuditFiles.NUMBER, REPLACES)).isEmpty()) {
          reader.accept(entry);
        }
      }
    }
  }
}
