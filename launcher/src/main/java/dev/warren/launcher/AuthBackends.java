package dev.warren.launcher;

import dev.warren.auth.cache.CacheBackend;
import dev.warren.auth.http.HttpBackend;
import dev.warren.auth.ldap.LdapBackend;
import dev.warren.auth.oauth2.OAuthBackend;
import dev.warren.broker.Broker;
import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.Authenticator;
import dev.warren.broker.login.SplitBackend;
import dev.warren.launcher.settings.AuthKeys;
import dev.warren.launcher.settings.AuthKeys.Backend;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the login backends that the settings name, each once, and chains them. */
final class AuthBackends {
  private final Broker broker;
  private final AuthKeys keys;
  private final Map<String, AuthBackend> made = new LinkedHashMap<>();

  private AuthBackends(Broker broker, AuthKeys keys) {
    this.broker = broker;
    this.keys = keys;
  }

  /** It reads their files, and contacts no service, so a node starts while one is down. */
  static void install(Broker broker, AuthKeys keys) throws IOException {
    AuthBackends backends = new AuthBackends(broker, keys);
    List<AuthBackend> forClients = backends.chain(keys.forClients());
    List<AuthBackend> forHttp = backends.chain(keys.forHttp());
    broker.authenticator().use(new Authenticator.Chains(backends.made, forClients, forHttp));
  }

  private List<AuthBackend> chain(List<AuthKeys.Step> steps) throws IOException {
    List<AuthBackend> chain = new ArrayList<>();
    for (AuthKeys.Step step : steps) {
      chain.add(of(step));
    }
    return chain;
  }

  private AuthBackend of(AuthKeys.Step step) throws IOException {
    return step.authn() == step.authz()
        ? of(step.authn())
        : new SplitBackend(of(step.authn()), of(step.authz()));
  }

  private AuthBackend of(Backend kind) throws IOException {
    AuthBackend backend = made.get(kind.shortName());
    if (backend == null) {
      backend = make(kind);
      made.put(kind.shortName(), backend);
    }
    return backend;
  }

  private AuthBackend make(Backend kind) throws IOException {
    return switch (kind) {
      case INTERNAL -> broker.authenticator().internal();
      case OAUTH2 -> new OAuthBackend(keys.oauth2(), broker.services().clock());
      case LDAP -> new LdapBackend(keys.ldap());
      case HTTP -> new HttpBackend(keys.http());
      case CACHE -> cache(keys.cache());
    };
  }

  /** The internal backend remembers passwords itself, and knows at once when one has changed. */
  private AuthBackend cache(AuthKeys.Cached cache) throws IOException {
    AuthBackend cached = of(cache.backend());
    return cached.equals(broker.authenticator().internal())
        ? cached
        : new CacheBackend(
            cached,
            cache.ttl(),
            cache.keepsRefusals(),
            broker.logins()::fingerprint,
            System::nanoTime);
  }
}
