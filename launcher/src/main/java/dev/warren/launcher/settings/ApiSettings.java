package dev.warren.launcher.settings;

import java.nio.file.Path;
import java.util.Map;

/** The part of a node's settings that says how to reach its API. */
public record ApiSettings(Management management, FirstStart firstStart) {
  /** Reads only this part, since all of {@link Settings} would take a fifth of a command's time. */
  public static ApiSettings defaults(Map<String, String> environment) {
    Conf conf = Conf.empty(environment);
    return new ApiSettings(Management.from(conf, Listeners.from(conf)), FirstStart.from(conf));
  }

  /** Checks the whole file, so that a mistyped key cannot send a command to another node. */
  public static ApiSettings read(Path file, Map<String, String> environment) {
    Settings all = Settings.read(file, environment);
    return new ApiSettings(all.management(), all.firstStart());
  }
}
