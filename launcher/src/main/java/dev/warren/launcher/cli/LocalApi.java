package dev.warren.launcher.cli;

import dev.warren.launcher.settings.Management;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** How to reach the API of a node from its own machine, going by its settings. */
final class LocalApi {
  private LocalApi() {}

  /** Plain HTTP if the node has it, since a certificate seldom names the loopback address. */
  static String url(Management management) {
    return management
        .tcp()
        .map(address -> url("http", address))
        .or(() -> management.https().map(https -> url("https", https.address())))
        .orElseThrow(
            () ->
                new Failure(
                    Failure.Kind.USAGE, "these settings have no management port: use --url"));
  }

  /** The node's own certificate and its authorities, or none if it has no HTTPS. */
  static List<Path> certificates(Management management) {
    return management.https().stream()
        .flatMap(
            https ->
                Stream.concat(
                    Stream.of(https.tls().certFile()), Stream.ofNullable(https.tls().caFile())))
        .toList();
  }

  private static String url(String scheme, InetSocketAddress address) {
    boolean everywhere = !address.isUnresolved() && address.getAddress().isAnyLocalAddress();
    String host = everywhere ? "127.0.0.1" : address.getHostString();
    return scheme
        + "://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + address.getPort();
  }
}
