package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.BOOLEAN;
import static dev.warren.launcher.settings.ValueType.NONE;

import dev.warren.server.tls.Revocation;
import dev.warren.server.tls.TlsOptions;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/**
 * The settings for the AMQP ports and their sockets.
 *
 * @param tcp distinct addresses, perhaps none; the wildcard address stands for all interfaces
 * @param ssl the same for TLS
 * @param tls present if there are such addresses
 * @param revocation as {@code ssl_options} has it, which the HTTPS ports fall back on
 * @param proxyProtocol whether each connection begins with a PROXY header
 * @param sendBufferBytes empty leaves the size to the system, as for {@code receiveBufferBytes}
 */
public record Listeners(
    List<InetSocketAddress> tcp,
    List<InetSocketAddress> ssl,
    Optional<TlsOptions> tls,
    Revocation revocation,
    boolean proxyProtocol,
    int backlog,
    boolean noDelay,
    boolean keepAlive,
    Optional<Integer> sendBufferBytes,
    Optional<Integer> receiveBufferBytes) {

  static Listeners from(Conf conf) {
    ValueType<Integer> positive = ValueType.integer(1, Integer.MAX_VALUE);
    List<InetSocketAddress> ssl = addresses(conf, "listeners.ssl", List.of());
    Revocation revocation = RevocationKeys.from(conf, TlsKeys.FOR_AMQP, Revocation.NONE);
    return new Listeners(
        addresses(conf, "listeners.tcp", List.of(new InetSocketAddress(5672))),
        ssl,
        TlsKeys.options(
            conf,
            TlsKeys.FOR_AMQP,
            !ssl.isEmpty(),
            conf.get("ssl_handshake_timeout", ValueType.MILLISECONDS)
                .orElse(TlsKeys.HANDSHAKE_TIMEOUT),
            revocation),
        revocation,
        conf.get("proxy_protocol", BOOLEAN).orElse(false),
        conf.get("tcp_listen_options.backlog", positive).orElse(4096),
        conf.get("tcp_listen_options.nodelay", BOOLEAN).orElse(true),
        conf.get("tcp_listen_options.keepalive", BOOLEAN).orElse(false),
        conf.get("tcp_listen_options.sndbuf", positive),
        conf.get("tcp_listen_options.recbuf", positive));
  }

  private static List<InetSocketAddress> addresses(
      Conf conf, String key, List<InetSocketAddress> byDefault) {
    List<InetSocketAddress> listed =
        conf.each(key, Addresses.LISTENER).values().stream().distinct().toList();
    if (conf.get(key, NONE).isPresent()) {
      return List.of();
    }
    return listed.isEmpty() ? byDefault : listed;
  }
}
