package dev.warren.management.policies;

import static dev.warren.management.policies.Passwords.MASK;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.definition.WebhookUrl;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;

/** Hides the secrets in a webhook's value, and puts them back into one that was edited. */
final class WebhookSecrets {

  private WebhookSecrets() {}

  /** Anyone but an administrator gets only what the link's status shows too. */
  static JsonNode masked(JsonNode stored, boolean forAdministrator) {
    ObjectNode value = asObject(stored);
    WebhookUrl url = WebhookUrl.parse(value.path("url").asText());
    if (!forAdministrator) {
      return value.retain("queue").put("url", url.origin());
    }
    WebhookSpec.SECRETS.stream().filter(value::hasNonNull).forEach(key -> value.put(key, MASK));
    return value.put("url", masked(value.path("url").asText()));
  }

  private static String masked(String url) {
    return url.strip()
        .replaceFirst("^(\\w+://)[^/?]*@", "$1" + MASK + "@")
        .replaceFirst("\\?.*", "?" + MASK);
  }

  /**
   * Puts the secrets back only if the origin is the same, or an edit could send them to any host.
   */
  static JsonNode restored(JsonNode given, JsonNode stored) {
    ObjectNode value = asObject(given);
    ObjectNode before = asObject(stored);
    String url = Fields.of(value).text("url");
    String urlBefore = before.path("url").asText();
    if (before.has("url") && url.equals(masked(urlBefore))) {
      value.put("url", urlBefore);
    } else if (url.contains(MASK)) {
      throw HttpError.badRequest("a new or changed 'url' needs its secrets in place of " + MASK);
    }
    boolean sameOrigin =
        before.has("url") && originOf(urlBefore).equals(originOf(value.path("url").asText()));
    boolean sameProvider = before.path("token-endpoint").equals(value.path("token-endpoint"));
    for (String key : WebhookSpec.SECRETS) {
      if (value.path(key).asText().equals(MASK)) {
        if (!sameOrigin
            || !before.hasNonNull(key)
            || (key.equals("client-secret") && !sameProvider)) {
          throw HttpError.badRequest(
              "a new webhook, or one with another host or token endpoint, needs its '%s' in place of %s"
                  .formatted(key, MASK));
        }
        value.set(key, before.get(key));
      }
    }
    return value;
  }

  private static String originOf(String url) {
    return WebhookUrl.parse(url).origin();
  }

  /** Returns a copy as an object, which definitions may hold as a list of pairs. */
  private static ObjectNode asObject(JsonNode value) {
    return Fields.of(Json.object().set("value", value)).object("value").toJson();
  }
}
