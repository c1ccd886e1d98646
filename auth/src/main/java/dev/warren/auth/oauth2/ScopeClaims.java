package dev.warren.auth.oauth2;

import dev.warren.broker.login.LoginRefused;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the scopes of a token from all the claims that RabbitMQ looks in. */
final class ScopeClaims {
  private static final int MAX_SCOPES = 2048;

  /** Where Keycloak's requesting party tokens have theirs. */
  private static final String PERMISSIONS = "authorization.permissions.scopes";

  private static final Set<String> TAGS =
      Set.of("administrator", "monitoring", "policymaker", "management");

  private ScopeClaims() {}

  /** Returns those that have the server's prefix, without it. */
  static List<String> read(ResourceServer server, Map<String, Object> claims) {
    Stream<String> listed =
        Stream.concat(Stream.of("scope", PERMISSIONS), server.scopeClaims().stream())
            .flatMap(path -> at(claims, path))
            .flatMap(value -> scopesIn(value, server))
            .flatMap(
                scope ->
                    Stream.concat(
                        Stream.of(scope),
                        server.scopeAliases().getOrDefault(scope, List.of()).stream()))
            .filter(scope -> scope.startsWith(server.scopePrefix()))
            .map(scope -> scope.substring(server.scopePrefix().length()));
    List<String> scopes =
        Stream.concat(listed, ofDetails(claims, server)).distinct().limit(MAX_SCOPES + 1).toList();
    if (scopes.size() > MAX_SCOPES) {
      throw new LoginRefused("the token has more than " + MAX_SCOPES + " scopes");
    }
    return scopes;
  }

  /** A name that has dots itself, such as a URL, comes before a path of the same spelling. */
  private static Stream<Object> at(@Nullable Object value, String path) {
    if (value instanceof List<?> items) {
      return items.stream().flatMap(item -> at(item, path));
    } else if (value instanceof Map<?, ?> object) {
      Object whole = object.get(path);
      int dot = path.indexOf('.');
      return whole != null || dot < 0
          ? Stream.ofNullable(whole)
          : at(object.get(path.substring(0, dot)), path.substring(dot + 1));
    }
    return Stream.empty();
  }

  private static Stream<String> scopesIn(Object value, ResourceServer server) {
    return value instanceof Map<?, ?> byServer
        ? words(byServer.get(server.id())).map(scope -> server.id() + "." + scope)
        : words(value);
  }

  private static Stream<String> words(@Nullable Object value) {
    return value instanceof String text ? Stream.of(text.split(" +")) : texts(value);
  }

  private static Stream<String> texts(@Nullable Object value) {
    Stream<?> items = value instanceof List<?> list ? list.stream() : Stream.ofNullable(value);
    return items.filter(String.class::isInstance).map(String.class::cast);
  }

  /** Reads the details of a rich authorization request (RFC 9396). */
  private static Stream<String> ofDetails(Map<String, Object> claims, ResourceServer server) {
    List<String> scopes = new ArrayList<>();
    if (server.type() != null && claims.get("authorization_details") instanceof List<?> details) {
      for (Object each : details) {
        if (each instanceof Map<?, ?> detail && server.type().equals(detail.get("type"))) {
          texts(detail.get("locations"))
              .flatMap(location -> resourceAt(location, server).stream())
              .flatMap(
                  resource ->
                      texts(detail.get("actions"))
                          .map(
                              action ->
                                  TAGS.contains(action)
                                      ? "tag:" + action
                                      : action + ":" + resource))
              .filter(scope -> scope.matches("(read|write|configure):.*|tag:\\w+"))
              .limit(MAX_SCOPES + 1)
              .forEach(scopes::add);
        }
      }
    }
    return scopes.stream();
  }

  /** Turns {@code cluster:rabbitmq/vhost:hr/queue:q} into the three patterns of a scope. */
  private static Optional<String> resourceAt(String location, ResourceServer server) {
    Map<String, String> parts = new HashMap<>();
    Stream.of(location.split("/"))
        .map(part -> part.split(":"))
        .filter(pair -> pair.length > 1)
        .forEach(pair -> parts.put(pair[0], pair[1]));
    String name = parts.getOrDefault("queue", parts.getOrDefault("exchange", "*"));
    boolean applies =
        parts.containsKey("cluster")
            && Wildcard.parse(parts.get("cluster"), Map.of())
                .filter(cluster -> cluster.matches(server.id(), ""))
                .isPresent()
            && name.equals(parts.getOrDefault("exchange", name));
    return applies
        ? Optional.of(
            parts.getOrDefault("vhost", "*")
                + "/"
                + name
                + "/"
                + parts.getOrDefault("routing-key", "*"))
        : Optional.empty();
  }
}
