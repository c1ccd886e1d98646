package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.Broker;
import dev.warren.broker.login.Provider;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.ProcessReport;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves the health checks that need only what this node knows. */
final class NodeChecks {
  private static final String PATH = "/api/health/checks/";

  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "days",
          ChronoUnit.DAYS,
          "weeks",
          ChronoUnit.WEEKS,
          "months",
          ChronoUnit.MONTHS,
          "years",
          ChronoUnit.YEARS);

  /** Other names by which RabbitMQ knows a protocol. */
  private static final Map<String, String> PROTOCOLS =
      Map.of(
          "amqp10",
          "amqp",
          "amqp1.0",
          "amqp",
          "amqp1-0",
          "amqp",
          "amqp091",
          "amqp",
          "amqp0.9.1",
          "amqp",
          "amqp0-9-1",
          "amqp",
          "amqps",
          "amqp/ssl",
          "management",
          "http",
          "prometheus",
          "http/prometheus",
          "cluster",
          "clustering");

  private final Broker broker;
  private final Monitoring monitoring;

  NodeChecks(Broker broker) {
    this.broker = broker;
    this.monitoring = broker.monitoring();
  }

  void declare(Routes routes) {
    check(routes, "alarms", request -> alarms("in the cluster", node -> true));
    routes.get(PATH + "auth-backends", Rule.MANAGEMENT).async(request -> authBackends());
    check(routes, "local-alarms", request -> localAlarms());
    check(routes, "port-listener/:port", this::port);
    check(routes, "protocol-listener/:protocols", this::protocols);
    check(routes, "certificate-expiration/:within/:unit", this::certificates);
    check(
        routes,
        "is-in-service",
        request -> HealthAnswer.of(broker.services().runtime().closedBecause()));
    check(
        routes, "below-node-connection-limit", request -> HealthAnswer.of(connectionLimitError()));
    check(routes, "ready-to-serve-clients", request -> HealthAnswer.of(notReadyReason()));
    check(routes, "reached-target-cluster-size", request -> allRunning());
    for (String name :
        List.of("metadata-store/initialized", "metadata-store/initialized/with-data")) {
      check(
          routes,
          name,
          request ->
              HealthAnswer.of(broker.topology().isSeeded() ? null : "the topology is still empty"));
    }
    routes.get("/api/healthchecks/node", Rule.MANAGEMENT).blocking(request -> localAlarms());
    routes.get("/api/healthchecks/node/:node", Rule.MANAGEMENT).blocking(this::member);
  }

  private Response member(Request request) {
    Nodes.Status node = request.node("node");
    return node.running()
        ? alarms("on the node", node.name()::equals)
        : HealthAnswer.of("node " + node.name() + " is not running");
  }

  static void check(Routes routes, String name, Function<Request, Response> check) {
    routes.get(PATH + name, Rule.MANAGEMENT.seeingVhost()).blocking(check);
  }

  private CompletableFuture<Response> authBackends() {
    List<CompletableFuture<Optional<ObjectNode>>> faults =
        broker.authenticator().providers().stream().map(NodeChecks::fault).toList();
    return Futures.all(faults)
        .thenApply(
            done ->
                HealthAnswer.of(
                    "A login backend does not answer",
                    "backends",
                    faults.stream().flatMap(fault -> fault.join().stream()).toList()));
  }

  private static CompletableFuture<Optional<ObjectNode>> fault(Provider provider) {
    return provider
        .check()
        .thenApply(
            fault ->
                fault.map(
                    reason -> Json.object().put("backend", provider.name()).put("error", reason)));
  }

  private Response localAlarms() {
    return alarms("on the node", broker.nodes().self()::equals);
  }

  private Response alarms(String where, Predicate<String> counts) {
    List<ObjectNode> alarms = new ArrayList<>();
    for (Nodes.Status node : broker.nodes().all()) {
      String alarm = node.alarm();
      for (String resource : List.of("disk", "memory")) {
        if (alarm != null && alarm.contains(resource) && counts.test(node.name())) {
          alarms.add(Json.object().put("node", node.name()).put("resource", resource));
        }
      }
    }
    return HealthAnswer.of("There are alarms in effect " + where, "alarms", alarms);
  }

  private Response port(Request request) {
    int port = number(request.path("port"), "Invalid port");
    if (monitoring.listeners().stream().anyMatch(listener -> listener.port() == port)) {
      return HealthAnswer.ok(Json.object().put("port", port));
    }
    ObjectNode details = Json.object().put("missing", port);
    monitoring.listeners().stream()
        .map(ProcessReport.Listener::port)
        .forEach(details.putArray("ports")::add);
    return HealthAnswer.failed("No active listener", details);
  }

  private static int number(String text, String refusal) {
    if (!text.matches("[0-9]{1,6}")) {
      throw HttpError.badRequest(refusal);
    }
    return Integer.parseInt(text);
  }

  private Response protocols(Request request) {
    List<String> active =
        monitoring.listeners().stream()
            .map(ProcessReport.Listener::protocol)
            .distinct()
            .sorted()
            .toList();
    List<String> missing =
        Stream.of(request.path("protocols").toLowerCase(Locale.ROOT).split(",", -1))
            .map(name -> PROTOCOLS.getOrDefault(name, name))
            .filter(name -> !active.contains(name))
            .toList();
    ObjectNode details = Json.object().set("protocols", Json.texts(active));
    return missing.isEmpty()
        ? HealthAnswer.ok(details)
        : HealthAnswer.failed("No active listener", details.set("missing", Json.texts(missing)));
  }

  private Response certificates(Request request) {
    ChronoUnit unit = UNITS.get(request.path("unit").toLowerCase(Locale.ROOT));
    if (unit == null) {
      throw HttpError.badRequest(
          "Time unit not recognised. Supported units: days, weeks, months, years.");
    }
    Instant limit =
        ZonedDateTime.now(ZoneOffset.UTC)
            .plus(number(request.path("within"), "Invalid number of units"), unit)
            .toInstant();
    List<ObjectNode> expiring = new ArrayList<>();
    for (ProcessReport.Listener listener : monitoring.listeners()) {
      Instant expiry = monitoring.certificateExpiry(listener);
      if (expiry != null && expiry.isBefore(limit)) {
        expiring.add(
            OverviewRoute.json(broker.nodes().self(), listener)
                .put("certificate_expires_on", expiry.toString()));
      }
    }
    return HealthAnswer.of("Certificates expiring", "expired", expiring);
  }

  private @Nullable String connectionLimitError() {
    return monitoring.hasRoomForAConnection() ? null : "node connection limit is reached";
  }

  /** Why a load balancer should send no client here, or null. */
  private @Nullable String notReadyReason() {
    String closedReason = broker.services().runtime().closedBecause();
    if (closedReason != null) {
      return closedReason;
    } else if (monitoring.listeners().stream()
        .noneMatch(listener -> listener.protocol().startsWith("amqp"))) {
      return "no AMQP listener is open";
    } else if (!broker.nodes().hasMajority()) {
      return "this node cannot reach a majority of its cluster";
    }
    return connectionLimitError();
  }

  private Response allRunning() {
    return HealthAnswer.of(
        "Some members of the cluster are not running",
        "nodes",
        broker.nodes().all().stream()
            .filter(node -> !node.running())
            .map(node -> TextNode.valueOf(node.name()))
            .toList());
  }
}
