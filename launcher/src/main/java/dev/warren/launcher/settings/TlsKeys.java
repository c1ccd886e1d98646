package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.BOOLEAN;
import static dev.warren.launcher.settings.ValueType.TEXT;
import static dev.warren.launcher.settings.ValueType.integer;
import static dev.warren.launcher.settings.ValueType.oneOf;

import dev.warren.server.tls.CertificateName;
import dev.warren.server.tls.CertificateName.Alternative;
import dev.warren.server.tls.DiallingTls;
import dev.warren.server.tls.Revocation;
import dev.warren.server.tls.TlsOptions;
import io.netty.handler.ssl.ClientAuth;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads {@code ssl_options.*}, the same keys under other prefixes, and {@code ssl_cert_login_*}.
 */
final class TlsKeys {
  static final String FOR_AMQP = "ssl_options";
  static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(5);

  static final ValueType<Path> FILE =
      TEXT.where("the name of a file", name -> !name.isEmpty() && name.indexOf(0) < 0)
          .map(Path::of);
  private static final ValueType<String> VERSION =
      oneOf("tlsv1.3", "tlsv1.2", "tlsv1.1", "tlsv1", "sslv3");

  private TlsKeys() {}

  /**
   * Reads the keys. If no listener {@code needs} them, it returns empty without checking that they
   * fit together.
   *
   * @param shared what {@code ssl_options} says of revocation, which holds for every listener that
   *     does not say otherwise
   */
  static Optional<TlsOptions> options(
      Conf conf, String prefix, boolean needs, Duration timeout, Revocation shared) {
    Optional<Path> certFile = conf.get(prefix + ".certfile", FILE);
    Optional<Path> keyFile = conf.get(prefix + ".keyfile", FILE);
    Optional<Path> caFile = conf.get(prefix + ".cacertfile", FILE);
    String password = conf.get(prefix + ".password", TEXT).orElse("");
    boolean verify =
        conf.get(prefix + ".verify", oneOf("verify_peer", "verify_none"))
            .equals(Optional.of("verify_peer"));
    boolean required = conf.get(prefix + ".fail_if_no_peer_cert", BOOLEAN).orElse(verify);
    int depth = conf.get(prefix + ".depth", integer(0, 255)).orElse(10);
    List<String> protocols = protocols(conf.each(prefix + ".versions", VERSION).values());
    List<String> ciphers = inOrder(conf.each(prefix + ".ciphers", TEXT));
    boolean asksForRevocation = conf.has(prefix + ".crl_check");
    Revocation revocation = RevocationKeys.from(conf, prefix, shared);
    boolean checksRevocation = revocation.mode() != Revocation.Mode.OFF;
    if (!needs) {
      return Optional.empty();
    }
    require(
        certFile.isPresent(),
        (prefix.equals(FOR_AMQP) ? "listeners.ssl" : prefix + ".port")
            + " needs "
            + prefix
            + ".certfile");
    require(
        caFile.isPresent() || !verify,
        "%1$s.verify = verify_peer needs %1$s.cacertfile".formatted(prefix));
    require(
        verify || !required,
        "%1$s.fail_if_no_peer_cert = true needs %1$s.verify = verify_peer".formatted(prefix));
    require(
        !protocols.isEmpty(), "%1$s.versions must include tlsv1.2 or tlsv1.3".formatted(prefix));
    require(
        verify || !asksForRevocation || !checksRevocation,
        "%1$s.crl_check needs %1$s.verify = verify_peer".formatted(prefix));
    require(
        !verify
            || !checksRevocation
            || !revocation.directories().isEmpty()
            || revocation.httpTimeout() != null,
        "crl_check needs revocation lists: set %s.crl_sources.1 to dir or http".formatted(prefix));
    return Optional.of(
        new TlsOptions(
            prefix,
            certFile.orElseThrow(),
            keyFile.or(() -> certFile).orElseThrow(),
            password,
            caFile.orElse(null),
            required ? ClientAuth.REQUIRE : verify ? ClientAuth.OPTIONAL : ClientAuth.NONE,
            depth,
            verify && checksRevocation ? revocation : Revocation.NONE,
            protocols,
            ciphers,
            timeout));
  }

  /** Reads the keys for connections that this node opens. */
  static DiallingTls dialling(Conf conf, String settings) {
    String prefix = settings + ".";
    Map<String, String> options = new HashMap<>();
    for (String file : List.of("cacertfile", "certfile", "keyfile")) {
      conf.get(prefix + file, FILE).ifPresent(path -> options.put(file, path.toString()));
    }
    conf.get(prefix + "password", ValueType.PASSWORD)
        .ifPresent(text -> options.put("password", text));
    conf.get(prefix + "verify", oneOf("verify_peer", "verify_none"))
        .ifPresent(mode -> options.put("verify", mode));
    if (settings.equals(DiallingTls.FOR_LINKS)) {
      conf.get(prefix + "sni", ValueType.NAME)
          .ifPresent(
              name ->
                  options.put("server_name_indication", name.equals("none") ? "disable" : name));
    }
    List<String> protocols = protocols(conf.each(prefix + "versions", VERSION).values());
    require(!protocols.isEmpty(), prefix + "versions must include tlsv1.2 or tlsv1.3");
    return new DiallingTls(
        settings, Map.copyOf(options), protocols, inOrder(conf.each(prefix + "ciphers", TEXT)));
  }

  /** Older versions may be listed, and are never offered. */
  private static List<String> protocols(Collection<String> listed) {
    return Stream.of("TLSv1.3", "TLSv1.2")
        .filter(name -> listed.isEmpty() || listed.contains(name.toLowerCase(Locale.ROOT)))
        .toList();
  }

  /** Orders the values by their numeric keys, so that 2 comes before 10. */
  static List<String> inOrder(Map<String, String> byNumber) {
    return byNumber.keySet().stream()
        .sorted(Comparator.comparingInt(String::length))
        .map(byNumber::get)
        .toList();
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new SettingsException(otherwise);
    }
  }

  static CertificateName certificateName(Conf conf) {
    ValueType<String> sources =
        oneOf("distinguished_name", "common_name", "subject_alternative_name", "subject_alt_name");
    Alternative.Type type =
        conf.get("ssl_cert_login_san_type", oneOf("dns", "ip", "email", "uri", "other_name"))
            .map(name -> Alternative.Type.valueOf(name.toUpperCase(Locale.ROOT)))
            .orElse(Alternative.Type.DNS);
    int index = conf.get("ssl_cert_login_san_index", integer(0, 65535)).orElse(0);
    return switch (conf.get("ssl_cert_login_from", sources).orElse("distinguished_name")) {
      case "distinguished_name" -> new CertificateName.Distinguished();
      case "common_name" -> new CertificateName.Common();
      default -> new Alternative(type, index);
    };
  }
}
