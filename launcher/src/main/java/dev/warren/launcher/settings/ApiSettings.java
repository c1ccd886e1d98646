package dev.warren.launcher.settings;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The part of a node's settings that says how to reach its API. A command reads no more, since all
 * of {@link Settings} would take a fifth of its time.
 */
public record ApiSettings(Management management, FirstStart firstStart) {
  /** Without a file, the defaults and the environment apply. */
  public static ApiSettings read(Optional<Path> file, Map<String, String> environment) {
    Conf conf =
        file.map(path -> Conf.read(path, environment)).orElseGet(() -> Conf.empty(environment));
    return new ApiSettings(Management.from(conf, Listeners.from(conf)), FirstStart.from(conf));
  }
}
