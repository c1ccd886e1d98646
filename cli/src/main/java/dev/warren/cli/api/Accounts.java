package dev.warren.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * Changes one attribute of a user through the HTTP API, whose PUT creates or replaces the whole
 * user.
 */
public record Accounts(Api api) {
  /**
   * Returns false, and changes nothing, if the user exists.
   *
   * @param secret has a {@code password} or a {@code password_hash}
   */
  public boolean add(String user, ObjectNode secret, List<String> tags) {
    if (api.find(ApiPath.of("users", user)).isPresent()) {
      return false;
    }
    api.put(ApiPath.of("users", user), secret.set("tags", Json.MAPPER.valueToTree(tags)));
    return true;
  }

  public void setPassword(String user, String password) {
    setSecret(user, Json.object().put("password", password));
  }

  public void clearPassword(String user) {
    setSecret(user, Json.object().put("password_hash", ""));
  }

  public void setTags(String user, List<String> tags) {
    JsonNode account = api.get(ApiPath.of("users", user));
    ObjectNode changed = Json.object();
    account.forEachEntry(changed::set);
    changed.retain("password_hash", "hashing_algorithm");
    api.put(ApiPath.of("users", user), changed.set("tags", Json.MAPPER.valueToTree(tags)));
  }

  private void setSecret(String user, ObjectNode secret) {
    ApiPath path = ApiPath.of("users", user);
    api.put(path, secret.set("tags", api.get(path).path("tags")));
  }
}
