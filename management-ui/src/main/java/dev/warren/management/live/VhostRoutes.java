package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.definitions.VhostJson;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.report.VhostReport;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Shows virtual hosts, with their totals. */
final class VhostRoutes {
  private VhostRoutes() {}

  static void declare(Routes routes) {
    routes.get("/api/vhosts", Rule.MANAGEMENT.seeingVhost()).blocking(VhostRoutes::list);
    routes.get("/api/vhosts/:vhost", Rule.MANAGEMENT.seeingVhost()).blocking(VhostRoutes::one);
  }

  private static Response list(Request request) {
    Map<String, VhostReport> sums =
        Reports.ask(request, Reports.visible(request, Part.VHOSTS)).stream()
            .flatMap(node -> node.vhosts().stream())
            .collect(Collectors.toMap(VhostReport::name, Function.identity(), VhostReport::plus));
    return Listing.of(
        request,
        request.vhosts().stream()
            .map(
                vhost ->
                    HiddenStats.of(
                        request,
                        json(
                            request,
                            vhost,
                            sums.getOrDefault(vhost.name(), VhostReport.empty(vhost.name())))))
            .toList());
  }

  private static Response one(Request request) {
    StatsHistory history = new StatsHistory(request);
    history.gather(request, Reports.visible(request, Part.VHOSTS));
    ObjectNode json = json(request, request.vhost(), history.now());
    history.putLengths(json);
    history.putBytes(json);
    history.putCounts(json.putObject("message_stats"), Stats.OF_CHANNEL);
    return Listing.one(request, HiddenStats.of(request, json));
  }

  private static ObjectNode json(Request request, VirtualHost vhost, VhostReport sum) {
    ObjectNode json =
        VhostJson.write(vhost.definition())
            .put("tracing", vhost.definition().tracing())
            .put(VhostJson.PROTECTED, vhost.definition().protectedFromDeletion())
            .put("messages", sum.depth().messages())
            .put("messages_ready", sum.depth().ready())
            .put("messages_unacknowledged", sum.depth().unacked());
    if (vhost.definition().defaultQueueType() == null) {
      String type = request.broker().services().limits().defaultQueueType().wireName();
      json.put("default_queue_type", type)
          .withObjectProperty("metadata")
          .put("default_queue_type", type);
    }
    ObjectNode states = json.putObject("cluster_state");
    request
        .broker()
        .nodes()
        .all()
        .forEach(node -> states.put(node.name(), node.running() ? "running" : "nodedown"));
    Stats.put(json, Stats.BYTES, sum.throughput());
    Stats.putMessageStats(json, Stats.OF_CHANNEL, sum.throughput());
    return json;
  }
}
