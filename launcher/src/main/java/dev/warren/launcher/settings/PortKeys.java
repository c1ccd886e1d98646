package dev.warren.launcher.settings;

import dev.warren.management.http.PortOptions;
import java.time.Duration;

/** Reads the keys that every HTTP port has, such as {@code management.tcp.max_connections}. */
final class PortKeys {
  private PortKeys() {}

  static PortOptions options(Conf conf, String prefix, PortOptions fallback) {
    return new PortOptions(
        conf.get(prefix + ".max_connections", ValueType.LIMIT).orElse(fallback.maxConnections()),
        conf.get(prefix + ".idle_timeout", ValueType.integer(0, Integer.MAX_VALUE))
            .map(Duration::ofMillis)
            .orElse(fallback.idleLimit()),
        conf.get(prefix + ".compress", ValueType.BOOLEAN).orElse(fallback.compress()),
        conf.get(prefix + ".proxy_protocol", ValueType.BOOLEAN).orElse(fallback.proxyProtocol()));
  }
}
