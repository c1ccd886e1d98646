package dev.warren.launcher.cli;

import dev.warren.launcher.settings.Settings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** How to reach the API of a node from its own machine, going by its settings. */
final class LocalApi {
  private LocalApi() {}

  static String url(Settings settings) {
    return settings
        .management()
        .tcp()
        .map(address -> url("http", address))
        .orElseThrow(
            () ->
                new Failure(
                    Failure.Kind.USAGE, "these settings have no management port: use --url"));
  }

  static List<Path> certificates(Settings settings) {
    return List.of();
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
