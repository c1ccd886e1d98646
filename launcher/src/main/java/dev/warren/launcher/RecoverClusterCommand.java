package dev.warren.launcher;

import dev.warren.cluster.ForcedRecovery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "recover-cluster",
    description = {
      "Make a stopped member the only one of its cluster, when a majority is gone for good.",
      "What was confirmed and had not reached this node is lost."
    })
final class RecoverClusterCommand implements Callable<Integer> {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      required = true,
      description = "The member's data.")
  private Path dataDir = Path.of("data");

  @Mixin private KeyOptions keyOptions = new KeyOptions();

  @Override
  public Integer call() throws IOException {
    ConsoleLog.setLevel(Level.WARNING);
    String node = ForcedRecovery.run(dataDir, keyOptions.read());
    System.out.printf(
        "Node %s is now a cluster of its own. Start it, and then the others with empty data"
            + " directories.%n",
        node);
    return ExitCode.OK;
  }
}
