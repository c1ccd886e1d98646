package dev.warren.launcher;

import dev.warren.cli.api.NodeSettings;
import dev.warren.launcher.settings.ApiSettings;
import dev.warren.launcher.settings.Management;
import dev.warren.launcher.settings.Settings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the commands that use the API how to reach the node that some settings describe. */
public final class SettingsForCommands implements NodeSettings {
  static Settings settings(Optional<Path> file) {
    return file.map(path -> Settings.read(path, System.getenv()))
        .orElseGet(() -> Settings.defaults(System.getenv()));
  }

  @Override
  public LocalApi read(Optional<Path> file) {
    ApiSettings settings =
        file.map(path -> ApiSettings.read(path, System.getenv()))
            .orElseGet(() -> ApiSettings.defaults(System.getenv()));
    return new LocalApi(
        url(settings.management()),
        certificates(settings.management()),
        settings.firstStart().user(),
        settings.firstStart().password().reveal());
  }

  /** Plain HTTP if the node has it, since a certificate seldom names the loopback address. */
  private static @Nullable String url(Management management) {
    return management
        .tcp()
        .map(address -> url("http", address))
        .or(
            () ->
                management.https().stream().findFirst().map(https -> url("https", https.address())))
        .map(url -> url + management.pathPrefix())
        .orElse(null);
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

  private static List<Path> certificates(Management management) {
    return management.https().stream()
        .flatMap(
            https ->
                Stream.concat(
                    Stream.of(https.tls().certFile()), Stream.ofNullable(https.tls().caFile())))
        .toList();
  }
}
