package dev.warren.launcher;

import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.Broker;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.command.ApiCommand;
import dev.warren.cli.terminal.SecretJson;
import dev.warren.cli.terminal.Terminal;
import dev.warren.launcher.settings.KeyFiles;
import dev.warren.launcher.settings.Settings;
import dev.warren.management.definitions.Export;
import dev.warren.management.definitions.ImportPlan;
import dev.warren.management.definitions.RabbitMqExport;
import dev.warren.management.definitions.RabbitMqExport.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(name = "definitions", description = "Export or import definitions, in RabbitMQ's JSON.")
final class DefinitionsCommand extends ApiCommand {

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Work on the data of a stopped node, and not through the API.")
  private @Nullable Path dataDir;

  @Option(
      names = "--key-file",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The key of that data, if it is encrypted (default: that of the settings).")
  private @Nullable Path keyFile;

  @Option(
      names = {"-p", "--vhost"},
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description =
          "Only this virtual host's policies, parameters, exchanges, queues and bindings.")
  private @Nullable String vhost;

  @Command(name = "export", description = "Write definitions. They hold secrets.")
  void export(
      @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
          @Nullable Path file,
      @Option(
              names = "--for",
              paramLabel = "BROKER",
              description =
                  "rabbitmq (4.x) or rabbitmq3: leave out what it does not know, and say what.")
          @Nullable Target target)
      throws IOException {
    // The log shares standard output.
    ConsoleLog.setLevel(file == null ? Level.OFF : Level.WARNING);
    JsonNode definitions = dataDir == null ? api().get(path()) : exportStopped(dataDir);
    if (target != null) {
      RabbitMqExport portable = RabbitMqExport.of(definitions, target);
      portable.warnings().forEach(Terminal::note);
      definitions = portable.definitions();
    }
    SecretJson.write(definitions, file);
  }

  @Command(name = "import", description = "Check definitions, and apply all of them or none.")
  void importFiles(
      @Parameters(arity = "1..*", paramLabel = "PATH", description = "Files or directories.")
          List<Path> paths,
      @Option(names = "--dry-run", description = "Only check.") boolean dryRun,
      @Option(names = "--force", description = "Accept breaking changes of contracts.")
          boolean force)
      throws IOException {
    ConsoleLog.setLevel(Level.WARNING);
    DefinitionFiles files = new DefinitionFiles(paths);
    files.forced = force;
    if (dataDir == null && dryRun) {
      showChanges(files);
    } else if (dataDir == null) {
      warn(api().post(path().with("warnings", true), files.merged()));
      done("Imported the definitions.");
    } else if (dryRun) {
      checkStopped(dataDir, files).warnings().forEach(Terminal::note);
      done("These definitions can be imported.");
    } else {
      try (Broker broker = open(dataDir)) {
        files.commit(broker, files.check(broker, vhost));
      }
      done("Imported the definitions.");
    }
  }

  private void showChanges(DefinitionFiles files) throws IOException {
    // RabbitMQ would ignore dry_run and import. It is recognized by having no jobs endpoint.
    if (api().find(ApiPath.of("jobs")).isEmpty()) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED, "that broker is not Warren, and has no dry run");
    }
    JsonNode answer = api().post(path().with("dry_run", true), files.merged());
    warn(answer);
    print(
        answer,
        () -> {
          if (!answer.path("changes").isEmpty()) {
            Terminal.table(
                answer.path("changes"),
                List.of(
                    text("ACTION", "action"),
                    text("KIND", "kind"),
                    text("VHOST", "vhost"),
                    text("NAME", "name")));
          }
          Terminal.say("These definitions can be imported.");
        });
  }

  private static void warn(JsonNode answer) {
    answer.path("warnings").forEach(warning -> Terminal.note(warning.asText()));
  }

  private ApiPath path() {
    return ApiPath.of("definitions", vhost);
  }

  private JsonNode exportStopped(Path directory) throws IOException {
    if (!hasData(directory)) {
      throw new IOException(directory.toAbsolutePath() + " is not a data directory");
    }
    try (Broker broker = open(directory)) {
      Topology topology = broker.topology();
      if (vhost == null) {
        return Export.all(topology);
      }
      VirtualHost only = topology.vhost(vhost);
      if (only == null) {
        throw new CommandFailure(CommandFailure.Kind.NOT_FOUND, "no vhost '" + vhost + "'");
      }
      return Export.vhost(topology, only);
    }
  }

  /** Makes no data directory where there is none. */
  private ImportPlan checkStopped(Path directory, DefinitionFiles files) throws IOException {
    if (!hasData(directory)) {
      return files.checkForNewNode(SettingsForCommands.settings(apiOptions.configFile()), vhost);
    }
    try (Broker broker = open(directory)) {
      return files.check(broker, vhost);
    }
  }

  private static boolean hasData(Path directory) {
    return Files.isDirectory(directory.resolve("topology"));
  }

  private Broker open(Path directory) throws IOException {
    Settings settings = SettingsForCommands.settings(apiOptions.configFile());
    return Node.openBroker(
        settings, directory, keyFile == null ? settings.keyFiles() : new KeyFiles(keyFile, null));
  }
}
