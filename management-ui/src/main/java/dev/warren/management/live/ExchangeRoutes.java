package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.report.ExchangeReport;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Shows exchanges, with what clients have published to them. */
final class ExchangeRoutes {
  private record Key(String vhost, String name) {}

  private final Trends<Key> trends = new Trends<>();

  void declare(Routes routes) {
    Rule rule = Rule.MANAGEMENT.seeingVhost();
    routes.get("/api/exchanges", rule).blocking(this::list);
    routes.get("/api/exchanges/:vhost", rule).blocking(this::list);
    routes.get("/api/exchanges/:vhost/:name", rule).blocking(this::one);
  }

  private Response one(Request request) {
    ObjectNode json = json(request, request.vhost(), request.exchange(), flows(request));
    Queue waiting = request.exchange().delayQueue();
    if (waiting != null) {
      length(request, waiting).ifPresent(messages -> json.put("messages_delayed", messages));
    }
    Stats.putNoPairs(json, "incoming", "outgoing");
    return Listing.one(request, json);
  }

  /** How many messages wait in the exchange's hidden queue, unless its node does not answer. */
  private static Optional<Long> length(Request request, Queue waiting) {
    return Reports.ask(request, Reports.visible(request, Part.QUEUES).ofQueue(waiting.id()))
        .stream()
        .flatMap(node -> node.queues().stream())
        .map(report -> report.depth().messages())
        .reduce(Long::sum);
  }

  private Response list(Request request) {
    Map<Key, Throughput> flows = flows(request);
    List<Listing.Row> rows = new ArrayList<>();
    for (VirtualHost vhost : request.vhosts()) {
      for (Exchange exchange : vhost.exchanges()) {
        rows.add(
            new Listing.Row(
                vhost.name(), exchange.name(), () -> json(request, vhost, exchange, flows)));
      }
    }
    return Listing.ofRows(request, rows);
  }

  private static Map<Key, Throughput> flows(Request request) {
    return Reports.ask(request, Reports.visible(request, Part.EXCHANGES)).stream()
        .flatMap(node -> node.exchanges().stream())
        .collect(
            Collectors.toMap(
                each -> new Key(each.vhost(), each.name()),
                ExchangeReport::throughput,
                Throughput::plus));
  }

  private ObjectNode json(
      Request request, VirtualHost vhost, Exchange exchange, Map<Key, Throughput> flows) {
    ExchangeDefinition definition = exchange.definition();
    ObjectNode json =
        Json.object()
            .put("name", definition.name())
            .put("vhost", definition.vhost())
            .put("type", definition.type())
            .put("durable", definition.durable())
            .put("auto_delete", definition.autoDelete())
            .put("internal", definition.internal());
    json.set("arguments", TableJson.write(definition.arguments()));
    Policies policies = vhost.policies().over(definition.arguments());
    policies.matchingExchange(definition.name()).stream()
        .findFirst()
        .ifPresent(
            policy ->
                json.put("policy", policy.name())
                    .set(
                        "effective_policy_definition",
                        TableJson.write(policies.forExchange(definition.name()))));
    Key key = new Key(vhost.name(), definition.name());
    Throughput flow = flows.getOrDefault(key, Throughput.NONE);
    if (HiddenStats.applyTo(request)) {
      return json;
    }
    Stats.putMessageStats(json, Stats.OF_EXCHANGE, flow);
    if (request.query("msg_rates_age") != null) {
      long nowMs = request.broker().services().clock().millis();
      trends
          .observe(key, new Trends.Reading(nowMs, QueueDepth.NONE, flow))
          .ifPresent(span -> span.putCounts(json, Stats.OF_EXCHANGE));
    }
    return json;
  }
}
