package dev.warren.launcher.settings;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.launcher.terms.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Gives the OAuth 2 plugin's section of a file of Erlang terms the shape of {@code auth_oauth2.*}.
 */
final class OAuthTerms {
  private static final Set<String> FOR_HTTPS =
      Set.of(
          "peer_verification",
          "verify",
          "cacertfile",
          "depth",
          "hostname_verification",
          "crl_check",
          "fail_if_no_peer_cert");

  private OAuthTerms() {}

  /** The section as a whole, a resource server and a provider share their names. */
  static Map<String, Term> asKeys(Map<String, Term> section) {
    Map<String, Term> keys = new LinkedHashMap<>();
    section.forEach(
        (name, value) -> {
          switch (name) {
            case "key_config" -> keys.putAll(keyConfig(value));
            case "extra_scopes_source" -> keys.put("additional_scopes_key", value);
            case "scope_aliases" -> keys.put(name, each(name, value, OAuthTerms::onOneLine));
            case "signing_keys" -> keys.put(name, each(name, value, OAuthTerms::signingKey));
            case "resource_servers", "oauth_providers" ->
                keys.put(name, each(name, value, one -> list(one, asKeys(one.properties(name)))));
            default -> keys.put(name, value);
          }
        });
    return keys;
  }

  private static Map<String, Term> keyConfig(Term value) {
    Map<String, Term> keys = asKeys(value.properties("key_config"));
    Map<String, Term> https = new LinkedHashMap<>(keys);
    https.keySet().retainAll(FOR_HTTPS);
    keys.keySet().removeAll(FOR_HTTPS);
    keys.put("https", list(value, https));
    return keys;
  }

  private static Term each(String what, Term properties, UnaryOperator<Term> change) {
    Map<String, Term> changed = properties.properties(what);
    changed.replaceAll((name, value) -> change.apply(value));
    return list(properties, changed);
  }

  private static Term list(Term source, Map<String, Term> properties) {
    return new Term.Sequence(
        source.at(),
        properties.entrySet().stream()
            .<Term>map(
                each ->
                    new Term.Tuple(
                        source.at(),
                        List.of(new Term.Text(source.at(), each.getKey()), each.getValue())))
            .toList());
  }

  private static Term onOneLine(Term scopes) {
    return scopes instanceof Term.Sequence list
        ? new Term.Text(
            scopes.at(),
            list.items().stream()
                .map(scope -> scope.text("a scope"))
                .collect(Collectors.joining(" ")))
        : scopes;
  }

  private static Term signingKey(Term key) {
    List<Term> pair = key.tuple(2).orElse(List.of(key, key));
    String form = pair.get(0).scalar().orElse("");
    return switch (form) {
      case "pem_file" -> pair.get(1);
      case "pem", "json" -> list(key, Map.of(form, pair.get(1)));
      case "map" -> {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        pair.get(1)
            .properties("a signing key")
            .forEach((name, value) -> value.scalar().ifPresent(text -> json.put(name, text)));
        yield list(key, Map.of("json", new Term.Text(key.at(), json.toString())));
      }
      default ->
          throw key.at()
              .error(
                  "a signing key must be {pem, Text}, {pem_file, Path}, {json, Text} or {map, Map}");
    };
  }
}
