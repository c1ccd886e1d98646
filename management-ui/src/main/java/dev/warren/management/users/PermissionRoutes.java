package dev.warren.management.users;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.topology.Change;
import dev.warren.management.definitions.PermissionJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.function.Predicate;

/** Lists, sets and deletes permissions and topic permissions. */
public final class PermissionRoutes {
  private static final Rule ADMIN = Rule.ADMINISTRATOR;

  private PermissionRoutes() {}

  public static void declare(Routes routes) {
    for (String owner : List.of("/api", "/api/vhosts/:vhost", "/api/users/:user")) {
      routes
          .get(owner + "/permissions", ADMIN)
          .blocking(request -> Listing.of(request, permissions(request), "vhost", "user"));
      routes
          .get(owner + "/topic-permissions", ADMIN)
          .blocking(request -> listTopics(request, topics(request)));
    }
    String one = "/api/permissions/:vhost/:user";
    routes
        .get(one, ADMIN)
        .blocking(request -> Listing.one(request, some(permissions(request)).get(0)));
    routes.put(one, ADMIN, "permission.put").blocking(PermissionRoutes::put);
    routes.delete(one, ADMIN, "permission.delete").blocking(PermissionRoutes::delete);

    String topics = "/api/topic-permissions/:vhost/:user";
    routes.put(topics, ADMIN, "topic_permission.put").blocking(PermissionRoutes::putTopic);
    for (String path : List.of(topics, topics + "/:exchange")) {
      routes.get(path, ADMIN).blocking(request -> listTopics(request, some(topics(request))));
      routes
          .delete(path, ADMIN, "topic_permission.delete")
          .blocking(PermissionRoutes::deleteTopics);
    }
  }

  /** Returns the permissions of the path's virtual host, user or both. */
  private static List<ObjectNode> permissions(Request request) {
    Predicate<String> user = userFilter(request);
    return request.vhosts().stream()
        .flatMap(vhost -> vhost.permissions().all().stream())
        .filter(permission -> user.test(permission.user()))
        .map(PermissionJson::write)
        .toList();
  }

  private static List<TopicPermission> topics(Request request) {
    Predicate<String> user = userFilter(request);
    return request.vhosts().stream()
        .flatMap(vhost -> vhost.permissions().allTopics().stream())
        .filter(permission -> user.test(permission.user()))
        .filter(
            permission ->
                !request.hasPath("exchange")
                    || permission.exchange().equals(request.exchangeName("exchange")))
        .toList();
  }

  private static Predicate<String> userFilter(Request request) {
    return request.hasPath("user") ? request.user().name()::equals : name -> true;
  }

  private static Response listTopics(Request request, List<TopicPermission> topics) {
    return Listing.of(
        request, topics.stream().map(PermissionJson::write).toList(), "vhost", "user", "exchange");
  }

  private static <T> List<T> some(List<T> found) {
    if (found.isEmpty()) {
      throw HttpError.notFound();
    }
    return found;
  }

  private static Response put(Request request) {
    requireBoth(request);
    boolean existed = !permissions(request).isEmpty();
    request.commit(
        new Change.PutPermission(
            PermissionJson.read(request.path("vhost"), request.path("user"), request.fields())));
    return Response.stored(existed);
  }

  private static Response putTopic(Request request) {
    requireBoth(request);
    boolean existed = !topics(request).isEmpty();
    TopicPermission permission =
        PermissionJson.readTopic(request.path("vhost"), request.path("user"), request.fields());
    request.auditAs(permission.user() + " " + permission.exchange());
    request.commit(new Change.PutTopicPermission(permission));
    return Response.stored(existed);
  }

  private static void requireBoth(Request request) {
    if (request.topology().vhost(request.path("vhost")) == null
        || request.topology().user(request.path("user")) == null) {
      throw HttpError.badRequest("vhost_or_user_not_found");
    }
  }

  private static Response delete(Request request) {
    if (request.vhost().permissions().of(request.path("user")) == null) {
      throw HttpError.notFound();
    }
    request.commit(new Change.RemovePermission(request.path("vhost"), request.path("user")));
    return Response.NO_CONTENT;
  }

  private static Response deleteTopics(Request request) {
    request.commit(
        some(topics(request)).stream()
            .map(
                topic ->
                    new Change.RemoveTopicPermission(topic.vhost(), topic.user(), topic.exchange()))
            .toArray(Change[]::new));
    return Response.NO_CONTENT;
  }
}
