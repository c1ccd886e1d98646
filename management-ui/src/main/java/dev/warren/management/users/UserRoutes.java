package dev.warren.management.users;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.PasswordHash.Algorithm;
import dev.warren.broker.access.User;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Topology;
import dev.warren.management.definitions.PermissionJson;
import dev.warren.management.definitions.UserJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists, creates, changes and deletes users. */
public final class UserRoutes {
  private UserRoutes() {}

  public static void declare(Routes routes) {
    Rule admin = Rule.ADMINISTRATOR;
    routes.get("/api/users", admin).blocking(request -> list(request, user -> true));
    routes
        .get("/api/users/without-permissions", admin)
        .blocking(request -> list(request, user -> hasNoVhost(request.topology(), user)));
    routes
        .get("/api/users/:user", admin)
        .blocking(request -> Listing.one(request, UserJson.write(request.user())));
    routes.get("/api/auth/hash_password/:password", admin).blocking(UserRoutes::hash);
    routes.put("/api/users/:user", admin, "user.put").oneAtATime(UserRoutes::put);
    routes
        .delete("/api/users/:user", admin, "user.delete")
        .oneAtATime(request -> remove(request, List.of(request.user().name())));
    routes.post("/api/users/bulk-delete", admin, "user.delete").oneAtATime(UserRoutes::bulkDelete);
  }

  private static Response list(Request request, Predicate<User> wanted) {
    return Listing.of(
        request, request.topology().users().stream().filter(wanted).map(UserJson::write).toList());
  }

  private static boolean hasNoVhost(Topology topology, User user) {
    return topology.vhosts().stream()
        .allMatch(vhost -> vhost.permissions().of(user.name()) == null);
  }

  private static Response put(Request request) {
    Fields entry = withTags(request.fields());
    User current = request.topology().user(request.path("user"));
    Change.PutUser put =
        UserJson.read(request.path("user"), entry, current, request.broker().services().rules());
    commit(
        request,
        Stream.concat(Stream.of(put), permissions(request, entry.object("permissions"))).toList());
    String password = entry.text("password", "");
    if (!password.isEmpty()) {
      request.broker().logins().remember(put.user(), password);
    }
    return Response.stored(current != null);
  }

  /** Before there were tags, a user had the flag {@code administrator}. */
  private static Fields withTags(Fields entry) {
    if (entry.has("tags")) {
      return entry;
    } else if (!entry.has("administrator")) {
      throw HttpError.badRequest("tags_not_present");
    }
    return Fields.of(
        entry.toJson().put("tags", entry.flag("administrator", false) ? "administrator" : ""));
  }

  private static Stream<Change> permissions(Request request, Fields byVhost) {
    return byVhost
        .toJson()
        .propertyStream()
        .map(Map.Entry::getKey)
        .map(
            vhost -> {
              if (request.topology().vhost(vhost) == null) {
                throw HttpError.badRequest(
                    "'permissions' names the vhost '" + vhost + "', which does not exist");
              }
              return new Change.PutPermission(
                  PermissionJson.read(vhost, request.path("user"), byVhost.object(vhost)));
            });
  }

  /** Gives a hash in the form that the definitions of RabbitMQ hold too. */
  private static Response hash(Request request) {
    Algorithm chosen = request.broker().services().rules().passwordHashing();
    Algorithm portable = chosen == Algorithm.PBKDF2 ? Algorithm.SHA256 : chosen;
    return Response.json(
        Json.object().put("ok", PasswordHash.of(portable, request.path("password")).base64()));
  }

  private static Response bulkDelete(Request request) {
    JsonNode names = request.json().path("users");
    if (!names.isArray() || !names.valueStream().allMatch(JsonNode::isTextual)) {
      throw HttpError.badRequest("'users' must be a list of names");
    }
    return remove(
        request,
        names
            .valueStream()
            .map(JsonNode::textValue)
            .distinct()
            .filter(name -> request.topology().user(name) != null)
            .toList());
  }

  private static Response remove(Request request, List<String> names) {
    if (names.isEmpty()) {
      request.auditAs(null);
    } else if (!request.hasPath("user")) {
      request.auditAhead(String.join(", ", names));
    }
    commit(request, names.stream().map(Change.RemoveUser::new).toList());
    return Response.NO_CONTENT;
  }

  private static void commit(Request request, List<? extends Change> changes) {
    AccountChanges.check(request, changes)
        .commitWith(checked -> request.commit(checked.toArray(Change[]::new)));
  }
}
