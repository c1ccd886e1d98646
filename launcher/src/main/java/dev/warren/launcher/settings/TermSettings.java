package dev.warren.launcher.settings;

import dev.warren.launcher.terms.Term;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Turns the sections of an Erlang-term file into entries with the keys of a settings file, so that
 * one set of rules reads, ignores or refuses both. Nested properties become dotted keys, and the
 * items of other lists are numbered.
 */
final class TermSettings {
  /** Where each application's keys are in a settings file. Those of any other are ignored. */
  private static final Map<String, String> PREFIXES =
      Map.of(
          "rabbit",
          "",
          "amqp_client",
          "amqp_client.",
          "rabbitmq_management",
          "management.",
          "rabbitmq_prometheus",
          "prometheus.",
          "rabbitmq_web_dispatch",
          "http_dispatch.",
          "rabbitmq_auth_backend_ldap",
          "auth_ldap.",
          "rabbitmq_auth_backend_http",
          "auth_http.",
          "rabbitmq_auth_backend_oauth2",
          "auth_oauth2.",
          "rabbitmq_auth_backend_cache",
          "auth_cache.",
          "rabbitmq_trust_store",
          "trust_store.");

  private static final Map<String, String> RENAMED =
      Map.ofEntries(
          Map.entry("tcp_listeners", "listeners.tcp"),
          Map.entry("ssl_listeners", "listeners.ssl"),
          Map.entry("cluster_nodes", "cluster_formation.classic_config.nodes"),
          Map.entry("channel_max", "max_channels_per_connection"),
          Map.entry("connection_max", "max_connections"),
          Map.entry("classic_queues_enabled", "queue_types.classic.enabled"),
          Map.entry("quorum_queues_enabled", "queue_types.quorum.enabled"),
          Map.entry("stream_queues_enabled", "queue_types.stream.enabled"),
          Map.entry("local_random_exchange_enabled", "exchange_types.local_random.enabled"),
          Map.entry("permit_deprecated_features", "deprecated_features.permit"),
          Map.entry(
              "quorum_relaxed_checks_on_redeclaration",
              "quorum_queue.property_equivalence.relaxed_checks_on_redeclaration"),
          Map.entry("auth_ldap.pool_size", "auth_ldap.connection_pool_size"),
          Map.entry("auth_ldap.ssl_options.server_name_indication", "auth_ldap.ssl_options.sni"),
          Map.entry("auth_http.ssl_options.server_name_indication", "auth_http.ssl_options.sni"),
          Map.entry("product_name", "product.name"),
          Map.entry("product_version", "product.version"),
          Map.entry(
              "amqp_client.ssl_options.server_name_indication", "amqp_client.ssl_options.sni"),
          Map.entry("definitions.local_path", "definitions.local.path"),
          Map.entry("definitions.url", "definitions.https.url"),
          Map.entry("definitions.ssl_options", "definitions.tls"),
          Map.entry("quorum_cluster_size", "quorum_queue.initial_cluster_size"),
          Map.entry("management.disable_management_stats", "management.disable_stats"),
          Map.entry("management.tcp_config", "management.tcp"),
          Map.entry("management.ssl_config", "management.ssl"),
          Map.entry("management.ssl.ssl_opts", "management.ssl"),
          Map.entry("management.ssl.cowboy_opts", "management.ssl"),
          Map.entry("management.tcp.cowboy_opts", "management.tcp"),
          Map.entry("management.listener.cowboy_opts", "management.listener.server"),
          Map.entry("management.cors_allow_origins", "management.cors.allow_origins"),
          Map.entry("management.cors_max_age", "management.cors.max_age"),
          Map.entry("management.content_security_policy", "management.csp.policy"),
          Map.entry("management.strict_transport_security", "management.hsts.policy"),
          Map.entry("management.hide_http_allow_header", "management.http.hide_allow_header"),
          Map.entry(
              "management.require_definition_json_extension",
              "management.definitions.require_json_extension"),
          Map.entry("prometheus.tcp.cowboy_opts", "prometheus.tcp"),
          Map.entry("management.max_http_body_size", "management.http.max_body_size"),
          Map.entry("management.enable_uaa", "management.oauth_enabled"),
          Map.entry("prometheus.ssl.ssl_opts", "prometheus.ssl"),
          Map.entry("prometheus.ssl.cowboy_opts", "prometheus.ssl"),
          Map.entry("prometheus.tcp_config", "prometheus.tcp"),
          Map.entry("prometheus.ssl_config", "prometheus.ssl"));

