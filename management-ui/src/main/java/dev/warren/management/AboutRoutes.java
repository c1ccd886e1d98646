package dev.warren.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Route;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;

/** Serves what scripts ask before they start work: which routes and features there are. */
final class AboutRoutes {
  /** Those of RabbitMQ's feature flags that name something which Warren always has. */
  private static final List<String> FEATURES =
      List.of(
          "detailed_queues_endpoint",
          "drop_unroutable_metric",
          "empty_basic_get_metric",
          "implicit_default_bindings",
          "maintenance_mode_status",
          "quorum_queue",
          "rabbit_exchange_type_local_random",
          "stream_queue",
          "user_limits",
          "virtual_host_metadata");

  /** RabbitMQ's lists of what Warren has none of, such as clients of the stream protocol. */
  private static final List<String> EMPTY_LISTS =
      List.of(
          "extensions",
          "deprecated-features",
          "deprecated-features/used",
          "stream/connections",
          "stream/connections/:vhost",
          "stream/consumers",
          "stream/consumers/:vhost",
          "stream/publishers",
          "stream/publishers/:vhost",
          "stream/publishers/:vhost/:name");

  private AboutRoutes() {}

  static void declare(Routes routes) {
    routes
        .get("/api/routes", Rule.MANAGEMENT)
        .blocking(
            request ->
                Listing.of(request, routes.all().stream().map(AboutRoutes::json).toList(), "path"));
    routes
        .get("/api/version", Rule.ANYONE)
        .blocking(request -> Response.json(TextNode.valueOf(Monitoring.RABBITMQ_VERSION)));
    routes
        .get("/api/auth", Rule.ANYONE)
        .blocking(
            request ->
                Response.json(
                    Json.object()
                        .put("oauth_enabled", !request.options().signIn().providers().isEmpty())));
    routes
        .get("/api/feature-flags", Rule.MANAGEMENT)
        .blocking(
            request -> Listing.of(request, FEATURES.stream().map(AboutRoutes::flag).toList()));
    routes
        .put("/api/feature-flags/:name/enable", Rule.ADMINISTRATOR, "feature_flag.enable")
        .blocking(AboutRoutes::enable);
    routes.get("/api/config/effective", Rule.ADMINISTRATOR).blocking(AboutRoutes::settings);
    for (String none : EMPTY_LISTS) {
      routes
          .get("/api/" + none, Rule.MANAGEMENT.seeingVhost())
          .blocking(request -> Listing.of(request, List.of()));
    }
  }

  private static Response settings(Request request) {
    StringBuilder lines = new StringBuilder();
    request
        .options()
        .keysInForce()
        .forEach((key, value) -> lines.append(key).append(" = ").append(value).append('\n'));
    return Response.bytes(
        200, "text/plain; charset=utf-8", lines.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static JsonNode flag(String name) {
    return Json.object()
        .put("name", name)
        .put("desc", "")
        .put("doc_url", "")
        .put("state", "enabled")
        .put("stability", "required")
        .put("provided_by", "rabbit");
  }

  private static Response enable(Request request) {
    if (!FEATURES.contains(request.path("name"))) {
      throw HttpError.badRequest("unsupported");
    }
    return Response.NO_CONTENT;
  }

  private static JsonNode json(Route route) {
    ObjectNode entry =
        Json.object()
            .put("method", route.method().name())
            .put("path", route.path())
            .put("tag", route.rule().tag().name().toLowerCase(Locale.ROOT))
            .put("scope", route.rule().scope().name().toLowerCase(Locale.ROOT))
            .put("action", route.action());
    ObjectNode needs = entry.putObject("needs");
    route
        .rule()
        .needs()
        .forEach(need -> needs.withArrayProperty(need.parameter()).add(need.action().wireName()));
    return entry;
  }
}
