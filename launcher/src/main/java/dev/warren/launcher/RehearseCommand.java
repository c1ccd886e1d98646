package dev.warren.launcher;

import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/** Loads the classes that a first start and a restart need, for bin/warren to archive. */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SCRATCH_DIR")
  private Path scratch = Path.of("");

  @Override
  public Integer call() throws IOException {
    Path config =
        Files.write(
            scratch.resolve("warren.conf"),
            List.of("listeners.tcp.1 = 127.0.0.1:0", "default_pass = " + UUID.randomUUID()));
    Settings settings = Settings.read(config, Map.of());
    Node.start(settings, scratch.resolve("data")).close();
    Node.start(settings, scratch.resolve("data")).close();
    return ExitCode.OK;
  }
}