  /** Lists that a settings file has on one line, with commas. */
  private static final KeySet ON_ONE_LINE =
      KeySet.of("default_users.*.tags default_policies.operator.*.ha_params");

  private final Path file;
  private final Map<Key, Entry> entries;

  /** Adds to {@code entries}, replacing those with the same key. */
  TermSettings(Path file, Map<Key, Entry> entries) {
    this.file = file;
    this.entries = entries;
  }

  void add(String application, Map<String, Term> section) {
    String prefix = PREFIXES.get(application);
    (application.equals("rabbitmq_auth_backend_oauth2") ? OAuthTerms.asKeys(section) : section)
        .forEach(
            (name, value) -> {
              if (application.equals("rabbitmq_event_exchange")) {
                flatten(Key.of("event_exchange." + name), value);
              } else if (application.equals("rabbitmq_shovel") && name.equals("topology")) {
                flatten(Key.of("shovel.topology"), value);
              } else if (prefix == null) {
                put(new Key(List.of(application, name)), "", value);
              } else {
                translate(Key.of(prefix + name), value);
              }
            });
  }

  private void translate(Key written, Term value) {
    String name = RENAMED.getOrDefault(written.toString(), written.toString());
    Key key = Key.of(name);
    switch (name) {
      case "listeners.tcp", "listeners.ssl" -> listeners(key, value);
      case "loopback_users", "default_user_tags" -> names(key, value);
      case "default_permissions" -> permissions(key, value);
      case "auth_backends", "http_dispatch.auth_backends" -> {
        clear(key);
        List<Term> steps = value.list(name);
        for (int i = 0; i < steps.size(); i++) {
          backend(key.child(String.valueOf(i + 1)), steps.get(i));
        }
      }
      case "auth_ldap.dn_lookup_bind", "auth_ldap.other_bind" -> ldapBind(key, value);
      case "auth_ldap.vhost_access_query",
          "auth_ldap.resource_access_query",
          "auth_ldap.topic_access_query",
          "auth_ldap.tag_queries" -> {
        String query =
            name.replace("tag_queries", "tags").replace("_query", "").replace(".", ".queries.");
        put(Key.of(query), LdapQueries.asText(query, value), value);
      }
      case "auth_cache.cached_backend" -> backend(key, value);
      case "cluster_formation.classic_config.nodes" ->
          numbered(key, value.tuple(2).map(pair -> pair.get(0)).orElse(value).list(name));
      case "vm_memory_high_watermark" -> threshold(key, value, "relative");
      case "disk_free_limit" -> threshold(key, value, "absolute");
      case "consumer_timeout" ->
          put(key, written(value).replaceFirst("^(undefined|none|false)$", "infinity"), value);
      case "amqp_client.ssl_options.cacerts", "definitions.tls.cacerts" -> {
        // This asks for the system's authorities, which are the default.
        if (!(value instanceof Term.Fun call && call.name().equals("public_key:cacerts_get"))) {
          flatten(key, value);
        }
      }
      case "load_definitions", "management.load_definitions" -> {
        if (!value.isAtom("none")) {
          flatten(key, value);
        }
      }
      case "ssl_options.crl_cache",
          "management.ssl.crl_cache",
          "management.listener.ssl_opts.crl_cache",
          "prometheus.ssl.crl_cache" ->
          crlSources(Key.of(name.replace("crl_cache", "crl_sources")), value);
      case "prometheus.tcp" -> {
        if (value.list(name).isEmpty()) {
          put(key.child("listener"), "none", value);
        } else {
          flatten(key, value);
        }
      }
      default -> flatten(key, value);
    }
  }

