package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import dev.warren.routing.ExchangeType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Serves {@code /api/overview}: the totals of the cluster, or of the virtual hosts that the caller
 * may see.
 */
final class OverviewRoute {
  private final ManagementOptions options;

  OverviewRoute(ManagementOptions options) {
    this.options = options;
  }

  void declare(Routes routes) {
    routes.get("/api/overview", Rule.MANAGEMENT.seeingVhost()).blocking(this::overview);
  }

  private Response overview(Request request) {
    StatsHistory history = new StatsHistory(request);
    List<NodeReport> nodes =
        history.gather(request, Reports.visible(request, Part.VHOSTS, Part.VITALS));
    ObjectNode json =
        product(request)
            .put("majority", request.broker().nodes().hasMajority())
            .put("partial", history.missingParts().exist())
            .put("missing_queues", history.missingParts().queues())
            .set("missing_nodes", Json.texts(history.missingParts().nodes()));
    history.putCounts(json.putObject("message_stats"), Stats.OF_CHANNEL);
    history.putCounts(json.putObject("churn_rates"), Stats.CHURN);
    history.putLengths(json.putObject("queue_totals"));
    List<VirtualHost> vhosts = request.vhosts();
    json.putObject("object_totals")
        .put("connections", history.now().throughput().connections())
        .put("channels", history.now().throughput().channels())
        .put("consumers", history.now().depth().consumers())
        .put("exchanges", vhosts.stream().mapToLong(vhost -> vhost.exchanges().size()).sum())
        .put(
            "queues",
            vhosts.stream()
                .flatMap(vhost -> vhost.queues().stream())
                .filter(QueueRoutes::isShown)
                .count());
    if (request.caller().is(UserTag.MONITORING)) {
      json.set("listeners", Json.array(nodes.stream().flatMap(OverviewRoute::listeners).toList()));
      json.set(
          "contexts",
          Json.array(nodes.stream().flatMap(node -> ProductJson.contexts(options, node)).toList()));
    }
    return Listing.one(request, HiddenStats.of(request, json));
  }

  private ObjectNode product(Request request) {
    ObjectNode json =
        ProductJson.putVersions(Json.object(), options)
            .put("management_version", Monitoring.RABBITMQ_VERSION)
            .put("cluster_name", options.clusterName(request.topology()))
            .put("node", request.broker().nodes().self())
            .put("rates_mode", "basic")
            .put("disable_stats", HiddenStats.applyTo(request))
            .put("enable_queue_totals", HiddenStats.leaveQueueTotals(request))
            .put(
                "require_definition_json_extension",
                options.restricts(Restriction.UPLOADS_WITHOUT_JSON_EXTENSION))
            .put("statistics_db_event_queue", 0)
            .put(
                "is_op_policy_updating_enabled",
                !options.restricts(Restriction.OPERATOR_POLICY_CHANGES))
            .put(
                "default_queue_type",
                request.broker().services().limits().defaultQueueType().wireName());
    Parameter tags = request.topology().parameter(Parameter.GLOBAL, "", "cluster_tags");
    json.set(
        "cluster_tags", tags != null && tags.value().isObject() ? tags.value() : Json.object());
    options.nodeTags().forEach(json.putObject("node_tags")::put);
    var types = json.putArray("exchange_types");
    Stream.concat(
            Stream.of(ExchangeType.values())
                .filter(type -> type != ExchangeType.FEDERATION_UPSTREAM)
                .map(ExchangeType::wireName),
            Stream.of(ExchangeDefinition.DELAYED_TYPE))
        .forEach(
            type ->
                types
                    .addObject()
                    .put("name", type)
                    .put("description", type + " exchange")
                    .put("enabled", true));
    return json;
  }

  private static Stream<ObjectNode> listeners(NodeReport node) {
    return Objects.requireNonNull(node.process()).listeners().stream()
        .map(listener -> json(node.node(), listener));
  }

  static ObjectNode json(String node, ProcessReport.Listener listener) {
    return Json.object()
        .put("node", node)
        .put("protocol", listener.protocol())
        .put("ip_address", listener.host())
        .put("port", listener.port())
        .put("tls", listener.tls());
  }
}
