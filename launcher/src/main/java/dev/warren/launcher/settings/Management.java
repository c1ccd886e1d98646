package dev.warren.launcher.settings;

import dev.warren.management.http.HeaderOptions;
import dev.warren.management.http.PortOptions;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.StatsOptions;
import dev.warren.server.tls.TlsOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings for the ports of the HTTP API and the console.
 *
 * @param tcp the address for plain HTTP
 * @param https the port of {@code management.ssl}, and then that of the older keys
 * @param loginTimeout how long a login to the console lasts
 * @param pathPrefix empty, or with a slash at its start and none at its end
 */
public record Management(
    Optional<InetSocketAddress> tcp,
    PortOptions tcpOptions,
    List<Https> https,
    int maxBodyBytes,
    Duration loginTimeout,
    String pathPrefix,
    HeaderOptions headers,
    Set<Restriction> restrictions,
    StatsOptions stats) {

  public record Https(InetSocketAddress address, PortOptions options, TlsOptions tls) {}

  private static final String OLDER = "management.listener";
  private static final int HTTP_PORT = 15672;

  private static final Map<String, Restriction> RESTRICTIONS =
      Map.of(
          "management.restrictions.operator_policy_changes.disabled",
              Restriction.OPERATOR_POLICY_CHANGES,
          "management.restrictions.quorum_queue_replica_operations.disabled",
              Restriction.REPLICA_OPERATIONS,
          "management.require_auth_for_api_reference", Restriction.ANONYMOUS_API_REFERENCE,
          "management.definitions.require_json_extension",
              Restriction.UPLOADS_WITHOUT_JSON_EXTENSION);

  private static final ValueType<String> PREFIX =
      ValueType.TEXT
          .map(text -> ("/" + text + "/").replaceAll("/+", "/"))
          .where(
              "a path such as /broker",
              path -> path.matches("[\\w/.~@+-]+") && !path.matches(".*/\\.\\.?/.*"))
          .map(path -> path.substring(0, path.length() - 1));

  /** The address of one listener, as far as its keys give it. */
  private record Address(Optional<InetAddress> ip, Optional<Integer> port) {
    static Address from(Conf conf, String prefix) {
      return new Address(
          conf.get(prefix + ".ip", Addresses.IP), conf.get(prefix + ".port", ValueType.PORT));
    }

    Address or(Address other) {
      return new Address(ip.or(other::ip), port.or(other::port));
    }

    boolean isGiven() {
      return ip.isPresent() || port.isPresent();
    }

    InetSocketAddress socket(int defaultPort) {
      int number = port.orElse(defaultPort);
      return ip.map(given -> Addresses.socket(given, number))
          .orElseGet(() -> new InetSocketAddress(number));
    }
  }

  static Management from(Conf conf, Listeners amqp) {
    Address older = Address.from(conf, OLDER);
    PortOptions olderOptions = PortKeys.options(conf, OLDER + ".server", PortOptions.DEFAULT);
    Optional<Https> olderHttps =
        olderTls(conf, amqp).map(tls -> new Https(older.socket(HTTP_PORT), olderOptions, tls));
    List<Https> https = Stream.of(https(conf, amqp), olderHttps).flatMap(Optional::stream).toList();
    Address current = Address.from(conf, "management.tcp");
    Address plain = olderHttps.isPresent() ? current : current.or(older);
    // As in RabbitMQ, HTTPS replaces plain HTTP unless that is asked for too.
    boolean off =
        conf.get("management.tcp.listener", ValueType.NONE).isPresent()
            || (!https.isEmpty() && !plain.isGiven());
    return new Management(
        off ? Optional.empty() : Optional.of(plain.socket(HTTP_PORT)),
        PortKeys.options(conf, "management.tcp", olderOptions),
        https,
        conf.get("management.http.max_body_size", ValueType.integer(1024, 512 << 20))
            .orElse(20_000_000),
        Duration.ofMinutes(
            conf.get("management.login_session_timeout", ValueType.integer(1, 525_600))
                .orElse(480)),
        conf.get("management.path_prefix", PREFIX).orElse(""),
        HeaderKeys.options(conf),
        RESTRICTIONS.entrySet().stream()
            .filter(each -> conf.get(each.getKey(), ValueType.BOOLEAN).orElse(false))
            .map(Map.Entry::getValue)
            .collect(Collectors.toUnmodifiableSet()),
        new StatsOptions(
            conf.get("management.disable_stats", ValueType.BOOLEAN).orElse(false),
            conf.get("management.enable_queue_totals", ValueType.BOOLEAN).orElse(false)));
  }

  /** The lowest limit on connections among the ports that are open. */
  public int maxConnections() {
    return Stream.concat(tcp.stream().map(open -> tcpOptions), https.stream().map(Https::options))
        .mapToInt(PortOptions::maxConnections)
        .min()
        .orElse(0);
  }

  private static Optional<Https> https(Conf conf, Listeners amqp) {
    Address address = Address.from(conf, "management.ssl");
    PortOptions options = PortKeys.options(conf, "management.ssl", PortOptions.DEFAULT);
    boolean wanted = address.port().isPresent() || conf.has("management.ssl.certfile");
    return TlsKeys.options(
            conf, "management.ssl", wanted, TlsKeys.HANDSHAKE_TIMEOUT, amqp.revocation())
        .map(tls -> new Https(address.socket(15671), options, tls));
  }

  private static Optional<TlsOptions> olderTls(Conf conf, Listeners amqp) {
    boolean wanted = conf.get(OLDER + ".ssl", ValueType.BOOLEAN).orElse(false);
    if (wanted && amqp.tls().isPresent() && !conf.hasBelow(OLDER + ".ssl_opts")) {
      // As in RabbitMQ, it shares the certificate of the AMQP listeners, and asks browsers for
      // none.
      return amqp.tls().map(TlsOptions::withoutClientAuth);
    } else if (wanted && !conf.has(OLDER + ".ssl_opts.certfile")) {
      throw new SettingsException("%1$s.ssl = true needs %1$s.ssl_opts.certfile".formatted(OLDER));
    }
    return TlsKeys.options(
        conf, OLDER + ".ssl_opts", wanted, TlsKeys.HANDSHAKE_TIMEOUT, amqp.revocation());
  }
}
