package dev.warren.launcher;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Topology;
import dev.warren.cli.terminal.Terminal;
import dev.warren.launcher.settings.BootImport;
import dev.warren.launcher.settings.Settings;
import dev.warren.management.definitions.ContractRevision;
import dev.warren.management.definitions.Import;
import dev.warren.management.definitions.ImportPlan;
import dev.warren.management.definitions.StartImport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a set of definitions files, and imports them together in one commit. */
final class DefinitionFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DefinitionFiles.class);

  private final Map<String, byte[]> contents = new LinkedHashMap<>();
  private int room = Document.MAX_BYTES;

  /** Whether contracts are imported even with breaking changes. */
  boolean forced;

  /** A directory stands for its {@code .json} files, in name order. */
  DefinitionFiles(List<Path> paths) throws IOException {
    for (Path path : paths) {
      for (Path file : filesAt(path)) {
        try (InputStream in = Files.newInputStream(file)) {
          add(file.toString(), in.readNBytes(room + 1));
        }
      }
    }
  }

  /** Reads all that the settings name. */
  static DefinitionFiles of(BootImport settings) throws IOException {
    DefinitionFiles files = new DefinitionFiles(settings.paths());
    BootImport.Download download = settings.download().orElse(null);
    if (download != null) {
      files.add(download.toString(), DefinitionsDownload.read(download, files.room + 1));
    }
    return files;
  }

  private void add(String origin, byte[] bytes) throws IOException {
    room -= bytes.length;
    contents.put(origin, bytes);
    if (room < 0) {
      throw new IOException(
          origin + ": definitions may take " + (Document.MAX_BYTES >> 20) + " MiB in all");
    }
  }

  Set<String> origins() {
    return contents.keySet();
  }

  private static List<Path> filesAt(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw new IOException("no definitions at " + path.toAbsolutePath() + ": no such file");
    } else if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.list(path)) {
      List<Path> files =
          all.filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.json"))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new IOException("no definitions at " + path.toAbsolutePath() + ": no .json files");
      }
      return files;
    }
  }

  void importAtStart(Broker broker) throws IOException {
    ImportPlan plan =
        checked(
            documents ->
                StartImport.check(
                    broker.topology(),
                    broker.services().rules(),
                    broker.nodes().self(),
                    contents.values(),
                    documents));
    if (plan.changes().isEmpty()) {
      plan.warnings().forEach(warning -> LOG.warn("{}", warning));
      LOG.info("Definitions are unchanged since the last import, and are skipped");
    } else {
      commit(broker, plan);
    }
  }

  /**
   * Checks an import into one virtual host, or into those that the entries name if {@code vhost} is
   * null.
   */
  ImportPlan check(Broker broker, @Nullable String vhost) throws IOException {
    return check(broker.topology(), broker.services().rules(), vhost);
  }

  ImportPlan checkForNewNode(Settings settings, @Nullable String vhost) throws IOException {
    return check(new Topology(), settings.rules(), vhost);
  }

  /** Merges all files into one object, so that one request imports all or none. */
  JsonNode merged() throws IOException {
    ObjectNode all = JsonNodeFactory.instance.objectNode();
    for (Document document : documents()) {
      document.warnings().forEach(Terminal::note);
      for (Map.Entry<String, JsonNode> field : document.root().properties()) {
        JsonNode earlier = all.putIfAbsent(field.getKey(), field.getValue());
        if (earlier instanceof ArrayNode list && field.getValue() instanceof ArrayNode more) {
          list.addAll(more);
        } else if (earlier != null && earlier.isArray() != field.getValue().isArray()) {
          throw new IOException(
              document + ": '" + field.getKey() + "' is a list in only some files");
        }
      }
    }
    return all;
  }

  private List<Document> documents() throws IOException {
    try {
      List<Document> documents = new ArrayList<>();
      contents.forEach((file, bytes) -> documents.add(Document.parse(file, bytes)));
      if (forced) {
        documents.forEach(ContractRevision::forceAll);
      }
      return documents;
    } catch (DefinitionException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private ImportPlan check(Topology live, NodeRules rules, @Nullable String vhost)
      throws IOException {
    return checked(
        documents ->
            vhost == null
                ? Import.check(live, rules, documents)
                : Import.checkForVhost(live, rules, vhost, documents));
  }

  private ImportPlan checked(Function<List<Document>, ImportPlan> check) throws IOException {
    try {
      return check.apply(documents());
    } catch (DefinitionException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /**
   * Commits the import and marks the node as seeded, so it never gets the default user and virtual
   * host.
   */
  void commit(Broker broker, ImportPlan plan) {
    plan.and(new Change.Seeded()).commit(broker.services()).join();
    plan.warnings().forEach(warning -> LOG.warn("{}", warning));
    LOG.info("Imported definitions from {}", contents.keySet());
    if (broker.topology().users().isEmpty()) {
      LOG.warn("The definitions have no users, so nobody can log in");
    }
  }
}
