package dev.warren.launcher.settings;

import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The files with the keys for encryption at rest. They are read only by what opens the data, since
 * other commands may run as a user who must not read them.
 */
public record KeyFiles(@Nullable Path current, @Nullable Path previous) {
  private static final String CURRENT = "storage.encryption.key_file";
  private static final String PREVIOUS = "storage.encryption.previous_key_file";

  static KeyFiles from(Conf conf) {
    Path current = conf.get(CURRENT, TlsKeys.FILE).orElse(null);
    Path previous = conf.get(PREVIOUS, TlsKeys.FILE).orElse(null);
    if (current == null && previous != null) {
      throw new SettingsException(
          PREVIOUS
              + " needs "
              + CURRENT
              + ". To turn encryption off, use 'warren journal salvage --decrypt'");
    }
    return new KeyFiles(current, previous);
  }

  public MasterKeys read() throws IOException {
    return MasterKeys.read(current, previous);
  }
}
