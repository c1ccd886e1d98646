package dev.warren.management.live;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.counting.ConsumerTimeout;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lists connections, channels, sessions and consumers, and closes connections. Without {@code
 * monitoring}, users see their own.
 */
final class ClientRoutes {
  private static final String DEFAULT_REASON = "Closed via management plugin";

  private ClientRoutes() {}

  static void declare(Routes routes) {
    Rule rule = Rule.MANAGEMENT.seeingVhost();
    for (String scope : List.of("/api", "/api/vhosts/:vhost")) {
      routes
          .get(scope + "/connections", rule)
          .blocking(request -> connections(request, own(request)));
      routes.get(scope + "/channels", rule).blocking(request -> channels(request, own(request)));
    }
    routes
        .get("/api/connections/:name", rule)
        .blocking(request -> Listing.one(request, HiddenStats.of(request, named(request).json())));
    routes
        .get("/api/connections/:name/channels", rule)
        .blocking(request -> channels(request, Stream.of(named(request))));
    routes.get("/api/connections/:name/sessions", rule).blocking(ClientRoutes::sessions);
    routes
        .get("/api/connections/username/:user", rule)
        .blocking(
            request ->
                connections(request, own(request, everyone(request).ofUser(request.path("user")))));
    routes.get("/api/channels/:name", rule).blocking(ClientRoutes::channel);
    routes.get("/api/consumer-timeouts", rule).blocking(ClientRoutes::timeouts);
    routes.get("/api/consumer-timeouts/:vhost", rule).blocking(ClientRoutes::timeouts);
    routes.get("/api/consumers", rule).blocking(ClientRoutes::consumers);
    routes.get("/api/consumers/:vhost", rule).blocking(ClientRoutes::consumers);
    routes.delete("/api/connections/:name", rule, "connection.close").blocking(ClientRoutes::close);
    routes
        .delete("/api/connections/username/:user", rule, "connection.close")
        .blocking(ClientRoutes::closeAllOfUser);
  }

  private static ReportRequest everyone(Request request) {
    return Reports.visible(request, Part.CONNECTIONS);
  }

  private static Stream<ConnectionJson> ask(Request request, ReportRequest question) {
    return ConnectionJson.all(Reports.ask(request, question)).stream();
  }

  private static Stream<ConnectionJson> own(Request request) {
    return own(request, everyone(request));
  }

  private static Stream<ConnectionJson> own(Request request, ReportRequest question) {
    return ask(request, question)
        .filter(client -> isOwnOr(UserTag.MONITORING, request, client.report().userId()));
  }

  private static boolean isOwnOr(UserTag tag, Request request, String user) {
    return request.caller().is(tag) || request.caller().principal().id().equals(user);
  }

  private static void requireOwnOr(UserTag tag, Request request, String user) {
    if (!isOwnOr(tag, request, user)) {
      throw HttpError.notAuthorised("User not authorised to access object");
    }
  }

  private static ConnectionJson named(Request request) {
    return named(request, request.path("name"));
  }

  private static ConnectionJson named(Request request, String name) {
    ConnectionJson client =
        ConnectionJson.all(
                Reports.ask(request, ReportRequest.about(Part.CONNECTIONS).ofConnection(name)))
            .stream()
            .findAny()
            .orElseThrow(HttpError::notFound);
    requireOwnOr(UserTag.MONITORING, request, client.report().userId());
    return client;
  }

  private static Response connections(Request request, Stream<ConnectionJson> clients) {
    // The filter also reads the name that the client gave, which a row does not have.
    if (request.query("name") != null) {
      return Listing.of(
          request, clients.map(client -> HiddenStats.of(request, client.json())).toList());
    }
    return Listing.ofRows(
        request,
        clients
            .map(
                client ->
                    new Listing.Row(
                        client.report().vhost(),
                        client.name(),
                        () -> HiddenStats.of(request, client.json())))
            .toList());
  }

  private static Response channels(Request request, Stream<ConnectionJson> clients) {
    HiddenStats.refuse(request);
    List<Listing.Row> rows = new ArrayList<>();
    for (ConnectionJson client : clients.toList()) {
      for (ConnectionReport.ChannelReport channel : client.report().channels()) {
        rows.add(
            new Listing.Row(
                client.report().vhost(), client.nameOf(channel), () -> client.json(channel)));
      }
    }
    return Listing.ofRows(request, rows);
  }

