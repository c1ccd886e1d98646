package dev.warren.launcher.settings;

import java.nio.file.Path;

/**
 * The file, line and column of an entry in the settings.
 *
 * @param column 0 in a file of {@code key = value} lines
 */
record Place(Path file, int line, int column) {
  boolean isInTermFile() {
    return column > 0;
  }

  SettingsException error(String problem) {
    return new SettingsException(
        file + ":" + line + (isInTermFile() ? ":" + column : "") + ": " + problem);
  }
}
