package dev.warren.management.links;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.federation.link.Links;
import dev.warren.federation.upstream.Federation;
import dev.warren.federation.upstream.FederationLink;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Shows and restarts federation links, in the form of RabbitMQ's API. */
final class FederationRoutes {
  private static final String BASE = "/api/federation-links";

  private final LinkRoutes all;
  private final Links links;

  FederationRoutes(LinkRoutes all, Links links) {
    this.all = all;
    this.links = links;
  }

  void declare(Routes routes) {
    for (String path : List.of(BASE, BASE + "/:vhost")) {
      routes.get(path, LinkRoutes.VIEW).blocking(request -> list(request, visible(request)));
      routes
          .get(path + "/state/down", LinkRoutes.VIEW)
          .blocking(request -> list(request, visible(request).filter(FederationRoutes::isDown)));
    }
    routes
        .delete(BASE + "/vhost/:vhost/:id/:node/restart", LinkRoutes.CONTROL, "federation.restart")
        .blocking(this::restart);
  }

  private Stream<LinkStatus> visible(Request request) {
    return all.visible(request).stream().filter(link -> link.id().kind().equals(Federation.KIND));
  }

  private Response list(Request request, Stream<LinkStatus> shown) {
    return Listing.of(
        request, shown.map(this::json).toList(), "vhost", "upstream", "exchange", "queue");
  }

  /** The node in the path is not looked at, since the link may have moved. */
  private Response restart(Request request) {
    return all.restart(
        visible(request)
            .filter(link -> idOf(link).equals(request.path("id")))
            .findAny()
            .orElseThrow(HttpError::notFound));
  }

  private static boolean isDown(LinkStatus link) {
    return link.state() != State.STARTING && link.state() != State.RUNNING;
  }

  private static String idOf(LinkStatus link) {
    UUID digest = UUID.nameUUIDFromBytes(link.id().toString().getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) digest.getLeastSignificantBits());
  }

  private ObjectNode json(LinkStatus link) {
    boolean ofQueue = link.destination().queue() != null;
    ObjectNode json =
        Json.object()
            .put("node", link.node())
            .put("id", idOf(link))
            .put("vhost", link.id().vhost())
            .put("type", ofQueue ? "queue" : "exchange")
            .put("exchange", link.destination().exchange())
            .put("upstream_exchange", link.source().exchange())
            .put("queue", link.destination().queue())
            .put("upstream_queue", link.source().queue())
            .put("uri", link.source().uri())
            .put("status", link.state().ofFederation())
            .put("error", link.failure())
            .put("timestamp", ShovelRoutes.TIME.format(Instant.ofEpochMilli(link.sinceMs())));
    if (links.find(link.id()) instanceof FederationLink known) {
      json.put("upstream", known.upstream().name())
          .put("consumer_tag", ofQueue ? known.upstream().consumerTag() : null);
    }
    // Telegraf takes a link's traffic from here.
    json.putObject("local_channel")
        .putObject("message_stats")
        .put("publish", link.forwarded())
        .put("confirm", link.forwarded());
    json.removeIf(JsonNode::isNull);
    return json;
  }
}
