package dev.warren.launcher.settings;

import dev.warren.server.tls.TlsOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * The settings for the ports of the HTTP API and the console.
 *
 * @param tcp the address for plain HTTP
 * @param loginTimeout how long a login to the console lasts
 */
public record Management(
    Optional<InetSocketAddress> tcp,
    Optional<Https> https,
    int maxBodyBytes,
    Duration loginTimeout) {
  public record Https(InetSocketAddress address, TlsOptions tls) {}

  static Management from(Conf conf) {
    Optional<Integer> port = current(conf, "port", ValueType.PORT);
    Optional<InetAddress> ip = current(conf, "ip", Addresses.IP);
    Optional<Https> https = https(conf);
    // As in RabbitMQ, HTTPS replaces plain HTTP unless that is asked for too.
    boolean off =
        conf.get("management.tcp.listener", ValueType.NONE).isPresent()
            || (https.isPresent() && port.isEmpty() && ip.isEmpty());
    return new Management(
        off ? Optional.empty() : Optional.of(address(ip, port.orElse(15672))),
        https,
        conf.get("management.http.max_body_size", ValueType.integer(1024, 512 << 20))
            .orElse(20_000_000),
        Duration.ofMinutes(
            conf.get("management.login_session_timeout", ValueType.integer(1, 525_600))
                .orElse(480)));
  }

  private static Optional<Https> https(Conf conf) {
    Optional<Integer> port = conf.get("management.ssl.port", ValueType.PORT);
    InetSocketAddress address =
        address(conf.get("management.ssl.ip", Addresses.IP), port.orElse(15671));
    boolean wanted = port.isPresent() || conf.has("management.ssl.certfile");
    return TlsKeys.options(conf, "management.ssl", wanted, TlsKeys.HANDSHAKE_TIMEOUT)
        .map(tls -> new Https(address, tls));
  }

  /** Reads a key of the plain HTTP listener, by its present name or else its older one. */
  private static <T> Optional<T> current(Conf conf, String key, ValueType<T> type) {
    Optional<T> older = conf.get("management.listener." + key, type);
    return conf.get("management.tcp." + key, type).or(() -> older);
  }

  private static InetSocketAddress address(Optional<InetAddress> ip, int port) {
    return ip.map(given -> Addresses.socket(given, port))
        .orElseGet(() -> new InetSocketAddress(port));
  }
}
