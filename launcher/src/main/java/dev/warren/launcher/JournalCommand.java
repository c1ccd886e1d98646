package dev.warren.launcher;

import dev.warren.broker.node.SingleNode;
import dev.warren.broker.salvage.CheckReport;
import dev.warren.broker.salvage.DataCheck;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.terminal.Terminal;
import dev.warren.cluster.NodeIdentity;
import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "journal",
    description = "Check a stopped node's data, or save what is sound in it.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {JournalCommand.Verify.class, JournalCommand.Salvage.class})
final class JournalCommand {
  private static final String MEMBER_ADVICE =
      "A member of a cluster heals from its peers: start it, and it sets damaged data aside and"
          + " copies theirs.";

  private JournalCommand() {}

  /** Returns the advice to add to an error about damaged data. */
  static String advice(Path data) {
    return isMember(data)
        ? MEMBER_ADVICE
        : ("See what is hurt with 'warren journal verify --data-dir %1$s', and save the rest with"
                + " 'warren journal salvage --data-dir %1$s --to NEW'.")
            .formatted(data);
  }

  private static boolean isMember(Path data) {
    return Files.exists(data.resolve(SingleNode.CLUSTER_DIRECTORY));
  }

  @Command(
      name = "verify",
      description = {
        "Read all of a stopped node's data, and say what is damaged. Nothing is changed.",
        "Exits with 6 if there is damage."
      })
  static final class Verify implements Callable<Integer> {
    @Option(names = "--data-dir", paramLabel = "DIR", required = true, description = "The data.")
    private Path dataDir = Path.of("data");

    @Mixin private KeyOptions keyOptions = new KeyOptions();

    @Override
    public Integer call() throws IOException {
      CheckReport report = new CheckReport(Terminal::say);
      if (isMember(dataDir)) {
        report.damage(NodeIdentity.inspect(dataDir, keyOptions.read()));
        Terminal.say(report.foundDamage() ? MEMBER_ADVICE : "No damage.");
      } else {
        DataCheck.verify(dataDir, keyOptions.read(), report);
      }
      if (report.foundDamage()) {
        String next = isMember(dataDir) ? "" : "; 'warren journal salvage' copies what is sound";
        throw new CommandFailure(CommandFailure.Kind.UNHEALTHY, dataDir + " is damaged" + next);
      }
      return ExitCode.OK;
    }
  }

  @Command(
      name = "salvage",
      description = {
        "Copy all that is sound to a new data directory, and list what is not.",
        "The damaged directory is not changed."
      })
  static final class Salvage implements Callable<Integer> {
    @Option(names = "--data-dir", paramLabel = "DIR", required = true, description = "The data.")
    private Path dataDir = Path.of("data");

    @Mixin private KeyOptions keyOptions = new KeyOptions();

    @Option(
        names = "--to",
        paramLabel = "NEW",
        required = true,
        description = "A directory that is empty or does not exist.")
    private Path to = Path.of("salvaged");

    @Option(names = "--decrypt", description = "Do not encrypt the copy.")
    private boolean decrypt;

    @Override
    public Integer call() throws IOException {
      if (isMember(dataDir)) {
        throw new CommandFailure(
            CommandFailure.Kind.REFUSED, "salvage is for a single node. " + MEMBER_ADVICE);
      }
      ConsoleLog.setLevel(Level.WARNING);
      MasterKeys keys = keyOptions.read();
      DataCheck.salvage(
          dataDir, keys, to, decrypt ? MasterKeys.NONE : keys, new CheckReport(Terminal::say));
      Terminal.say("Start the node with --data-dir " + to);
      return ExitCode.OK;
    }
  }
}
