package dev.warren.federation.definition;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a link or a webhook gets its OAuth 2 tokens with.
 *
 * @param authorities the file of the certificates to trust for the endpoint, in place of the JDK's
 */
public record ClientCredentials(
    WebhookUrl endpoint,
    String id,
    String secret,
    @Nullable String scope,
    @Nullable String audience,
    @Nullable String authorities) {
  /** The keys as a webhook has them. A URI has underscores in place of the hyphens. */
  static final List<String> KEYS =
      List.of(
          "token-endpoint", "client-id", "client-secret", "scope", "audience", "token-cacertfile");

  static @Nullable ClientCredentials ofWebhook(Fields value) {
    return read(key -> value.has(key) ? value.text(key) : null, key -> key);
  }

  static @Nullable ClientCredentials ofQuery(Map<String, String> query) {
    return read(query::get, key -> key.replace('-', '_'));
  }

  private static @Nullable ClientCredentials read(
      Function<String, @Nullable String> values, UnaryOperator<String> spelling) {
    Map<String, String> given = new HashMap<>();
    for (String key : KEYS) {
      String text = values.apply(spelling.apply(key));
      if (text != null && !text.isBlank()) {
        given.put(key, text.strip());
      }
    }
    if (given.isEmpty()) {
      return null;
    }
    UnaryOperator<String> required =
        key ->
            Optional.ofNullable(given.get(key))
                .orElseThrow(
                    () ->
                        new DefinitionException(
                            "a login with client credentials needs '" + spelling.apply(key) + "'"));
    String endpointKey = spelling.apply("token-endpoint");
    WebhookUrl endpoint = WebhookUrl.parse(endpointKey, required.apply("token-endpoint"));
    if (endpoint.login() != null) {
      throw Fields.mustBe(endpointKey, "without a user and password");
    }
    return new ClientCredentials(
        endpoint,
        required.apply("client-id"),
        required.apply("client-secret"),
        given.get("scope"),
        given.get("audience"),
        given.get("token-cacertfile"));
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "client '" + id + "' of " + endpoint;
  }
}
