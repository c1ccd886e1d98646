package dev.warren.management.links;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.topology.Change;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.federation.link.Links;
import dev.warren.federation.shovel.Shovel;
import dev.warren.federation.shovel.Shovels;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** Shows, deletes and restarts shovels, in the form of RabbitMQ's API. */
final class ShovelRoutes {
  private static final String ONE = "/api/shovels/vhost/:vhost/:name";
  static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd H:mm:ss").withZone(ZoneOffset.UTC);

  private final LinkRoutes all;
  private final Links links;

  ShovelRoutes(LinkRoutes all, Links links) {
    this.all = all;
    this.links = links;
  }

  void declare(Routes routes) {
    for (String path : List.of("/api/shovels", "/api/shovels/:vhost")) {
      routes.get(path, LinkRoutes.VIEW).blocking(this::list);
    }
    routes
        .get(ONE, LinkRoutes.VIEW)
        .blocking(request -> Listing.one(request, json(named(request))));
    routes.delete(ONE, LinkRoutes.CONTROL, "shovel.delete").blocking(this::delete);
    routes
        .delete(ONE + "/restart", LinkRoutes.CONTROL, "shovel.restart")
        .blocking(request -> all.restart(named(request)));
  }

  private LinkStatus named(Request request) {
    return all.named(request, Shovels.KIND);
  }

  private Response list(Request request) {
    return Listing.of(
        request,
        all.visible(request).stream()
            .filter(link -> link.id().kind().equals(Shovels.KIND))
            .map(this::json)
            .toList(),
        "vhost",
        "name");
  }

  private Response delete(Request request) {
    LinkId id = named(request).id();
    if (request.topology().parameter(id.vhost(), ShovelJson.COMPONENT, id.name()) == null) {
      throw HttpError.badRequest("the " + id + " comes from a file; remove it there and reload");
    }
    request.commit(new Change.RemoveParameter(id.vhost(), ShovelJson.COMPONENT, id.name()));
    return Response.NO_CONTENT;
  }

  private ObjectNode json(LinkStatus link) {
    // Every node knows the dynamic ones, so one that this node lacks is in another's files.
    Shovel shovel = links.find(link.id()) instanceof Shovel known ? known : null;
    boolean up = link.state() == State.RUNNING || link.state() == State.BLOCKED;
    ObjectNode json =
        Json.object()
            .put("node", link.node())
            .put("timestamp", TIME.format(Instant.ofEpochMilli(link.sinceMs())))
            .put("name", link.id().name())
            .put("vhost", link.id().vhost())
            .put("type", shovel == null || shovel.isStatic() ? "static" : "dynamic")
            .put("state", link.state().ofShovel())
            .put(
                "reason",
                link.state().isFailing() ? link.error() : up ? null : link.state().wireName())
            .put("blocked_status", up ? link.state().wireName() : null)
            .put("forwarded", link.forwarded())
            .put("pending", link.backlog());
    end(json, "src_", link.source());
    end(json, "dest_", link.destination());
    if (shovel != null) {
      ShovelSpec.Source source = shovel.definition().source();
      address(json, "src_", source.uris());
      address(json, "dest_", shovel.definition().destination().uris());
      json.put("src_exchange_key", source.exchange() == null ? null : source.exchangeKey())
          .put("dest_exchange_key", shovel.definition().destination().exchangeKey());
      if (source.deleteAfter() == ShovelSpec.Source.NEVER) {
        json.put("remaining", "unlimited").put("remaining_unacked", "unlimited");
      }
    }
    json.removeIf(JsonNode::isNull);
    return json;
  }

  private static void address(ObjectNode json, String side, List<BrokerUri> uris) {
    String address = uris.get(0).address();
    if (address != null) {
      json.put(side + "protocol", "amqp10").put(side + "address", address);
    }
  }

  private static void end(ObjectNode json, String side, LinkStatus.End end) {
    json.put(side + "uri", end.uri())
        .put(side + "protocol", "amqp091")
        .put(side + "queue", end.exchange() == null ? end.queue() : null)
        .put(side + "exchange", end.exchange());
  }
}
