package dev.warren.launcher;

import dev.warren.cli.terminal.Terminal;
import dev.warren.cluster.ClusterOptions;
import dev.warren.launcher.settings.Management;
import dev.warren.launcher.settings.Settings;
import dev.warren.server.tls.Tls;
import dev.warren.server.tls.TlsOptions;
import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "check-config",
    description =
        "Check settings and shovel files, and the definitions and certificates that they name.")
final class CheckConfigCommand implements Callable<Integer> {
  @Option(names = "--config", paramLabel = "FILE", required = true, description = "As for serve.")
  private Path config = Path.of("");

  @Override
  public Integer call() throws IOException {
    // An expired certificate is a warning in the log, as at a start.
    ConsoleLog.setLevel(Level.WARNING);
    Settings settings = Settings.read(config, System.getenv());
    if (!settings.ignoredKeys().isEmpty()) {
      Terminal.say(
          "Ignored, as they have no effect here: " + String.join(", ", settings.ignoredKeys()));
    }
    if (settings.identity().cluster().filter(ClusterOptions::hasWeakSecret).isPresent()) {
      Terminal.say("No new cluster will form, since " + ClusterOptions.WEAK_SECRET);
    }
    for (TlsOptions tls : certificates(settings)) {
      Tls.open(tls).close();
      Terminal.say("The certificate in " + tls.certFile() + " can be served.");
    }
    settings.linkDefaults().tls().check();
    MasterKeys.Key key = settings.keyFiles().read().current();
    if (key != null) {
      Terminal.say("The data will be encrypted with the key in " + key.file() + ".");
    }
    if (settings.bootImport().isWanted()) {
      DefinitionFiles definitions = DefinitionFiles.of(settings.bootImport());
      definitions.checkForNewNode(settings, null).warnings().forEach(Terminal::say);
      Terminal.say("The definitions in " + definitions.origins() + " can be imported.");
    }
    settings
        .shovels()
        .forEach(
            (name, shovel) ->
                Terminal.say(
                    "Shovel %s goes from %s to %s."
                        .formatted(name, shovel.source().uris(), shovel.destination().uris())));
    Terminal.say(config + " is valid.");
    return ExitCode.OK;
  }

  private static List<TlsOptions> certificates(Settings settings) {
    return Stream.concat(
            settings.listeners().tls().stream(),
            settings.management().https().stream().map(Management.Https::tls))
        .toList();
  }
}
