package dev.warren.launcher.settings;

import java.nio.file.Path;

/** A line of a settings file. */
record Place(Path file, int line) {
  SettingsException error(String problem) {
    return new SettingsException(file + ":" + line + ": " + problem);
  }
}
