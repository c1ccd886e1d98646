package dev.warren.launcher.settings;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * Where the HTTP API and the console are served.
 *
 * @param tcp the address for plain HTTP
 * @param loginTimeout how long a login to the console lasts
 */
public record Management(Optional<InetSocketAddress> tcp, int maxBodyBytes, Duration loginTimeout) {
  static Management from(Conf conf) {
    Optional<Integer> port = current(conf, "port", ValueType.PORT);
    Optional<InetAddress> ip = current(conf, "ip", Addresses.IP);
    boolean off = conf.get("management.tcp.listener", ValueType.NONE).isPresent();
    return new Management(
        off ? Optional.empty() : Optional.of(address(ip, port.orElse(15672))),
        conf.get("management.http.max_body_size", ValueType.integer(1024, 512 << 20))
            .orElse(20_000_000),
        Duration.ofMinutes(
            conf.get("management.login_session_timeout", ValueType.integer(1, 525_600))
                .orElse(480)));
  }

  /** A key of the plain listener, by its present name or else its older one. */
  private static <T> Optional<T> current(Conf conf, String key, ValueType<T> type) {
    Optional<T> older = conf.get("management.listener." + key, type);
    return conf.get("management.tcp." + key, type).or(() -> older);
  }

  private static InetSocketAddress address(Optional<InetAddress> ip, int port) {
    return ip.map(given -> Addresses.socket(given, port))
        .orElseGet(() -> new InetSocketAddress(port));
  }
}
