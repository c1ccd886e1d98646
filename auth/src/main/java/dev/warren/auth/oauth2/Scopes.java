package dev.warren.auth.oauth2;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.warren.broker.access.Action;
import dev.warren.broker.login.LoginRefused;
import java.text.ParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tags and permissions that a token's scopes give, such as {@code read:mdm/hr.*}. */
final class Scopes {
  private static final String TAG = "tag:";

  /** No pattern can name a claim that has a brace. */
  private static final String SAVED = "{scopes}";

  private record Scope(
      Action action, Wildcard vhost, Wildcard name, @Nullable Wildcard routingKey) {
    boolean covers(String inVhost, Action wanted, String resource) {
      return action == wanted && vhost.matches(inVhost, inVhost) && name.matches(resource, inVhost);
    }
  }

  private final List<String> tags;
  private final List<Scope> scopes;
  private final Map<String, Object> source = new TreeMap<>();

  /** Takes scopes without their prefix, and passes over those that it cannot read. */
  Scopes(List<String> texts, Map<String, Object> claims) {
    tags =
        texts.stream()
            .filter(text -> text.startsWith(TAG))
            .map(text -> text.substring(TAG.length()))
            .sorted()
            .toList();
    scopes = texts.stream().flatMap(text -> parse(text, claims).stream()).toList();
    claims.forEach(
        (name, value) -> {
          if (value instanceof String
              && texts.stream().anyMatch(text -> text.contains("{" + name + "}"))) {
            source.put(name, value);
          }
        });
    source.put(SAVED, texts);
  }

  /** Returns the scopes and the claims that they name, as JSON. That cannot be logged in with. */
  String save() {
    return JSONObjectUtils.toJSONString(source);
  }

  static Scopes restore(String saved) {
    try {
      Map<String, Object> json = JSONObjectUtils.parse(saved);
      return new Scopes(
          Objects.requireNonNullElse(JSONObjectUtils.getStringList(json, SAVED), List.of()), json);
    } catch (ParseException e) {
      throw new LoginRefused("its saved scopes cannot be read");
    }
  }

  private static Optional<Scope> parse(String text, Map<String, Object> claims) {
    String[] parts = text.substring(text.indexOf(':') + 1).split("/", -1);
    List<Wildcard> patterns =
        Stream.of(parts).flatMap(part -> Wildcard.parse(part, claims).stream()).toList();
    if (patterns.size() != parts.length || parts.length < 2 || parts.length > 3) {
      return Optional.empty();
    }
    return Stream.of(Action.values())
        .filter(action -> text.startsWith(action.wireName() + ":"))
        .findAny()
        .map(
            action ->
                new Scope(
                    action,
                    patterns.get(0),
                    patterns.get(1),
                    parts.length == 3 ? patterns.get(2) : null));
  }

  List<String> tags() {
    return tags;
  }

  boolean allowsVhost(String vhost) {
    return scopes.stream().anyMatch(scope -> scope.vhost.matches(vhost, vhost));
  }

  boolean allows(String vhost, Action action, String name) {
    for (Scope scope : scopes) {
      if (scope.covers(vhost, action, name)) {
        return true;
      }
    }
    return false;
  }

  /** As in RabbitMQ, only a scope with a routing key gives a right to a topic. */
  boolean allowsTopic(String vhost, Action action, String exchange, String key) {
    for (Scope scope : scopes) {
      if (scope.routingKey != null
          && scope.covers(vhost, action, exchange)
          && scope.routingKey.matches(key, vhost)) {
        return true;
      }
    }
    return false;
  }

  boolean readsAllTopics(String vhost, String exchange) {
    return scopes.stream()
        .anyMatch(
            scope ->
                scope.routingKey != null
                    && scope.routingKey.matchesAll()
                    && scope.covers(vhost, Action.READ, exchange));
  }
}