  private void flatten(Key key, Term value) {
    if (value instanceof Term.Sequence list) {
      if (ON_ONE_LINE.contains(key)) {
        put(
            key,
            list.items().stream().map(TermSettings::written).collect(Collectors.joining(",")),
            value);
      } else if (key.lastWord().equals("ciphers")) {
        numbered(key, list.items().stream().map(TermSettings::cipher).toList());
      } else if (list.items().stream().anyMatch(item -> item.tuple(2).isPresent())) {
        list.items().forEach(item -> property(key, item));
      } else {
        numbered(key, list.items());
      }
    } else if (!value.isAtom("undefined")) {
      put(key, key.lastWord().equals("ip") ? address(value) : written(value), value);
    }
  }

  /** Accepts a property of any shape, since the options that Warren ignores have all kinds. */
  private void property(Key parent, Term item) {
    List<Term> parts = item instanceof Term.Tuple tuple ? tuple.items() : List.of(item);
    Key key = parent.child(parts.isEmpty() ? "" : written(parts.get(0)));
    if (parts.size() == 2) {
      translate(key, parts.get(1));
    } else {
      put(key, item instanceof Term.Atom ? "true" : written(item), item);
    }
  }

  private void numbered(Key key, List<Term> items) {
    clear(key);
    for (int i = 0; i < items.size(); i++) {
      put(key.child(String.valueOf(i + 1)), written(items.get(i)), items.get(i));
    }
  }

  private void listeners(Key key, Term value) {
    List<Term> addresses = new ArrayList<>();
    for (Term item : value.list("a list of listeners")) {
      addresses.add(
          item.tuple(2)
              .or(() -> item.tuple(3))
              .<Term>map(
                  parts ->
                      new Term.Text(item.at(), address(parts.get(0)) + ":" + written(parts.get(1))))
              .orElse(item));
    }
    numbered(key, addresses);
    if (addresses.isEmpty()) {
      put(key, "none", value);
    }
  }

  private void names(Key key, Term value) {
    clear(key);
    List<Term> names = value.list(key.toString());
    names.forEach(name -> put(key.child(name.text("a name")), "true", name));
    if (names.isEmpty() && key.lastWord().equals("loopback_users")) {
      put(key, "none", value);
    } else if (names.isEmpty()) {
      put(key.child("administrator"), "false", value);
    }
  }

  /**
   * Reads {@code {Module, {internal, [{dir, Path}, {http, Timeout}]}}}, for Erlang's own modules.
   */
  private void crlSources(Key key, Term value) {
    List<Term> sources =
        value
            .tuple(2)
            .filter(
                cache ->
                    cache.get(0).isAtom("ssl_crl_cache") || cache.get(0).isAtom("ssl_crl_hash_dir"))
            .flatMap(cache -> cache.get(1).tuple(2))
            .orElseThrow(
                () ->
                    value
                        .at()
                        .error(
                            "crl_cache must be {ssl_crl_cache, {internal, [...]}}, or the same with ssl_crl_hash_dir"))
            .get(1)
            .list("crl_cache");
    entries.keySet().removeIf(key.child("**")::matches);
    for (int i = 0; i < sources.size(); i++) {
      Term source = sources.get(i);
      List<Term> pair =
          source
              .tuple(2)
              .orElseThrow(
                  () -> source.at().error("a source must be {dir, Path} or {http, Timeout}"));
      Key numbered = key.child(String.valueOf(i + 1));
      put(numbered, written(pair.get(0)), source);
      put(
          numbered.child(pair.get(0).isAtom("dir") ? "path" : "timeout"),
          written(pair.get(1)),
          source);
    }
  }

