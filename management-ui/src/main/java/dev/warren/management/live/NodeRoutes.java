package dev.warren.management.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.counting.Latency;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.MemoryReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows the members of the cluster, running or not. */
final class NodeRoutes {
  private NodeRoutes() {}

  static void declare(Routes routes) {
    routes
        .get("/api/nodes", Rule.MONITORING)
        .blocking(request -> Listing.of(request, nodes(request)));
    routes.get("/api/nodes/:name", Rule.MONITORING).blocking(NodeRoutes::one);
    String memory = "/api/nodes/:name/memory";
    routes.get(memory, Rule.MONITORING).blocking(request -> memory(request, MemoryJson::inBytes));
    routes
        .get(memory + "/relative", Rule.MONITORING)
        .blocking(request -> memory(request, MemoryJson::inPercent));
    // This frees RabbitMQ's database of statistics. Warren has none, since it gathers them when
    // asked.
    routes.delete("/api/reset", Rule.ADMINISTRATOR, "statistics.reset").blocking(NodeRoutes::reset);
    routes
        .delete("/api/reset/:name", Rule.ADMINISTRATOR, "statistics.reset")
        .blocking(NodeRoutes::reset);
  }

  /** The process of the path's node. Empty if that is a member which does not answer. */
  private static Optional<ProcessReport> process(Request request) {
    String node = request.node("name").name();
    return Reports.ask(request, ReportRequest.about(Part.VITALS)).stream()
        .filter(report -> report.node().equals(node))
        .findAny()
        .map(NodeReport::process);
  }

  private static Response memory(Request request, Function<MemoryReport, JsonNode> format) {
    JsonNode memory =
        process(request)
            .map(ProcessReport::memory)
            .map(format)
            .orElse(TextNode.valueOf("not_available"));
    return Response.json(Json.object().set("memory", memory));
  }

  private static Response reset(Request request) {
    if (request.hasPath("name") && !request.node("name").running()) {
      throw HttpError.notFound();
    }
    return Response.NO_CONTENT;
  }

  private static Response one(Request request) {
    return Listing.one(
        request,
        nodes(request).stream()
            .filter(node -> node.path("name").asText().equals(request.path("name")))
            .findAny()
            .orElseThrow(HttpError::notFound));
  }

  private static List<ObjectNode> nodes(Request request) {
    Map<String, NodeReport> reports =
        Reports.ask(request, ReportRequest.about(Part.VITALS, Part.VHOSTS)).stream()
            .collect(Collectors.toMap(NodeReport::node, Function.identity()));
    return request.broker().nodes().all().stream()
        .map(node -> json(request, node, reports.get(node.name())))
        .toList();
  }

  private static ObjectNode json(Request request, Nodes.Status node, @Nullable NodeReport report) {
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
      ProcessReport process = Objects.requireNonNull(report.process());
      putProcess(json, process);
      ProductJson.putNode(json, request.options(), report);
      if (request.flag("memory")) {
        json.set("memory", MemoryJson.inBytes(process.memory()));
      }
      json.put("rates_mode", "basic").put("queue_leaders", report.depth().queues());
      json.put("sockets_used", report.throughput().connections());
      Stats.put(json, Stats.CHURN, report.throughput());
    }
    return json;
  }

  private static void putProcess(ObjectNode json, ProcessReport process) {
    json.put("os_pid", Long.toString(process.pid()))
        .put("uptime", process.uptimeMs())
        .put("processors", process.processors())
        .put("mem_used", process.memoryUsed())
        .put("mem_limit", process.memoryLimit())
        .put("mem_alarm", process.memoryAlarm())
        .put("disk_free", process.diskFree())
        .put("disk_free_limit", process.diskFreeLimit())
        .put("disk_free_alarm", process.diskAlarm())
        .put("fd_used", process.openFiles())
        .put("fd_total", process.mostOpenFiles())
        .put("sockets_total", process.mostOpenFiles())
        .put("proc_used", process.threads())
        // The JVM neither limits its threads nor schedules them.
        .put("proc_total", Integer.MAX_VALUE)
        .put("run_queue", 0)
        .put("db_dir", process.dataDirectory())
        .put("io_sync_count", process.syncs().count())
        .put("io_sync_avg_time", averageMs(process.syncs()))
        .put("commit_count", process.commits().count())
        .put("commit_avg_time", averageMs(process.commits()));
    process.drops().forEach(json.putObject("messages_dropped")::put);
  }

  private static double averageMs(Latency.Reading latency) {
    return Math.round(latency.totalNanos() / 1e3 / Math.max(1, latency.count())) / 1e3;
  }
}
