package dev.warren.launcher.settings;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Parses the addresses to listen on. They must be literals, since no name is looked up. */
final class Addresses {
  static final ValueType<InetAddress> IP = new ValueType<>("an IP address", Addresses::ip);
  static final ValueType<InetSocketAddress> LISTENER =
      new ValueType<>(
          "a port, or an IP address and a port, such as 5672, 127.0.0.1:5672 or ::1:5672",
          Addresses::listener);

  private Addresses() {}

  private static Optional<InetAddress> ip(String text) {
    return Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(text));
  }

  private static Optional<InetSocketAddress> listener(String text) {
    int colon = text.lastIndexOf(':');
    Optional<Integer> port = ValueType.PORT.parser().apply(text.substring(colon + 1));
    if (colon < 0) {
      return port.map(InetSocketAddress::new);
    }
    return ip(text.substring(0, colon)).flatMap(ip -> port.map(number -> socket(ip, number)));
  }

  /** The JVM serves IPv4 and IPv6 from one wildcard socket, so 0.0.0.0 and :: are one address. */
  static InetSocketAddress socket(InetAddress ip, int port) {
    return ip.isAnyLocalAddress() ? new InetSocketAddress(port) : new InetSocketAddress(ip, port);
  }
}