  private void permissions(Key key, Term value) {
    List<String> actions = List.of("configure", "write", "read");
    List<Term> patterns = value.list(key.toString());
    if (patterns.size() != actions.size()) {
      throw value.at().error(key + " must be three patterns: configure, write and read");
    }
    for (int i = 0; i < actions.size(); i++) {
      put(key.child(actions.get(i)), patterns.get(i).text("a pattern"), patterns.get(i));
    }
  }

  private void threshold(Key key, Term value, String whenBare) {
    Optional<List<Term>> tagged = value.tuple(2);
    String kind = tagged.map(pair -> written(pair.get(0)).replace("mem_", "")).orElse(whenBare);
    if (!kind.equals("relative") && !kind.equals("absolute")) {
      throw value.at().error(key + " must be a number, {absolute, Size} or {mem_relative, Share}");
    }
    clear(key);
    // In these files "2G" is a power of 1024, and "2GB" one of 1000.
    String amount = written(tagged.map(pair -> pair.get(1)).orElse(value));
    put(key.child(kind), amount.replaceFirst("(?<=[0-9][kKmMgG])$", "iB"), value);
  }

  private void ldapBind(Key key, Term value) {
    clear(key);
    value
        .tuple(2)
        .ifPresentOrElse(
            login -> {
              put(key.child("user_dn"), written(login.get(0)), login.get(0));
              put(key.child("password"), written(login.get(1)), login.get(1));
            },
            () -> put(key, written(value), value));
  }

  /** A backend may be a pair of modules, of which the second gives the rights. */
  private void backend(Key key, Term value) {
    clear(key);
    List<Term> pair = value.tuple(2).orElse(null);
    if (pair == null) {
      put(key, written(value), value);
      return;
    }
    Term authz =
        pair.get(1) instanceof Term.Sequence list && list.items().size() == 1
            ? list.items().get(0)
            : pair.get(1);
    put(key.child("authn"), written(pair.get(0)), pair.get(0));
    put(key.child("authz"), written(authz), authz);
  }

  private static String address(Term term) {
    return term.tuple(4)
        .map(parts -> parts.stream().map(TermSettings::written).collect(Collectors.joining(".")))
        .or(
            () ->
                term.tuple(8)
                    .map(
                        parts ->
                            parts.stream()
                                .map(part -> Long.toHexString(part.whole("an address", 0, 0xffff)))
                                .collect(Collectors.joining(":"))))
        .orElseGet(
            () ->
                written(term)
                    .replaceFirst("^localhost$", "127.0.0.1")
                    .replaceFirst("^auto$", "0.0.0.0"));
  }

  /** Gives a suite such as {@code {ecdhe_rsa, aes_256_gcm, aead, sha384}} its standard name. */
  private static Term cipher(Term suite) {
    if (!(suite instanceof Term.Tuple tuple) || tuple.items().size() < 3) {
      return suite;
    }
    List<String> parts = tuple.items().stream().map(TermSettings::written).toList();
    String hash = parts.get(parts.get(2).matches("aead|null") ? parts.size() - 1 : 2);
    String exchange = parts.get(0).equals("any") ? "" : parts.get(0) + "_with_";
    return new Term.Text(
        suite.at(), ("tls_" + exchange + parts.get(1) + "_" + hash).toUpperCase(Locale.ROOT));
  }

  private static String written(Term term) {
    if (term.tuple(2).filter(pair -> pair.get(0).isAtom("encrypted")).isPresent()) {
      throw term.at().error("an encrypted value needs a passphrase in " + Decrypter.KEY);
    }
    return term instanceof Term.Text ? term.text("a value") : term.scalar().orElse(Entry.COMPOUND);
  }

  /** A list replaces the whole of what an earlier file gave. */
  private void clear(Key key) {
    entries.remove(key);
    entries.keySet().removeIf(key.child("**")::matches);
  }

  private void put(Key key, String text, Term source) {
    entries.put(
        key, new Entry(key, text, new Place(file, source.at().line(), source.at().column())));
  }
}
