package dev.warren.management.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.QueueReport;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows queues, with the statistics that their leaders report. */
final class QueueRoutes {
  /** What the nodes have said about some queues. */
  private static final class QueueReports {
    final Map<Long, QueueReport> reports = new HashMap<>();
    final Map<Long, String> leaders = new HashMap<>();
    final Replicas replicas;
    final long nowMs;
    final boolean lengthSamples;
    final boolean countSamples;

    QueueReports(Request request, List<NodeReport> nodes) {
      lengthSamples = request.query("lengths_age") != null;
      countSamples = request.query("msg_rates_age") != null;
      replicas = new Replicas(request.broker().nodes(), nodes);
      nowMs = request.broker().services().clock().millis();
      for (NodeReport node : nodes) {
        for (QueueReport queue : node.queues()) {
          reports.merge(queue.id(), queue, QueueReport::plus);
          if (!queue.leaving()) {
            leaders.put(queue.id(), node.node());
          }
        }
      }
    }
  }

  private static final long IDLE_AFTER_MS = 5_000;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final Trends<Long> trends = new Trends<>();

  void declare(Routes routes) {
    Rule rule = Rule.MANAGEMENT.seeingVhost();
    routes.get("/api/queues", rule).blocking(this::list);
    routes.get("/api/queues/detailed", rule).blocking(this::list);
    routes.get("/api/queues/:vhost", rule).blocking(this::list);
    routes.get("/api/users/:user/queues", rule).blocking(this::list);
    routes.get("/api/queues/:vhost/:name", rule).blocking(this::one);
  }

  private Response list(Request request) {
    // Listed first, since a queue that is declared after the nodes report would seem to be down.
    List<Listing.Row> rows = new ArrayList<>();
    Map<VirtualHost, List<Queue>> queues = new LinkedHashMap<>();
    request
        .vhosts()
        .forEach(
            vhost ->
                queues.put(
                    vhost,
                    vhost.queues().stream().filter(queue -> isListed(request, queue)).toList()));
    QueueReports reported =
        new QueueReports(
            request, Reports.ask(request, Reports.visible(request, Part.QUEUES, Part.MIRRORS)));
    queues.forEach(
        (vhost, its) -> {
          for (Queue queue : its) {
            if (request.topology().queue(queue.id()) != null) {
              rows.add(
                  new Listing.Row(
                      vhost.name(),
                      queue.name(),
                      () -> brief(queue, reported),
                      () -> HiddenStats.ofQueue(request, json(vhost, queue, reported))));
            }
          }
        });
    return Listing.ofRows(request, rows);
  }

  private static boolean isListed(Request request, Queue queue) {
    return isShown(queue)
        && (!request.hasPath("user")
            || request.path("user").equals(queue.definition().declaredBy()));
  }

  static boolean isShown(Queue queue) {
    return queue.definition().role() == QueueDefinition.Role.ORDINARY;
  }

  private Response one(Request request) {
    Queue queue = request.queue();
    if (!isShown(queue)) {
      throw HttpError.notFound();
    }
    List<NodeReport> nodes =
        Reports.ask(
            request,
            Reports.visible(request, Part.QUEUES, Part.MIRRORS, Part.CONNECTIONS)
                .ofQueue(queue.id()));
    ObjectNode json = json(request.vhost(), queue, new QueueReports(request, nodes));
    List<ConnectionJson> clients = ConnectionJson.all(nodes);
    List<ObjectNode> consumers =
        clients.stream()
            .flatMap(client -> client.consumers(id -> id == queue.id() ? queue : null))
            .toList();
    json.set("consumer_details", Json.array(consumers));
    Stats.putNoPairs(json, "incoming", "deliveries");
    json.set(
        "effective_settings",
        TableJson.write(queue.settings().asPolicy(queue.definition().type())));
    json.put("exclusive_consumer_tag", tagOf(consumers, "exclusive"));
    json.put(
        "single_active_consumer_tag",
        queue.settings().singleActiveConsumer() ? tagOf(consumers, "active") : null);
    clients.stream()
        .filter(client -> client.report().session().equals(queue.definition().owner()))
        .forEach(owner -> json.set("owner_pid_details", owner.details()));
    return Listing.one(request, HiddenStats.ofQueue(request, json));
  }

  private static @Nullable String tagOf(List<ObjectNode> consumers, String flag) {
    return consumers.stream()
        .filter(consumer -> consumer.path(flag).asBoolean())
        .map(consumer -> consumer.path("consumer_tag").asText())
        .findFirst()
        .orElse(null);
  }

  /** The fields that lists are mostly sorted by. */
  private static ObjectNode brief(Queue queue, QueueReports reported) {
    ObjectNode json =
        Json.object().put("name", queue.name()).put("vhost", queue.definition().vhost());
    QueueReport report = reported.reports.get(queue.id());
    if (report != null && !reported.countSamples) {
      json.putObject("message_stats");
      putCounts(json, queue.definition(), report);
    }
    return json;
  }

