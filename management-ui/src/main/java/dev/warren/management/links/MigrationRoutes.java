package dev.warren.management.links;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Change;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MigrationSpec;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.Links;
import dev.warren.federation.migration.Migrations;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Sets and shows the queues that {@code warren migrate} carries over. Only an administrator may,
 * since their links fill queues whatever the permissions say.
 */
final class MigrationRoutes {
  private static final String PATH = "/api/migration";

  private final Links links;

  MigrationRoutes(Links links) {
    this.links = links;
  }

  void declare(Routes routes) {
    routes.get(PATH, Rule.ADMINISTRATOR).blocking(this::list);
    routes.put(PATH, Rule.ADMINISTRATOR, "migration.put").blocking(this::replace);
    routes.post(PATH + "/probe", Rule.ADMINISTRATOR, "migration.probe").blocking(this::probe);
  }

  private Response list(Request request) {
    Map<LinkId, LinkStatus> statuses =
        LinkRoutes.statuses(links, request).stream()
            .collect(Collectors.toMap(LinkStatus::id, status -> status));
    List<ObjectNode> rows = new ArrayList<>();
    for (MigrationSpec spec : Migrations.all(request.topology())) {
      LinkStatus status = statuses.get(Migrations.idOf(spec));
      if (status != null) {
        JsonNode saved = Migrations.saved(links, spec);
        rows.add(
            LinkRoutes.json(status)
                .put("waiting", saved.path("waiting").textValue())
                .put("possible_repeats", saved.path("repeats").asLong()));
      }
    }
    return Listing.of(request, rows, "vhost", "name");
  }

  private Response replace(Request request) {
    JsonNode body = request.json();
    JsonNode vhosts = body.path("vhosts");
    if (!body.path("queues").isArray() || !vhosts.isArray()) {
      throw HttpError.badRequest("'vhosts' and 'queues' must be lists");
    }
    Set<String> chosen = vhosts.valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    List<MigrationSpec> wanted =
        body.path("queues")
            .valueStream()
            .map(entry -> MigrationSpec.read(Fields.of(entry)))
            .toList();
    request.auditAhead(wanted.size() + " queues");
    List<Change> changes = Migrations.replace(request.topology(), chosen::contains, wanted);
    if (!changes.isEmpty()) {
      request.commit(changes.toArray(Change[]::new));
    }
    return Response.NO_CONTENT;
  }

  /** Answers who is at a URI, as this node sees it, or why it cannot log in there. */
  private Response probe(Request request) {
    BrokerUri uri = MigrationSpec.readUri(request.fields());
    request.auditAs(uri.shown());
    return Response.json(
        links
            .probe(uri, MigrationSpec.KIND + " 'probe'")
            .thenApply(server -> Json.object().put("cluster_name", server.text("cluster_name")))
            .exceptionally(failure -> Json.object().put("error", Failures.describe(failure)))
            .join());
  }
}
