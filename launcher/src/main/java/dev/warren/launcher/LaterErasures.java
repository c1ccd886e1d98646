package dev.warren.launcher;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.Broker;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Topology;
import dev.warren.cli.terminal.Terminal;
import dev.warren.launcher.settings.KeyFiles;
import dev.warren.management.erasure.ErasureJson;
import dev.warren.queues.state.Erasure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The erasures that a restored data directory must not undo, read from their receipts. */
record LaterErasures(List<ErasureRecord> records) {
  private static final long POLL_MS = 50;

  /** Reads what {@code GET /api/erasures} answers: a list of receipts, or a single one. */
  static LaterErasures of(JsonNode receipts, String origin) throws IOException {
    List<ErasureRecord> records = new ArrayList<>();
    try {
      for (JsonNode receipt : receipts.isArray() ? receipts : List.of(receipts)) {
        Erasure erasure = ErasureJson.read(receipt);
        if (erasure.cutoffMs() <= 0) {
          throw new DefinitionException("'cutoff' is missing");
        } else if (!erasure.dryRun()) {
          records.add(ErasureRecord.of(erasure, receipt.path("user").asText("")));
        }
      }
    } catch (DefinitionException e) {
      throw new IOException(origin + " is not a list of erasures: " + e.getMessage(), e);
    }
    return new LaterErasures(records);
  }

  static LaterErasures read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException("there is no file " + file);
    }
    try {
      // The parser takes a BOM and UTF-16 as they come.
      return of(Document.JSON.readTree(Files.readAllBytes(file)), file.toString());
    } catch (JsonProcessingException e) {
      throw new IOException(file + " is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  /**
   * Runs the restored broker, without ports or links, until the messages are gone from its files.
   * Returns how many of the erasures it had not finished.
   */
  int applyTo(Path data, KeyFiles keys) throws IOException, InterruptedException {
    // The default settings make it a single node, whatever it is going to be.
    try (Broker broker =
        Node.openUnfinished(SettingsForCommands.settings(Optional.empty()), data, keys)) {
      Topology topology = broker.topology();
      List<Change> changes =
          records.stream()
              .filter(record -> topology.vhost(record.erasure().vhost()) != null)
              .filter(
                  record ->
                      !Optional.ofNullable(topology.erasures().get(record.erasure().id()))
                          .map(ErasureRecord::isDone)
                          .orElse(false))
              .<Change>map(Change.PutErasure::new)
              .toList();
      broker.topologyLog().commit(changes).join();
      if (!topology.role().serves()) {
        Terminal.note(
            "This is the backup of a standby, so the erasures run only once it is promoted. Let no client in before they are done.");
        return changes.size();
      }
      broker.erasures().start();
      // Mesh peers and standbys cannot answer until the node runs, so only its own files count.
      String self = broker.nodes().self();
      while (topology.erasures().running().stream()
          .anyMatch(record -> record.settled() && record.part(self, ErasureRecord.FILES) == null)) {
        Thread.sleep(POLL_MS);
      }
      return changes.size();
    }
  }
}
