package dev.warren.management.policies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.User;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.management.definitions.LimitsJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists, sets and clears the limits of virtual hosts and of users. */
public final class LimitRoutes {
  private LimitRoutes() {}

  public static void declare(Routes routes) {
    for (String path : List.of("/api/vhost-limits", "/api/vhost-limits/:vhost")) {
      routes.get(path, Rule.MANAGEMENT.seeingVhost()).blocking(LimitRoutes::listVhosts);
    }
    String ofVhost = "/api/vhost-limits/:vhost/:limit";
    routes
        .put(ofVhost, Rule.ADMINISTRATOR, "vhost_limit.put")
        .blocking(request -> setForVhost(request, value(request)));
    routes
        .delete(ofVhost, Rule.ADMINISTRATOR, "vhost_limit.delete")
        .blocking(request -> setForVhost(request, null));

    for (String path : List.of("/api/user-limits", "/api/user-limits/:user")) {
      routes.get(path, Rule.MANAGEMENT).blocking(LimitRoutes::listUsers);
    }
    String ofUser = "/api/user-limits/:user/:limit";
    routes
        .put(ofUser, Rule.ADMINISTRATOR, "user_limit.put")
        .blocking(request -> setForUser(request, value(request)));
    routes
        .delete(ofUser, Rule.ADMINISTRATOR, "user_limit.delete")
        .blocking(request -> setForUser(request, null));
  }

  private static Response listVhosts(Request request) {
    return Listing.of(
        request,
        request.vhosts().stream()
            .flatMap(vhost -> entry("vhost", vhost.name(), vhost.definition().limits()))
            .toList());
  }

  private static Response listUsers(Request request) {
    Collection<User> users =
        request.hasPath("user") ? List.of(request.user()) : request.topology().users();
    return Listing.of(
        request,
        users.stream().flatMap(user -> entry("user", user.name(), user.limits())).toList(),
        "user");
  }

  private static Stream<JsonNode> entry(String kind, String name, FieldTable limits) {
    JsonNode entry = Json.object().put(kind, name).set("value", TableJson.write(limits));
    return limits.isEmpty() ? Stream.empty() : Stream.of(entry);
  }

  private static JsonNode value(Request request) {
    return request.fields().required("value");
  }

  private static Response setForVhost(Request request, @Nullable JsonNode value) {
    String vhost = request.vhost().name();
    String limit = request.path("limit");
    request.commit(
        new Change.SetVhostLimit(
            vhost, limit, LimitsJson.readForVhost(only(limit, value)).number(limit)));
    return Response.NO_CONTENT;
  }

  private static Response setForUser(Request request, @Nullable JsonNode value) {
    User user = request.topology().user(request.path("user"));
    if (user == null) {
      throw value == null ? HttpError.notFound() : HttpError.badRequest("no_such_user");
    }
    String limit = request.path("limit");
    request.commit(
        new Change.SetUserLimit(
            user.name(), limit, LimitsJson.readForUser(only(limit, value)).number(limit)));
    return Response.NO_CONTENT;
  }

  private static Fields only(String limit, @Nullable JsonNode value) {
    return Fields.of(value == null ? Json.object() : Json.object().set(limit, value));
  }
}
