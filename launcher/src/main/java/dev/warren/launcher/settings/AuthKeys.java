package dev.warren.launcher.settings;

import dev.warren.auth.http.HttpOptions;
import dev.warren.auth.ldap.LdapOptions;
import dev.warren.auth.oauth2.ResourceServer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings for the backends that check logins.
 *
 * @param forClients {@code auth_backends}, in order
 * @param forHttp {@code http_dispatch.auth_backends}, or else the same
 */
public record AuthKeys(
    List<Step> forClients,
    List<Step> forHttp,
    LdapOptions ldap,
    HttpOptions http,
    Cached cache,
    List<ResourceServer> oauth2,
    SignInKeys signIn) {
  /** The backends that a setting can name. */
  public enum Backend {
    INTERNAL,
    OAUTH2,
    LDAP,
    HTTP,
    CACHE;

    public String shortName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One entry of a chain: who checks the login, and who gives the rights. */
  public record Step(Backend authn, Backend authz) {
    boolean uses(Backend backend) {
      return authn == backend || authz == backend;
    }
  }

  /** The settings under {@code auth_cache}. */
  public record Cached(Step backend, Duration ttl, boolean keepsRefusals) {}

  private static final Step OWN_USERS = new Step(Backend.INTERNAL, Backend.INTERNAL);
  private static final ValueType<Backend> BACKEND =
      new ValueType<>(
          Stream.of(Backend.values()).map(Backend::shortName).collect(Collectors.joining(" or ")),
          text -> {
            String name =
                text.toLowerCase(Locale.ROOT)
                    .replaceFirst("^rabbit_auth_backend_", "")
                    .replaceFirst("^oauth$", "oauth2");
            return Stream.of(Backend.values())
                .filter(each -> each.shortName().equals(name))
                .findAny();
          });

  static AuthKeys from(Conf conf) {
    List<Step> forClients = chain(conf, "auth_backends", List.of(OWN_USERS));
    List<Step> forHttp = chain(conf, "http_dispatch.auth_backends", forClients);
    Cached cache = cached(conf);
    LdapOptions ldap = LdapKeys.from(conf);
    if (ldap.servers().hosts().isEmpty()
        && Stream.of(forClients, forHttp, List.of(cache.backend()))
            .flatMap(List::stream)
            .anyMatch(step -> step.uses(Backend.LDAP))) {
      throw new SettingsException("the login backend ldap needs auth_ldap.servers.1");
    }
    List<ResourceServer> oauth2 = OAuthKeys.from(conf);
    if (oauth2.isEmpty()
        && (uses(forClients, cache, Backend.OAUTH2) || uses(forHttp, cache, Backend.OAUTH2))) {
      throw new SettingsException("the login backend oauth2 needs auth_oauth2.resource_server_id");
    }
    SignInKeys signIn =
        SignInKeys.from(conf, uses(forHttp, cache, Backend.OAUTH2) ? oauth2 : List.of());
    return new AuthKeys(forClients, forHttp, ldap, AuthHttpKeys.from(conf), cache, oauth2, signIn);
  }

  private static boolean uses(List<Step> chain, Cached cache, Backend backend) {
    return chain.stream()
        .anyMatch(
            step ->
                step.uses(backend) || (step.uses(Backend.CACHE) && cache.backend().uses(backend)));
  }

  private static List<Step> chain(Conf conf, String key, List<Step> byDefault) {
    Map<String, Backend> both = conf.each(key, BACKEND);
    Map<String, Backend> authn = conf.eachMatching(key + ".*.authn", BACKEND);
    Map<String, Backend> authz = conf.eachMatching(key + ".*.authz", BACKEND);
    List<Step> steps =
        Stream.of(both, authn, authz)
            .flatMap(entries -> entries.keySet().stream())
            .distinct()
            .sorted(
                Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
            .map(n -> step(both.get(n), authn.get(n), authz.get(n)))
            .toList();
    return steps.isEmpty() ? byDefault : steps;
  }

  /** As in RabbitMQ, a backend that is named for one half alone does both. */
  private static Step step(
      @Nullable Backend both, @Nullable Backend authn, @Nullable Backend authz) {
    return new Step(firstOf(authn, both, authz), firstOf(authz, both, authn));
  }

  private static Backend firstOf(@Nullable Backend... choices) {
    return Stream.of(choices).filter(Objects::nonNull).findFirst().orElse(Backend.INTERNAL);
  }

  private static Cached cached(Conf conf) {
    ValueType<Backend> other =
        BACKEND.where("another backend than the cache", one -> one != Backend.CACHE);
    String key = "auth_cache.cached_backend";
    Backend authn = conf.get(key + ".authn", other).orElse(null);
    Backend authz = conf.get(key + ".authz", other).orElse(null);
    return new Cached(
        step(conf.get(key, other).orElse(null), authn, authz),
        Duration.ofMillis(
            conf.get("auth_cache.cache_ttl", ValueType.integer(0, Integer.MAX_VALUE))
                .orElse(15_000)),
        conf.get("auth_cache.cache_refusals", ValueType.BOOLEAN).orElse(false));
  }
}
