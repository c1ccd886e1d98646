package dev.warren.launcher;

import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a command gets the key of a stopped node's encrypted data. */
final class KeyOptions {
  @Option(
      names = "--key-file",
      paramLabel = "FILE",
      description = "The key of encrypted data (default: that of the settings).")
  private @Nullable Path keyFile;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The node's settings, for its key files ($WARREN_CONFIG).")
  private @Nullable Path config;

  MasterKeys read() throws IOException {
    if (keyFile != null) {
      return MasterKeys.read(keyFile, null);
    }
    Optional<Path> file =
        Optional.ofNullable(config)
            .or(
                () ->
                    Optional.ofNullable(System.getenv("WARREN_CONFIG"))
                        .filter(name -> !name.isEmpty())
                        .map(Path::of));
    return file.isEmpty() ? MasterKeys.NONE : SettingsForCommands.settings(file).keyFiles().read();
  }
}
