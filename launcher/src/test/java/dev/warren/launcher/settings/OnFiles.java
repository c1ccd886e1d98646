package dev.warren.launcher.settings;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** Reads settings from real files. */
abstract class OnFiles {
  @TempDir Path directory;
  final Map<String, String> environment = new HashMap<>();

  Path write(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  Settings read(String... lines) throws IOException {
    return Settings.read(write("w.conf", String.join("\n", lines)), environment);
  }

  String error(String... lines) throws IOException {
    return errorIn(write("w.conf", String.join("\n", lines)));
  }

  /** The message, with paths made relative to the directory. */
  String errorIn(Path file) {
    return assertThrows(SettingsException.class, () -> Settings.read(file, environment))
        .getMessage()
        .replace(directory + "/", "");
  }
}
