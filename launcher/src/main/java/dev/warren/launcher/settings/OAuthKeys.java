package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.BOOLEAN;
import static dev.warren.launcher.settings.ValueType.NAME;
import static dev.warren.launcher.settings.ValueType.TEXT;
import static dev.warren.launcher.settings.ValueType.oneOf;

import dev.warren.auth.oauth2.ProviderOptions;
import dev.warren.auth.oauth2.ResourceServer;
import dev.warren.auth.oauth2.SigningKey;
import dev.warren.server.tls.DiallingTls;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads {@code auth_oauth2.*}. */
final class OAuthKeys {
  static final ValueType<URI> ADDRESS =
      TEXT.where("a URL with https://, or with http:// on this machine", ProviderOptions::isSafe)
          .map(URI::create);

  private static final String ROOT = "auth_oauth2";
  private static final String PROVIDERS = ROOT + ".oauth_providers";
  private static final String SERVERS = ROOT + ".resource_servers";
  private static final ValueType<List<String>> WORDS =
      TEXT.map(text -> List.of(text.strip().split("\\s+")));
  private static final ValueType<String> VERIFY = oneOf("verify_peer", "verify_none");
  private static final ValueType<String> ALGORITHM =
      ValueType.matching("(RS|PS|ES|HS)(256|384|512)");

  private final Conf conf;
  private final Map<String, ProviderOptions> providers = new HashMap<>();

  private OAuthKeys(Conf conf) {
    this.conf = conf;
    conf.wordsAfter(PROVIDERS)
        .forEach(name -> providers.put(name, provider(name, below(PROVIDERS, name))));
  }

  /** Returns none if OAuth 2 is not set up. */
  static List<ResourceServer> from(Conf conf) {
    return new OAuthKeys(conf).servers();
  }

  static String below(String prefix, String word) {
    return Key.of(prefix).child(word).toString();
  }

  private List<ResourceServer> servers() {
    ProviderOptions unnamed = provider("", ROOT);
    ProviderOptions usual = named(ROOT + ".default_oauth_provider").orElse(unnamed);
    Optional<String> id = conf.get(ROOT + ".resource_server_id", NAME);
    Optional<String> prefix = conf.get(ROOT + ".scope_prefix", TEXT);
    ResourceServer root =
        server(
            ROOT,
            id.orElse(""),
            prefix,
            new ResourceServer("", true, null, "", List.of(), Map.of(), List.of(), usual));
    List<ResourceServer> servers = new ArrayList<>(id.map(given -> root).stream().toList());
    for (String name : conf.wordsAfter(SERVERS)) {
      String keys = below(SERVERS, name);
      servers.add(
          server(
              keys,
              conf.get(keys + ".id", NAME).orElse(name),
              conf.get(keys + ".scope_prefix", TEXT).or(() -> prefix),
              root));
    }
    for (ResourceServer server : servers) {
      ProviderOptions provider = server.provider();
      if (provider.issuer() == null
          && provider.signingKeys().isEmpty()
          && !provider.endpoints().containsKey(ProviderOptions.JWKS_URI)) {
        throw new SettingsException(
            "the resource server '"
                + server.id()
                + "' needs auth_oauth2.issuer, jwks_uri or signing_keys, or a provider that has one");
      }
    }
    return List.copyOf(servers);
  }

  private ResourceServer server(
      String keys, String id, Optional<String> prefix, ResourceServer defaults) {
    conf.get(
        keys + ".require_exp",
        BOOLEAN.where("true: a token that never expires is refused", required -> required));
    conf.get(keys + ".scope_pattern_syntax", oneOf("wildcard"));
    Map<String, List<String>> aliases = aliases(keys + ".scope_aliases");
    List<String> nameClaims = TlsKeys.inOrder(conf.each(keys + ".preferred_username_claims", NAME));
    return new ResourceServer(
        id,
        conf.get(keys + ".verify_aud", BOOLEAN).orElse(defaults.verifiesAudience()),
        conf.get(keys + ".resource_server_type", NAME).orElse(defaults.type()),
        prefix.orElse(id + "."),
        conf.get(keys + ".additional_scopes_key", WORDS).orElse(defaults.scopeClaims()),
        aliases.isEmpty() ? defaults.scopeAliases() : aliases,
        nameClaims.isEmpty() ? defaults.nameClaims() : nameClaims,
        named(keys + ".oauth_provider_id").orElse(defaults.provider()));
  }

