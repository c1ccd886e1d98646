package dev.warren.broker.login;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Writes and reads the author of a parameter. That is a user's name if the topology has its rights,
 * and otherwise a NUL and what its backend needs to give them again, as JSON.
 */
final class Authors {
  private static final String OUTSIDE = "\0";

  private Authors() {}

  static String write(Principal author) {
    if (author.rights() instanceof InternalRights) {
      return author.name();
    }
    ObjectNode json =
        TableJson.NODES
            .objectNode()
            .put("name", author.name())
            .put("backend", author.backend)
            .put("rights", author.rights().backend())
            .put("saved", author.rights().saved());
    author.givenTags.forEach(json.putArray("tags")::add);
    Instant expiry = author.expiry();
    // Nobody can be asked about a token again, so only an administrator, who could as well make a
    // user, may outlast it.
    if (expiry != null && !(author.rights() instanceof RemoteRights) && !author.isAdministrator()) {
      json.put("expiry", expiry.getEpochSecond());
    }
    return OUTSIDE + json;
  }

  static Principal read(
      String author, Topology topology, Map<String, AuthBackend> backends, Instant now) {
    if (!author.startsWith(OUTSIDE)) {
      return author.equals(Parameter.OPERATOR)
          ? Principal.OPERATOR
          : Principal.internal(topology, author);
    }
    JsonNode json =
        Document.parseSmall("author", author.substring(1).getBytes(StandardCharsets.UTF_8)).root();
    String name = json.path("name").asText();
    String home = json.path("backend").asText();
    String source = json.path("rights").asText();
    List<String> tags = json.path("tags").valueStream().map(JsonNode::asText).toList();
    Instant expiry =
        json.has("expiry") ? Instant.ofEpochSecond(json.path("expiry").asLong()) : null;
    AuthBackend backend = backends.get(source);
    Rights rights;
    try {
      if (backend == null) {
        throw new LoginRefused("the login backend '" + source + "' is not in use");
      } else if (expiry != null && !now.isBefore(expiry)) {
        throw new LoginRefused(
            "the token that saved it has expired. Have an administrator save it, or put a login in its URI");
      }
      rights = backend.restore(name, tags, json.path("saved").asText());
    } catch (LoginRefused refusal) {
      rights = new NoRights("it cannot act for its author '" + name + "': " + refusal.getMessage());
    }
    return new Principal(
        name, home, home.equals(AuthBackend.INTERNAL) ? topology : null, tags, rights, expiry);
  }

  /** Refuses only when it is asked, since a link whose URIs have logins needs no rights. */
  private record NoRights(String reason) implements Rights {
    @Override
    public boolean mayEnter(VirtualHost vhost) {
      throw Refusals.notAllowed(reason);
    }

    @Override
    public boolean allows(VirtualHost vhost, Action action, Resource kind, String name) {
      return false;
    }

    @Override
    public boolean allowsTopic(VirtualHost vhost, Action action, String exchange, String key) {
      return false;
    }

    @Override
    public String backend() {
      return "";
    }
  }
}
