package dev.warren.launcher.settings;

import dev.warren.auth.ldap.LdapOptions;
import dev.warren.auth.ldap.LdapOptions.Bind;
import dev.warren.auth.ldap.LdapOptions.Encryption;
import dev.warren.auth.ldap.Query;
import dev.warren.broker.login.Question.Subject;
import dev.warren.launcher.terms.Term;
import dev.warren.launcher.terms.TermException;
import dev.warren.launcher.terms.TermReader;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads {@code auth_ldap.*}. */
final class LdapKeys {
  private static final String PREFIX = "auth_ldap.";
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private LdapKeys() {}

  static LdapOptions from(Conf conf) {
    String dnPattern = conf.get(PREFIX + "user_dn_pattern", ValueType.TEXT).orElse("${username}");
    String attribute = unlessNone(conf, "dn_lookup_attribute").orElse(null);
    String base = unlessNone(conf, "dn_lookup_base").orElse(null);
    Bind searcher = bind(conf, "dn_lookup_bind");
    if (attribute != null && base == null) {
      throw new SettingsException(
          PREFIX + "dn_lookup_attribute needs " + PREFIX + "dn_lookup_base");
    }
    LdapQueries reader = new LdapQueries(unlessNone(conf, "group_lookup_base").orElse(base));
    Map<Subject, Query> queries = new EnumMap<>(Subject.class);
    for (Subject subject : Subject.values()) {
      String key = subject.name().toLowerCase(Locale.ROOT) + "_access";
      queries.put(subject, query(conf, key, reader::query).orElse(Query.TRUE));
    }
    return new LdapOptions(
        servers(conf),
        dnPattern,
        unlessNone(conf, "user_bind_pattern").orElse(dnPattern),
        attribute == null || base == null
            ? null
            : new LdapOptions.Lookup(base, attribute, searcher),
        bind(conf, "other_bind"),
        queries,
        query(conf, "tags", reader::tags).orElse(Map.of()),
        !conf.get(PREFIX + "log", ValueType.oneOf("true", "false", "network", "network_unsafe"))
            .orElse("false")
            .equals("false"));
  }

  private static LdapOptions.Servers servers(Conf conf) {
    ValueType<String> host =
        ValueType.TEXT.where(
            "a host's name or address, without a scheme or a port",
            text -> text.matches("[\\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*"));
    List<String> hosts = TlsKeys.inOrder(conf.each(PREFIX + "servers", host));
    boolean none = conf.get(PREFIX + "servers", ValueType.NONE).isPresent();
    boolean tls = conf.get(PREFIX + "use_ssl", ValueType.BOOLEAN).orElse(false);
    boolean startTls = conf.get(PREFIX + "use_starttls", ValueType.BOOLEAN).orElse(false);
    if (tls && startTls) {
      throw new SettingsException(
          PREFIX + "use_ssl and " + PREFIX + "use_starttls exclude each other");
    }
    return new LdapOptions.Servers(
        none ? List.of() : hosts,
        conf.get(PREFIX + "port", ValueType.integer(1, 65535)).orElse(tls ? 636 : 389),
        tls ? Encryption.TLS : startTls ? Encryption.START_TLS : Encryption.NONE,
        TlsKeys.dialling(conf, PREFIX + "ssl_options"),
        conf.get(PREFIX + "ssl_options.sni", ValueType.matching("[A-Za-z0-9-]+([.][A-Za-z0-9-]+)*"))
            .filter(name -> !name.matches("none|disable"))
            .orElse(null),
        conf.get(PREFIX + "timeout", ValueType.TIMEOUT).orElse(TIMEOUT),
        Duration.ofMillis(conf.get(PREFIX + "idle_timeout", ValueType.LIMIT).orElse(300_000)),
        conf.get(PREFIX + "connection_pool_size", ValueType.integer(1, 1024)).orElse(64));
  }

  private static Optional<String> unlessNone(Conf conf, String key) {
    return conf.get(PREFIX + key, ValueType.TEXT).filter(text -> !text.equals("none"));
  }

  /** Returns null for {@code as_user}. */
  private static @Nullable Bind bind(Conf conf, String name) {
    String key = PREFIX + name;
    Optional<String> dn = conf.get(key + ".user_dn", ValueType.TEXT);
    Optional<String> password = conf.get(key + ".password", ValueType.PASSWORD);
    Optional<String> mode = conf.get(key, ValueType.oneOf("as_user", "anon"));
    if (dn.isPresent() != password.isPresent()) {
      throw new SettingsException(key + ".user_dn and " + key + ".password need each other");
    } else if (mode.isPresent()) {
      return mode.get().equals("anon") ? Bind.ANONYMOUS : null;
    }
    return dn.map(user -> new Bind(user, password.orElseThrow())).orElse(null);
  }

  private static <T> Optional<T> query(Conf conf, String name, Function<Term, T> reader) {
    String key = PREFIX + "queries." + name;
    try {
      return conf.get(key, ValueType.TEXT)
          .map(String::strip)
          .map(text -> reader.apply(TermReader.read(text.endsWith(".") ? text : text + ".")));
    } catch (TermException e) {
      throw new SettingsException(key + " is wrong at " + e.getMessage());
    }
  }
}