  private static Response sessions(Request request) {
    ConnectionReport client = named(request).report();
    if (!client.info().speaksAmqp10()) {
      throw HttpError.badRequest("connection does not use AMQP 1.0");
    }
    return Listing.of(
        request, client.sessions().stream().map(SessionJson::of).toList(), "channel_number");
  }

  private static Response channel(Request request) {
    HiddenStats.refuse(request);
    String name = request.path("name");
    ConnectionJson client = named(request, name.substring(0, Math.max(0, name.lastIndexOf(" ("))));
    ConnectionReport.ChannelReport channel =
        client.report().channels().stream()
            .filter(each -> client.nameOf(each).equals(name))
            .findAny()
            .orElseThrow(HttpError::notFound);
    ObjectNode json = client.json(channel);
    Stats.putNoPairs(json, "publishes", "deliveries");
    json.set(
        "consumer_details",
        Json.array(client.consumers(channel, request.topology()::queue).toList()));
    return Listing.one(request, json);
  }

  private static Response consumers(Request request) {
    HiddenStats.refuse(request);
    return Listing.of(
        request,
        ask(request, everyone(request))
            .flatMap(client -> client.consumers(request.topology()::queue))
            .toList(),
        "consumer_tag");
  }

  private static Response timeouts(Request request) {
    Set<String> vhosts = request.vhostNames();
    return Response.json(
        Json.array(
            request.broker().monitoring().consumerTimeouts().join().stream()
                .filter(timeout -> vhosts.contains(timeout.vhost()))
                .sorted(Comparator.comparingLong(ConsumerTimeout::atMs).reversed())
                .map(ClientRoutes::json)
                .toList()));
  }

  private static ObjectNode json(ConsumerTimeout timeout) {
    return Json.object()
        .put("closed_at", timeout.atMs())
        .put("node", timeout.node())
        .put("vhost", timeout.vhost())
        .put("queue", timeout.queue())
        .put("consumer_tag", timeout.consumerTag())
        .put("user", timeout.user())
        .put("connection_name", timeout.connection())
        .put("user_provided_name", timeout.clientName())
        .put("timeout", timeout.timeoutMs());
  }

  private static Response close(Request request) {
    ConnectionJson client = named(request);
    requireOwnOr(UserTag.ADMINISTRATOR, request, client.report().userId());
    request.auditIn(client.report().vhost());
    request.auditAs(describe(client));
    request.broker().monitoring().closeConnection(client.name(), reason(request)).join();
    return Response.NO_CONTENT;
  }

  private static Response closeAllOfUser(Request request) {
    String user = request.path("user");
    if (!user.equals(request.caller().name())) {
      requireOwnOr(UserTag.ADMINISTRATOR, request, user);
    }
    List<ConnectionJson> clients =
        ConnectionJson.all(Reports.ask(request, ReportRequest.about(Part.CONNECTIONS))).stream()
            .filter(client -> client.report().user().equals(user))
            .filter(client -> isOwnOr(UserTag.ADMINISTRATOR, request, client.report().userId()))
            .toList();
    if (clients.stream().map(client -> client.report().vhost()).distinct().count() == 1) {
      request.auditIn(clients.get(0).report().vhost());
    }
    request.auditAs(
        "all %d of user '%s'%s"
            .formatted(
                clients.size(),
                user,
                clients.stream().map(client -> "; " + describe(client)).collect(joining())));
    Monitoring monitoring = request.broker().monitoring();
    if (request.caller().is(UserTag.ADMINISTRATOR)) {
      monitoring.closeConnectionsOf(user, reason(request)).join();
    } else {
      // Another backend's user may have the same name.
      Futures.all(
              clients.stream()
                  .map(client -> monitoring.closeConnection(client.name(), reason(request)))
                  .toList())
          .join();
    }
    return Response.NO_CONTENT;
  }

  /**
   * Describes a connection for the audit log. Its name is only two addresses, which say nothing
   * once it has gone.
   */
  private static String describe(ConnectionJson client) {
    String given = client.report().info().clientProperties().text("connection_name");
    return "%s (user '%s', vhost '%s'%s)"
        .formatted(
            client.name(),
            client.report().user(),
            client.report().vhost(),
            given == null ? "" : ", name '" + given + "'");
  }

  private static String reason(Request request) {
    return Objects.requireNonNullElse(request.http().getHeader("x-reason"), DEFAULT_REASON);
  }
}
