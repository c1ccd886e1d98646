package dev.warren.launcher.settings;

import dev.warren.launcher.terms.TermException;
import java.nio.file.Path;

/** Reports settings that the broker cannot start with. The message says where and why. */
public final class SettingsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SettingsException(String message) {
    super(message);
  }

  SettingsException(Path file, TermException cause) {
    super(file + ":" + cause.getMessage(), cause);
  }
}
