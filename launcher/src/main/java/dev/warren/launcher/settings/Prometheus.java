package dev.warren.launcher.settings;

import dev.warren.management.http.PortOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * The settings for the metrics port. It has no login, so it is on loopback by default.
 *
 * @param perObject whether the path itself has a series for each queue, connection and so on
 */
public record Prometheus(
    Optional<InetSocketAddress> tcp, PortOptions tcpOptions, String path, boolean perObject) {
  static Prometheus from(Conf conf) {
    InetSocketAddress address =
        Addresses.socket(
            conf.get("prometheus.tcp.ip", Addresses.IP).orElse(InetAddress.getLoopbackAddress()),
            conf.get("prometheus.tcp.port", ValueType.PORT).orElse(15692));
    boolean off = conf.get("prometheus.tcp.listener", ValueType.NONE).isPresent();
    ValueType<String> path =
        ValueType.TEXT.where("a path such as /metrics", text -> text.matches("/[\\w./~-]*"));
    return new Prometheus(
        off ? Optional.empty() : Optional.of(address),
        PortKeys.options(conf, "prometheus.tcp", PortOptions.DEFAULT),
        conf.get("prometheus.path", path).orElse("/metrics").replaceFirst("/$", ""),
        conf.get("prometheus.return_per_object_metrics", ValueType.BOOLEAN).orElse(false));
  }
}
