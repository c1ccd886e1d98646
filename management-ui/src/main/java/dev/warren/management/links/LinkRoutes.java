package dev.warren.management.links;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.login.Principal;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.Links;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.PlainErrors;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import dev.warren.management.live.HealthAnswer;
import dev.warren.management.live.MissingParts;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists, pauses and restarts links of any kind. */
public final class LinkRoutes {
  static final Rule VIEW = Rule.MANAGEMENT.seeingVhost();
  static final Rule CONTROL = Rule.POLICYMAKER.inVhost();
  private static final String ONE = "/api/links/:vhost/:kind/:name";

  private final Links links;

  public LinkRoutes(Links links) {
    this.links = links;
  }

  public void declare(Routes routes) {
    for (String path : List.of("/api/links", "/api/links/:vhost")) {
      routes.get(path, VIEW).blocking(this::list);
    }
    routes.put(ONE + "/pause", CONTROL, "link.pause").blocking(request -> pause(request, true));
    routes
        .delete(ONE + "/pause", CONTROL, "link.resume")
        .blocking(request -> pause(request, false));
    routes
        .post(ONE + "/restart", CONTROL, "link.restart")
        .blocking(request -> restart(named(request, request.path("kind"))));
    routes.get("/api/health/checks/links", VIEW).blocking(this::check);
    new ShovelRoutes(this, links).declare(routes);
    new FederationRoutes(this, links).declare(routes);
    new MigrationRoutes(links).declare(routes);
  }

  /** Call this last. A request that may have removed a link is answered once that has stopped. */
  public static void awaitStops(Routes routes, Links links) {
    routes.finishWith(
        Set.of(
            "parameter.put",
            "parameter.delete",
            "policy.put",
            "policy.delete",
            "shovel.delete",
            "migration.put",
            "mesh_peer.delete",
            "definitions.import",
            "vhost.delete",
            "config.reload"),
        links::awaitStopped);
  }

  /** Waits for all nodes, and marks the answer as partial if one is silent. */
  public static List<LinkStatus> statuses(Links links, Request request) {
    Set<String> answered = new HashSet<>();
    List<LinkStatus> all = links.statuses(answered::addAll).join();
    MissingParts.of(request.broker().nodes(), answered, 0).mark(request);
    return all;
  }

  /** Whoever monitors also sees a file's shovel whose virtual host does not exist. */
  List<LinkStatus> visible(Request request) {
    Set<String> vhosts = request.vhostNames();
    boolean all = !request.hasPath("vhost") && request.caller().is(UserTag.MONITORING);
    return statuses(links, request).stream()
        .filter(link -> all || vhosts.contains(link.id().vhost()))
        .toList();
  }

  LinkStatus named(Request request, String kind) {
    LinkId id = new LinkId(kind, request.path("vhost"), request.path("name"));
    return visible(request).stream()
        .filter(link -> link.id().equals(id))
        .findFirst()
        .orElseThrow(HttpError::notFound);
  }

  Response restart(LinkStatus link) {
    if (link.state() == LinkStatus.State.PAUSED) {
      throw HttpError.badRequest("the " + link.id() + " is paused; resume it instead");
    }
    // One that no node runs yet is about to start anyway.
    links.restart(link.id()).join();
    return Response.NO_CONTENT;
  }

  private Response list(Request request) {
    return Listing.of(
        request,
        visible(request).stream().map(link -> withAuthor(request, link)).toList(),
        "vhost",
        "kind",
        "name");
  }

  /** Shows whose rights a link has, so that it can be ended when that user leaves. */
  private ObjectNode withAuthor(Request request, LinkStatus status) {
    ObjectNode json = json(status);
    Link link = links.find(status.id());
    if (link != null
        && (request.caller().is(UserTag.POLICYMAKER) || request.caller().is(UserTag.MONITORING))) {
      Principal author = request.broker().authenticator().actingFor(link.author());
      Instant expiry = author.expiry();
      json.put("author", author.isOperator() ? null : author.id())
          .put("author_expires_at", expiry == null ? null : Long.valueOf(expiry.toEpochMilli()));
    }
    return json;
  }

  private Response pause(Request request, boolean paused) {
    links.setPaused(named(request, request.path("kind")).id(), paused).join();
    return Response.NO_CONTENT;
  }

  private Response check(Request request) {
    List<LinkStatus> failing =
        visible(request).stream().filter(link -> link.state().isFailing()).toList();
    String reason =
        failing.stream()
            .map(
                link ->
                    "the %s is %s: %s".formatted(link.id(), link.state().wireName(), link.error()))
            .sorted()
            .collect(Collectors.joining("; "));
    return HealthAnswer.of(reason, "links", failing.stream().map(LinkRoutes::json).toList());
  }

  static ObjectNode json(LinkStatus link) {
    ObjectNode json =
        Json.object()
            .put("kind", link.id().kind())
            .put("vhost", link.id().vhost())
            .put("name", link.id().name())
            .put("node", link.node())
            .put("state", link.state().wireName())
            .put("since", link.sinceMs())
            .put("error", link.error() == null ? null : PlainErrors.of(link.error()))
            .put("error_at", link.errorAtMs() == 0 ? null : Long.valueOf(link.errorAtMs()))
            .put("exactly_once", link.exactlyOnce())
            .put("forwarded", link.forwarded())
            .put("skipped", link.skipped())
            .put("parked", link.parked())
            .put("rate", link.rate())
            .put("backlog", link.backlog())
            .put("lag_ms", link.lagMs());
    json.set("source", json(link.source()));
    return json.set("destination", json(link.destination()));
  }

  private static ObjectNode json(LinkStatus.End end) {
    return Json.object()
        .put("uri", end.uri())
        .put("site", end.site())
        .put("queue", end.queue())
        .put("exchange", end.exchange());
  }
}
