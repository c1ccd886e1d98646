package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.counting.LoginCounts;
import dev.warren.broker.node.Nodes;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.ArrayList;
import java.util.List;

/** Shows and resets a node's counts of AMQP logins, and clears the cache of logins. */
final class AuthAttemptRoutes {
  private AuthAttemptRoutes() {}

  static void declare(Routes routes) {
    routes
        .delete("/api/auth/cache", Rule.ADMINISTRATOR, "auth_cache.clear")
        .blocking(AuthAttemptRoutes::clearCache);
    String path = "/api/auth/attempts/:name";
    routes.get(path, Rule.MONITORING).blocking(AuthAttemptRoutes::inAll);
    routes.get(path + "/source", Rule.MONITORING).blocking(AuthAttemptRoutes::bySource);
    for (String each : List.of(path, path + "/source")) {
      routes
          .delete(each, Rule.ADMINISTRATOR, "auth_attempts.reset")
          .blocking(AuthAttemptRoutes::reset);
    }
  }

  private static Response clearCache(Request request) {
    List<String> cleared = request.broker().monitoring().clearLoginCache().join();
    for (Nodes.Status node : request.broker().nodes().all()) {
      if (node.running() && !cleared.contains(node.name())) {
        throw HttpError.unavailable(
            "node " + node.name() + " does not answer, and may keep its cache");
      }
    }
    return Response.NO_CONTENT;
  }

  private static Response inAll(Request request) {
    return Listing.of(
        request,
        ask(request, false).stream()
            .map(logins -> json(logins.protocol(), logins.accepted(), logins.refused()))
            .toList());
  }

  private static Response bySource(Request request) {
    List<ObjectNode> rows = new ArrayList<>();
    for (LoginCounts.LoginReport logins : ask(request, false)) {
      for (LoginCounts.Attempts source : logins.sources()) {
        rows.add(
            json(logins.protocol(), source.accepted(), source.refused())
                .put("remote_address", source.address())
                .put("username", source.user()));
      }
    }
    return Listing.of(request, rows, "remote_address", "username");
  }

  private static Response reset(Request request) {
    ask(request, true);
    return Response.NO_CONTENT;
  }

  private static List<LoginCounts.LoginReport> ask(Request request, boolean reset) {
    String node = request.node("name").name();
    List<LoginCounts.LoginReport> reports =
        request.broker().monitoring().logins(node, reset).join();
    if (reports.isEmpty()) {
      throw HttpError.unavailable("node " + node + " does not answer");
    }
    return reports;
  }

  private static ObjectNode json(String protocol, long accepted, long refused) {
    return Json.object()
        .put("protocol", protocol)
        .put("auth_attempts", accepted + refused)
        .put("auth_attempts_succeeded", accepted)
        .put("auth_attempts_failed", refused);
  }
}