  private Map<String, List<String>> aliases(String keys) {
    Map<String, List<String>> aliases = new HashMap<>(conf.each(keys, WORDS));
    Map<String, String> names = conf.eachMatching(keys + ".*.alias", TEXT);
    Map<String, List<String>> scopes = conf.eachMatching(keys + ".*.scope", WORDS);
    if (!names.keySet().equals(scopes.keySet())) {
      throw new SettingsException(
          "each %1$s.N.alias needs its %1$s.N.scope, and each scope its alias".formatted(keys));
    }
    names.forEach((number, name) -> aliases.put(name, Objects.requireNonNull(scopes.get(number))));
    return Map.copyOf(aliases);
  }

  private Optional<ProviderOptions> named(String key) {
    return conf.get(key, TEXT.where("one of the names in " + PROVIDERS, providers::containsKey))
        .map(providers::get);
  }

  private ProviderOptions provider(String id, String keys) {
    Optional<URI> issuer = conf.get(keys + ".issuer", ADDRESS);
    String path =
        conf.get(keys + ".discovery_endpoint_path", ValueType.matching("[\\w./~-]+"))
            .orElse(".well-known/openid-configuration");
    Map<String, String> query = conf.each(keys + ".discovery_endpoint_params", TEXT);
    Map<String, URI> endpoints = new HashMap<>();
    conf.getRenamed(keys + ".jwks_uri", keys + ".jwks_url", ADDRESS)
        .ifPresent(address -> endpoints.put(ProviderOptions.JWKS_URI, address));
    for (String name :
        List.of("authorization_endpoint", "token_endpoint", "end_session_endpoint")) {
      conf.get(keys + "." + name, ADDRESS).ifPresent(address -> endpoints.put(name, address));
    }
    return new ProviderOptions(
        id,
        issuer.map(URI::toString).orElse(null),
        Set.copyOf(conf.each(keys + ".other_issuers", NAME).values()),
        issuer
            .map(address -> ProviderOptions.withQuery(discovery(address, path), query))
            .orElse(null),
        Map.copyOf(endpoints),
        signingKeys(keys + ".signing_keys"),
        conf.get(keys + ".default_key", NAME).orElse(null),
        Set.copyOf(conf.each(keys + ".algorithms", ALGORITHM).values()),
        tls(keys + ".https"));
  }

  static URI discovery(URI issuer, String path) {
    return URI.create(
        issuer.toString().replaceFirst("/+$", "") + "/" + path.replaceFirst("^/+", ""));
  }

  private Map<String, SigningKey> signingKeys(String keys) {
    Map<String, SigningKey> found = new HashMap<>();
    Map.of("", SigningKey.Form.PEM_FILE, ".pem", SigningKey.Form.PEM, ".json", SigningKey.Form.JSON)
        .forEach(
            (ending, form) ->
                conf.eachMatching(keys + ".*" + ending, TEXT)
                    .forEach(
                        (id, text) -> found.put(id, new SigningKey(below(keys, id), form, text))));
    return Map.copyOf(found);
  }

  private DiallingTls tls(String keys) {
    Optional<String> older = conf.get(keys + ".peer_verification", VERIFY);
    DiallingTls tls = TlsKeys.dialling(conf, keys);
    Map<String, String> options = new HashMap<>(tls.defaults());
    older.ifPresent(mode -> options.putIfAbsent("verify", mode));
    return new DiallingTls(keys, Map.copyOf(options), tls.protocols(), tls.ciphers());
  }
}
