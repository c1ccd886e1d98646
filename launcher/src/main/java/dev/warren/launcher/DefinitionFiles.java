package dev.warren.launcher;

import dev.warren.broker.Broker;
import dev.warren.broker.definitions.DefinitionException;
import dev.warren.broker.definitions.Document;
import dev.warren.broker.definitions.Import;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.definitions.Plan;
import dev.warren.broker.policy.QueueType;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Definitions files that are imported together, in one commit. */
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

  void importAtStart(Broker broker, boolean skipIfUnchanged) throws IOException {
    var digest = new Parameter(Parameter.GLOBAL, "", ParameterJson.IMPORTED_DIGEST, digestJson());
    if (skipIfUnchanged
        && digest.equals(broker.topology().parameter(digest.vhost(), "", digest.name()))) {
      LOG.info("Definitions are unchanged since the last import, and are skipped");
    } else {
      commit(broker, check(broker, null).and(new Change.PutParameter(digest)));
    }
  }

  /** Into one virtual host, or into those that the entries name if {@code vhost} is null. */
  Plan check(Broker broker, @Nullable String vhost) throws IOException {
    return check(broker.topology(), broker.services().limits().defaultQueueType(), vhost);
  }

  Plan check(Topology live, QueueType defaultType, @Nullable String vhost) throws IOException {
    try {
      List<Document> documents = new ArrayList<>();
      contents.forEach((file, bytes) -> documents.add(Document.parse(file.toString(), bytes)));
      return vhost == null
          ? Import.check(live, defaultType, documents)
          : Import.checkForVhost(live, defaultType, vhost, documents);
    } catch (DefinitionException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** A node that has definitions never gets the default user and virtual host. */
  void commit(Broker broker, Plan plan) {
    plan.and(new Change.Seeded()).commit(broker.services()).join();
    plan.warnings().forEach(warning -> LOG.warn("{}", warning));
    LOG.info("Imported definitions from {}", contents.keySet());
    if (broker.topology().users().isEmpty()) {
      LOG.warn("The definitions have no users, so nobody can log in");
    }
  }

  private String digestJson() {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      contents.values().forEach(digest::update);
      return '"' + HexFormat.of().formatHex(digest.digest()) + '"';
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
