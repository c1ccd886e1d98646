package dev.warren.management.http;

import dev.warren.broker.topology.SiteRole;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Map;

/**
 * Refuses the requests that would change what a standby copies from its primary. A new route that
 * is not a GET is refused unasked.
 */
final class StandbyGuard {
  private static final String QUEUE = "/api/queues/:vhost/:name";

  /** These concern only the site's own nodes. */
  private static final List<String> OWN =
      List.of("/api/standby", "/api/nodes", "/api/config/reload", "/api/backups");

  /** These move messages even with a GET. */
  private static final List<String> MESSAGING = List.of("/messaging/", "/api/aliveness-test");

  private StandbyGuard() {}

  static void check(SiteRole role, Route route, Map<String, String> parameters) {
    String refusal = role.refusal();
    if (refusal != null && !isAllowed(route, parameters)) {
      throw HttpError.unavailable(refusal);
    }
  }

  private static boolean isAllowed(Route route, Map<String, String> parameters) {
    String path = route.path();
    if (route.method().equals(HttpMethod.GET) || route.rule().openToViewers()) {
      return MESSAGING.stream().noneMatch(path::startsWith);
    }
    boolean takesOut = route.method().equals(HttpMethod.DELETE) || path.equals(QUEUE + "/get");
    return OWN.stream().anyMatch(path::startsWith)
        || (takesOut
            && path.startsWith(QUEUE)
            && SiteRole.isKept(parameters.getOrDefault("name", "")));
  }
}
