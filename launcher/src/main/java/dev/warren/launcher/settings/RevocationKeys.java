package dev.warren.launcher.settings;

import dev.warren.server.tls.Revocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a TLS listener's {@code crl_check} and {@code crl_sources}. */
final class RevocationKeys {
  private static final int HTTP_TIMEOUT_MS = 5_000;
  private static final ValueType<Revocation.Mode> MODE =
      ValueType.oneOf("true", "false", "peer", "best_effort")
          .map(
              name ->
                  switch (name) {
                    case "true" -> Revocation.Mode.CHAIN;
                    case "peer" -> Revocation.Mode.PEER;
                    case "best_effort" -> Revocation.Mode.BEST_EFFORT;
                    default -> Revocation.Mode.OFF;
                  });

  private RevocationKeys() {}

  /** Takes the mode and the sources from {@code fallback}, each unless it is set here. */
  static Revocation from(Conf conf, String prefix, Revocation fallback) {
    Revocation.Mode mode = conf.get(prefix + ".crl_check", MODE).orElse(fallback.mode());
    String key = prefix + ".crl_sources";
    Map<String, String> sources = conf.each(key, ValueType.oneOf("dir", "http"));
    Map<String, Path> paths = conf.eachMatching(key + ".*.path", TlsKeys.FILE);
    Map<String, Integer> timeouts =
        conf.eachMatching(key + ".*.timeout", ValueType.integer(1, Integer.MAX_VALUE));
    requireKind(key, paths.keySet(), "path", "dir", sources);
    requireKind(key, timeouts.keySet(), "timeout", "http", sources);
    if (sources.isEmpty()) {
      return new Revocation(mode, fallback.directories(), fallback.httpTimeout());
    }
    Duration timeout = null;
    for (Map.Entry<String, String> source : sources.entrySet()) {
      String name = source.getKey();
      if (source.getValue().equals("http")) {
        timeout = Duration.ofMillis(timeouts.getOrDefault(name, HTTP_TIMEOUT_MS));
      } else if (!paths.containsKey(name)) {
        throw new SettingsException("%1$s.%2$s = dir needs %1$s.%2$s.path".formatted(key, name));
      }
    }
    return new Revocation(mode, List.copyOf(paths.values()), timeout);
  }

  private static void requireKind(
      String key, Set<String> names, String option, String kind, Map<String, String> sources) {
    for (String name : names) {
      if (!kind.equals(sources.get(name))) {
        throw new SettingsException(
            "%1$s.%2$s.%3$s needs %1$s.%2$s = %4$s".formatted(key, name, option, kind));
      }
    }
  }
}
