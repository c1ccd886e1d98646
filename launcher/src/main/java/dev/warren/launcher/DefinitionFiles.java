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
import dev.warren.launcher.settings.Settings;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a set of definitions files, and imports them together in one commit. */
final class DefinitionFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DefinitionFiles.class);

  private final Map<Path, byte[]> contents = new LinkedHashMap<>();

  /** A directory stands for its {@code .json} files, in name order. */
  DefinitionFiles(List<Path> paths) throws IOException {
    int room = Document.MAX_BYTES;
    for (Path path : paths) {
      for (Path file : filesAt(path)) {
        try (InputStream in = Files.newInputStream(file)) {
          byte[] bytes = in.readNBytes(room + 1);
          room -= bytes.length;
          contents.put(file, bytes);
        }
        if (room < 0) {
          throw new IOException(
              file + ": definitions may take " + (Document.MAX_BYTES >> 20) + " MiB in all");
        }
      }
    }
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
      contents.forEach((file, bytes) -> documents.add(Document.parse(file.toString(), bytes)));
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
