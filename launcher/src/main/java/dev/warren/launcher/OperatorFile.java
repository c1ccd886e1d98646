package dev.warren.launcher;

import dev.warren.cli.api.NodeSettings;
import dev.warren.management.ManagementServer;
import dev.warren.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the operator's login while the node runs, for only the node's user to read. */
record OperatorFile(Path path) {
  private static final Logger LOG = LoggerFactory.getLogger(OperatorFile.class);

  /** Returns null unless the environment asks for the file. */
  static @Nullable OperatorFile writeIfWanted(ManagementServer server) throws IOException {
    String name = System.getenv().getOrDefault(NodeSettings.OPERATOR_FILE, "");
    if (name.isEmpty()) {
      return null;
    }
    Path path = Path.of(name).toAbsolutePath();
    PrivateFiles.createDirectories(Objects.requireNonNull(path.getParent()));
    // A temporary file is its owner's alone, and nobody sees half of a renamed one.
    Path draft = Files.createTempFile(path.getParent(), ".operator", null);
    Files.writeString(draft, server.listenForOperator() + "\n");
    Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    return new OperatorFile(path);
  }

  void delete() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.warn("Cannot delete {}, whose login no longer works: {}", path, e.toString());
    }
  }
}
