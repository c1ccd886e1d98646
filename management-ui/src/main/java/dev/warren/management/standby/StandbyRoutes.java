package dev.warren.management.standby;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.standby.KeptDefinitions;
import dev.warren.broker.standby.KeptMessages;
import dev.warren.broker.standby.Progress;
import dev.warren.broker.standby.StandbyFailure;
import dev.warren.broker.standby.StandbyStatus;
import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.management.definitions.Export;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.live.HealthAnswer;
import java.util.concurrent.CompletableFuture;

/** Shows and checks how far a standby is, promotes it, and switches over. */
public final class StandbyRoutes {
  private static final long DEFAULT_MAX_LAG_MS = 10_000;

  private static final String KEPT = "/api/standby/kept-definitions";

  private StandbyRoutes() {}

  public static void declare(Routes routes) {
    routes.get("/api/standby", Rule.MONITORING).blocking(request -> Response.json(json(request)));
    routes
        .post("/api/standby/promote", Rule.ADMINISTRATOR, "standby.promote")
        .async(
            request -> answer(request, request.broker().standby().promote(request.flag("force"))));
    routes
        .post("/api/standby/switchover", Rule.ADMINISTRATOR, "standby.switchover")
        .async(request -> answer(request, request.broker().standby().switchOver()));
    routes
        .delete("/api/standby/standbys/:name", Rule.ADMINISTRATOR, "standby.forget")
        .async(StandbyRoutes::forget);
    routes
        .get(KEPT, Rule.ADMINISTRATOR)
        .blocking(request -> Response.json(Export.of(KeptDefinitions.in(request.topology()))));
    routes
        .delete(KEPT, Rule.ADMINISTRATOR, "standby.discard_definitions")
        .async(
            request ->
                request
                    .broker()
                    .standby()
                    .discardKeptDefinitions()
                    .thenApply(done -> Response.NO_CONTENT));
    routes.get("/api/health/checks/standby", Rule.MANAGEMENT).blocking(StandbyRoutes::check);
    routes
        .get("/api/health/checks/is-primary", Rule.MANAGEMENT)
        .blocking(request -> HealthAnswer.of(request.topology().role().refusal()));
  }

  private static StandbyStatus statusOf(Request request) {
    return request.broker().standby().status();
  }

  private static CompletableFuture<Response> answer(
      Request request, CompletableFuture<Void> change) {
    return change.handle(
        (done, failure) -> {
          if (failure == null) {
            return Response.json(json(request));
          }
          throw Futures.cause(failure) instanceof StandbyFailure refusal
              ? new HttpError(409, "conflict", String.valueOf(refusal.getMessage()))
              : HttpError.of(failure);
        });
  }

  private static CompletableFuture<Response> forget(Request request) {
    if (!request.topology().role().standbys().contains(request.path("name"))) {
      throw HttpError.notFound();
    }
    return request
        .broker()
        .standby()
        .forget(request.path("name"))
        .thenApply(done -> Response.NO_CONTENT);
  }

  private static Response check(Request request) {
    long maxLagMs = request.number("max_lag_ms", DEFAULT_MAX_LAG_MS, 1, Long.MAX_VALUE);
    return HealthAnswer.of(
        "A standby is not following",
        "standbys",
        statusOf(request).standbys().stream()
            .filter(each -> each.state() != Progress.State.FOLLOWING || each.lagMs() > maxLagMs)
            .map(
                each -> Json.object().put("state", each.state().text()).put("lag_ms", each.lagMs()))
            .toList());
  }

  private static ObjectNode json(Request request) {
    StandbyStatus status = statusOf(request);
    Progress worst = status.worst();
    ObjectNode json = Json.object().put("role", status.role().isStandby() ? "standby" : "primary");
    if (worst == null) {
      json.put("state", Progress.State.DOWN.text()).putNull("lag_ms");
    } else {
      describe(json, worst);
    }
    json.put("switching_over", status.role().kind() == SiteRole.Kind.PAUSED)
        .put("term", status.role().term())
        .put("kept_queues", KeptMessages.queuesIn(request.topology()))
        .put("kept_definitions", KeptDefinitions.countIn(request.topology()));
    return json.set(
        "standbys",
        Json.array(
            status.standbys().stream()
                .map(each -> describe(Json.object().put("name", each.name()), each))
                .toList()));
  }

  private static ObjectNode describe(ObjectNode json, Progress progress) {
    return json.put("state", progress.state().text())
        .put("lag_ms", progress.lagMs())
        .put("error", progress.error().isEmpty() ? null : progress.error());
  }
}
