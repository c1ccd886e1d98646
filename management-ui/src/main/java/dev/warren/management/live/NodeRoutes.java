package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Nodes;
import dev.warren.broker.counting.Latency;
import dev.warren.broker.insight.NodeReport;
import dev.warren.broker.insight.Question;
import dev.warren.broker.insight.Question.Part;
import dev.warren.broker.insight.Vitals;
import dev.warren.management.http.Answer;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The members of the cluster, running or not. */
final class NodeRoutes {
  private NodeRoutes() {}

  static void declare(Routes routes) {
    routes
        .get("/api/nodes", Rule.MONITORING)
        .blocking(request -> Listing.of(request, nodes(request)));
    routes.get("/api/nodes/:name", Rule.MONITORING).blocking(NodeRoutes::one);
  }

  private static Answer one(Request request) {
    return Listing.one(
        request,
        nodes(request).stream()
            .filter(node -> node.path("name").asText().equals(request.path("name")))
            .findAny()
            .orElseThrow(HttpError::notFound));
  }

  private static List<ObjectNode> nodes(Request request) {
    Map<String, NodeReport> reports =
        Reports.ask(request, Question.about(Part.VITALS, Part.VHOSTS)).stream()
            .collect(Collectors.toMap(NodeReport::node, Function.identity()));
    return request.broker().nodes().all().stream()
        .map(node -> json(node, reports.get(node.name())))
        .toList();
  }

  private static ObjectNode json(Nodes.Status node, @Nullable NodeReport report) {
    ObjectNode json =
        Json.object()
            .put("name", node.name())
            .put("type", "disc")
            .put("running", report != null)
            .put("address", node.address())
            .put("being_drained", node.draining())
            .put("leaving", node.retiring());
    // Raft leaves no side of a partition to go its own way.
    json.putArray("partitions");
    if (report != null) {
      putVitals(json, Objects.requireNonNull(report.vitals()));
      json.put("rates_mode", "basic").put("queue_leaders", report.depth().queues());
      json.put("sockets_used", report.flow().connections());
      Figures.put(json, Figures.CHURN, report.flow());
    }
    return json;
  }

  private static void putVitals(ObjectNode json, Vitals vitals) {
    json.put("os_pid", Long.toString(vitals.pid()))
        .put("uptime", vitals.uptimeMs())
        .put("processors", vitals.processors())
        .put("mem_used", vitals.memoryUsed())
        .put("mem_limit", vitals.memoryLimit())
        .put("mem_alarm", vitals.memoryAlarm())
        .put("disk_free", vitals.diskFree())
        .put("disk_free_limit", vitals.diskFreeLimit())
        .put("disk_free_alarm", vitals.diskAlarm())
        .put("fd_used", vitals.openFiles())
        .put("fd_total", vitals.mostOpenFiles())
        .put("db_dir", vitals.dataDirectory())
        .put("io_sync_count", vitals.syncs().count())
        .put("io_sync_avg_time", averageMs(vitals.syncs()))
        .put("commit_count", vitals.commits().count())
        .put("commit_avg_time", averageMs(vitals.commits()));
    vitals.drops().forEach(json.putObject("messages_dropped")::put);
  }

  private static double averageMs(Latency.Reading latency) {
    return Math.round(latency.totalNanos() / 1e3 / Math.max(1, latency.count())) / 1e3;
  }
}