  private ObjectNode json(VirtualHost vhost, Queue queue, QueueReports reported) {
    QueueDefinition definition = queue.definition();
    ObjectNode json =
        Json.object()
            .put("name", definition.name())
            .put("vhost", definition.vhost())
            .put("type", definition.type().wireName())
            .put("durable", definition.durable())
            .put("auto_delete", definition.autoDelete())
            .put("exclusive", definition.owner() != null)
            .put("internal", false);
    json.set("arguments", TableJson.write(definition.arguments()));
    for (Policy policy :
        vhost
            .policies()
            .over(definition.arguments())
            .matching(definition.name(), definition.type())) {
      String field = policy.operator() ? "operator_policy" : "policy";
      if (!json.has(field)) {
        json.put(field, policy.name());
      }
    }
    json.set(
        "effective_policy_definition",
        TableJson.write(
            vhost
                .policies()
                .over(definition.arguments())
                .forQueue(definition.name(), definition.type())));
    if (queue.settings().deliveryLimit() != QueueSettings.UNLIMITED
        && queue.settings().diesPastDeliveryLimit()) {
      json.put("delivery_limit", queue.settings().deliveryLimit());
    }
    String leader = reported.leaders.get(queue.id());
    json.put("state", leader == null ? "down" : queue.isPaused() ? "paused" : "running");
    putReplicas(json, definition, leader, reported.replicas);
    QueueReport report = reported.reports.get(queue.id());
    if (report != null) {
      putCounts(json, definition, report);
      putTimes(json, report, reported.nowMs);
      putTrends(json, report, reported);

      if (definition.type() == QueueType.STREAM) {
        json.put("missed", report.lags().stream().mapToLong(QueueReport.Lag::missed).sum());
      } else {
        json.put("consumer_capacity", report.consumerCapacity())
            .put("consumer_utilisation", report.consumerCapacity());
      }
      if (report.reserved() > 0) {
        json.put("messages_reserved", report.reserved());
      }
      if (report.waiting() != null) {
        json.set("waiting", waiting(report.waiting(), queue.settings().keyHeader() != null));
      }
    }
    return json;
  }

  private void putTrends(ObjectNode json, QueueReport report, QueueReports reported) {
    trends
        .observe(
            report.id(),
            new Trends.Reading(reported.nowMs, report.depth(), report.throughput().withoutRates()))
        .ifPresent(
            span -> {
              span.putLengths(json, reported.lengthSamples);
              if (reported.countSamples) {
                span.putCounts(json, Stats.OF_QUEUE);
              }
            });
  }

  private static ObjectNode waiting(QueueReport.Waiting waiting, boolean keyed) {
    String text =
        switch (waiting.reason()) {
          case LINK ->
              "A link has not been able to pass on the oldest message, and the rest wait behind it.";
          case FAILING ->
              (waiting.failures() == 0
                      ? "A message keeps failing"
                      : "A message has failed " + waiting.failures() + " times")
                  + (!waiting.inOrder()
                      ? ". It waits longer after each failure, while others pass."
                      : keyed
                          ? ", and the later ones of its key wait behind it."
                          : ", and the rest wait behind it to keep their order.");
        };
    return Json.object()
        .put("reason", waiting.reason().name().toLowerCase(Locale.ROOT))
        .put("in_order", waiting.inOrder())
        .put("failures", waiting.failures())
        .put("text", text);
  }

  private static void putReplicas(
      ObjectNode json, QueueDefinition queue, @Nullable String leader, Replicas known) {
    List<String> members = known.holders(queue.shard());
    List<Nodes.Copy> copies = known.copies(queue.shard());
    if (copies.isEmpty()) {
      copies = members.stream().map(node -> new Nodes.Copy(node, node.equals(leader), 0)).toList();
    }
    json.put("node", leader == null && !members.isEmpty() ? members.get(0) : leader)
        .put("leader", leader);
    json.set("members", Json.texts(members));
    json.set("online", nodesOf(copies.stream().filter(Nodes.Copy::online)));
    var replicas = json.putArray("replicas");
    for (Nodes.Copy copy : copies) {
      replicas
          .addObject()
          .put("node", copy.node())
          .put("leader", copy.node().equals(leader))
          .put("online", copy.online())
          .put("lag", copy.lagEntries());
    }
    if (queue.type() == QueueType.CLASSIC && copies.size() > 1) {
      List<Nodes.Copy> mirrors =
          copies.stream().filter(copy -> copy.online() && !copy.node().equals(leader)).toList();
      json.set("slave_nodes", nodesOf(mirrors.stream()));
      json.set("synchronised_slave_nodes", nodesOf(mirrors.stream().filter(Replicas::isCaughtUp)));
    }
  }

  private static JsonNode nodesOf(Stream<Nodes.Copy> copies) {
    return Json.texts(copies.map(Nodes.Copy::node).toList());
  }

  private static void putCounts(ObjectNode json, QueueDefinition definition, QueueReport report) {
    QueueDepth depth = report.depth();
    json.put("messages", depth.messages())
        .put("messages_ready", depth.ready())
        .put("messages_unacknowledged", depth.unacked())
        .put("message_bytes", depth.bytes())
        .put("message_bytes_ready", depth.readyBytes())
        .put("message_bytes_unacknowledged", depth.unackedBytes())
        .put("consumers", depth.consumers())
        .put("memory", report.indexBytes())
        .put(
            "backlog",
            definition.type() == QueueType.STREAM
                ? report.lags().stream().mapToLong(QueueReport.Lag::offsets).max().orElse(0)
                : depth.messages());
    Stats.putMessageStats(json, Stats.OF_QUEUE, report.throughput());
  }

  private static void putTimes(ObjectNode json, QueueReport report, long nowMs) {
    QueueReport.Oldest oldest = report.oldest();
    json.put("head_message_timestamp", oldest == null ? null : oldest.timestamp())
        .put(
            "head_message_age_ms",
            oldest == null ? null : Long.valueOf(Math.max(0, nowMs - oldest.publishedMs())));
    if (nowMs - report.activeMs() >= IDLE_AFTER_MS) {
      json.put("idle_since", TIME.format(Instant.ofEpochMilli(report.activeMs())));
    }
  }
}
