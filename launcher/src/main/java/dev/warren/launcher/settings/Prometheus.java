package dev.warren.launcher.settings;

import dev.warren.management.http.PortOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * The settings for the metrics ports. They need no login by default, and so are on loopback.
 *
 * @param perObject whether the path itself has a series for each queue, connection and so on
 */
public record Prometheus(
    Optional<InetSocketAddress> tcp,
    PortOptions tcpOptions,
    Optional<Management.Https> https,
    String path,
    boolean perObject,
    boolean needsLogin) {

  static Prometheus from(Conf conf, Listeners amqp) {
    InetAddress ip =
        conf.get("prometheus.tcp.ip", Addresses.IP).orElse(InetAddress.getLoopbackAddress());
    Optional<Integer> port = conf.get("prometheus.tcp.port", ValueType.PORT);
    Optional<Management.Https> https = https(conf, ip, amqp);
    // As in RabbitMQ, HTTPS replaces plain HTTP unless that is asked for too.
    boolean off =
        conf.get("prometheus.tcp.listener", ValueType.NONE).isPresent()
            || (https.isPresent() && port.isEmpty());
    ValueType<String> path =
        ValueType.TEXT.where("a path such as /metrics", text -> text.matches("/[\\w./~-]*"));
    return new Prometheus(
        off ? Optional.empty() : Optional.of(Addresses.socket(ip, port.orElse(15692))),
        PortKeys.options(conf, "prometheus.tcp", PortOptions.DEFAULT),
        https,
        conf.get("prometheus.path", path).orElse("/metrics").replaceFirst("/$", ""),
        conf.get("prometheus.return_per_object_metrics", ValueType.BOOLEAN).orElse(false),
        conf.get("prometheus.authentication.enabled", ValueType.BOOLEAN).orElse(false));
  }

  private static Optional<Management.Https> https(
      Conf conf, InetAddress defaultIp, Listeners amqp) {
    String prefix = "prometheus.ssl";
    InetAddress ip = conf.get(prefix + ".ip", Addresses.IP).orElse(defaultIp);
    Optional<Integer> port = conf.get(prefix + ".port", ValueType.PORT);
    PortOptions options = PortKeys.options(conf, prefix, PortOptions.DEFAULT);
    boolean wanted = port.isPresent() || conf.has(prefix + ".certfile");
    return TlsKeys.options(conf, prefix, wanted, TlsKeys.HANDSHAKE_TIMEOUT, amqp.revocation())
        .map(tls -> new Management.Https(Addresses.socket(ip, port.orElse(15691)), options, tls));
  }
}
