package dev.warren.launcher.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The definitions files that a node imports at every start.
 *
 * @param paths files and directories; empty for no import
 */
public record BootImport(List<Path> paths) {
  private static final ValueType<Path> PATH =
      ValueType.TEXT
          .where("a file or directory", text -> !text.isEmpty() && text.indexOf('\0') < 0)
          .map(Path::of);

  private static final ValueType<String> BACKEND =
      ValueType.oneOf(
          "local_filesystem",
          "local",
          "rabbit_definitions_import_local_filesystem",
          "rabbitmq_definitions_import_local_filesystem");

  static BootImport from(Conf conf) {
    List<Path> paths =
        Stream.of("definitions.local.path", "load_definitions", "management.load_definitions")
            .map(key -> conf.get(key, PATH))
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    if (conf.get("definitions.import_backend", BACKEND).isPresent() && paths.isEmpty()) {
      throw new SettingsException(
          "definitions.import_backend is set, and needs definitions.local.path");
    }
    // Either value is accepted, and what is unchanged is skipped all the same.
    conf.get("definitions.skip_if_unchanged", ValueType.BOOLEAN);
    return new BootImport(paths);
  }
}
