package dev.warren.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.Broker;
import dev.warren.broker.definitions.Export;
import dev.warren.broker.definitions.Plan;
import dev.warren.broker.policy.QueueType;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(name = "definitions", description = "Export or import the definitions of a stopped node.")
final class DefinitionsCommand {
  private static final Logger LOG = LoggerFactory.getLogger(DefinitionsCommand.class);

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The node's data directory (default: ./data).")
  private Path dataDir = Path.of("data");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The node's settings.")
  private @Nullable Path config;

  @Option(
      names = "--vhost",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description =
          "Only this virtual host's policies, parameters, exchanges, queues and bindings.")
  private @Nullable String vhost;

  @Command(name = "export", description = "Write RabbitMQ's JSON. It holds secrets.")
  void export(
      @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
          @Nullable Path file)
      throws IOException {
    if (!hasData()) {
      throw new IOException(dataDir.toAbsolutePath() + " is not a data directory");
    }
    // The log shares standard output.
    ConsoleLog.setLevel(file == null ? Level.OFF : Level.WARNING);
    byte[] json;
    try (Broker broker = open()) {
      json = (definitions(broker.topology()) + "\n").getBytes(UTF_8);
    }
    if (file != null) {
      writePrivately(file, json);
      return;
    }
    System.out.writeBytes(json);
    if (System.out.checkError()) {
      throw new IOException("cannot write to standard output");
    }
  }

  @Command(name = "import", description = "Check RabbitMQ's JSON, and apply all of it or none.")
  void importFiles(
      @Parameters(arity = "1..*", paramLabel = "PATH", description = "Files or directories.")
          List<Path> paths,
      @Option(names = "--dry-run", description = "Only check.") boolean dryRun)
      throws IOException {
    ConsoleLog.setLevel(Level.WARNING);
    DefinitionFiles files = new DefinitionFiles(paths);
    if (dryRun) {
      check(files).warnings().forEach(warning -> LOG.warn("{}", warning));
      System.out.println("These definitions can be imported.");
      return;
    }
    try (Broker broker = open()) {
      files.commit(broker, files.check(broker, vhost));
    }
  }

  /** Makes no data directory where there is none. */
  private Plan check(DefinitionFiles files) throws IOException {
    if (!hasData()) {
      QueueType type = Objects.requireNonNull(QueueType.named(settings().queues().defaultType()));
      return files.check(new Topology(), type, vhost);
    }
    try (Broker broker = open()) {
      return files.check(broker, vhost);
    }
  }

  private boolean hasData() {
    return Files.isDirectory(dataDir.resolve("topology"));
  }

  private Settings settings() throws IOException {
    return config == null ? Settings.defaults() : Settings.read(config, System.getenv());
  }

  private Broker open() throws IOException {
    return Node.openBroker(settings(), dataDir);
  }

  private String definitions(Topology topology) throws IOException {
    if (vhost == null) {
      return Export.all(topology).toPrettyString();
    }
    VirtualHost only = topology.vhost(vhost);
    if (only == null) {
      throw new IOException("no vhost '" + vhost + "'");
    }
    return Export.vhost(topology, only).toPrettyString();
  }

  /** Replaces the file, since an existing one keeps its mode. A temporary file is owner-only. */
  private static void writePrivately(Path file, byte[] bytes) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException(file + " is not a regular file");
    }
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    Path draft = Files.createTempFile(target.getParent(), ".warren", null);
    try {
      Files.move(Files.write(draft, bytes), target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
