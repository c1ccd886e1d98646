package dev.warren.management.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.management.definitions.TopologyJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueDefinition;
import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists, adds and removes bindings. Lists include the default exchange's binding to each queue. */
public final class BindingRoutes {
  private static final Rule VIEW = Rule.MANAGEMENT.inVhost();
  private static final Rule CHANGE =
      VIEW.needs(Action.READ, "source").needs(Action.WRITE, "destination");

  private BindingRoutes() {}

  public static void declare(Routes routes) {
    for (String path : List.of("/api/bindings", "/api/bindings/:vhost")) {
      routes
          .get(path, VIEW)
          .blocking(
              request -> list(request, request.vhosts().stream().flatMap(BindingRoutes::all)));
    }
    routes
        .get("/api/queues/:vhost/:destination/bindings", VIEW)
        .blocking(request -> list(request, all(request.vhost()).filter(to(request, true))));
    routes
        .get("/api/exchanges/:vhost/:destination/bindings/destination", VIEW)
        .blocking(request -> list(request, all(request.vhost()).filter(to(request, false))));
    routes
        .get("/api/exchanges/:vhost/:source/bindings/source", VIEW)
        .blocking(request -> list(request, from(request.vhost(), request.exchangeName("source"))));
    declare(routes, "/api/bindings/:vhost/e/:source/q/:destination", true);
    declare(routes, "/api/bindings/:vhost/e/:source/e/:destination", false);
  }

  private static void declare(Routes routes, String pair, boolean toQueue) {
    routes.get(pair, VIEW).blocking(request -> list(request, between(request, toQueue)));
    routes.post(pair, CHANGE, "binding.put").async(request -> bind(request, toQueue));
    routes
        .get(pair + "/:key", VIEW)
        .blocking(request -> Listing.one(request, json(named(request, toQueue))));
    routes
        .delete(pair + "/:key", CHANGE, "binding.delete")
        .blocking(request -> unbind(request, named(request, toQueue)));
  }

  private static Stream<Binding> all(VirtualHost vhost) {
    return vhost.exchanges().stream().flatMap(exchange -> from(vhost, exchange.name()));
  }

  private static Stream<Binding> from(VirtualHost vhost, String source) {
    if (source.isEmpty()) {
      return vhost.queues().stream()
          .filter(queue -> queue.definition().role() == QueueDefinition.Role.ORDINARY)
          .map(
              queue ->
                  new Binding(
                      vhost.name(), "", queue.name(), true, queue.name(), FieldTable.EMPTY));
    }
    return Stream.ofNullable(vhost.exchange(source))
        .flatMap(exchange -> exchange.bindings().stream());
  }

  private static Predicate<Binding> to(Request request, boolean toQueue) {
    String destination = request.path("destination");
    return binding -> binding.toQueue() == toQueue && binding.destination().equals(destination);
  }

  private static Stream<Binding> between(Request request, boolean toQueue) {
    return from(request.vhost(), request.exchangeName("source")).filter(to(request, toQueue));
  }

  /**
   * Finds a binding by its {@code properties_key}, or by its plain routing key, which clients send
   * too.
   */
  private static Binding named(Request request, boolean toQueue) {
    String key = request.path("key");
    List<Binding> candidates = between(request, toQueue).toList();
    return Stream.concat(
            candidates.stream().filter(binding -> propertiesKey(binding).equals(key)),
            candidates.stream()
                .filter(binding -> binding.arguments().isEmpty() && binding.key().equals(key)))
        .findFirst()
        .orElseThrow(HttpError::notFound);
  }

  private static Response list(Request request, Stream<Binding> bindings) {
    return Listing.of(
        request,
        bindings.map(BindingRoutes::json).toList(),
        "vhost",
        "source",
        "destination_type",
        "destination",
        "routing_key",
        "properties_key");
  }

  private static ObjectNode json(Binding binding) {
    return TopologyJson.write(binding).put("properties_key", propertiesKey(binding));
  }

  private static CompletableFuture<Response> bind(Request request, boolean toQueue) {
    Binding binding =
        TopologyJson.readBinding(
            request.path("vhost"),
            request.path("source"),
            request.path("destination"),
            toQueue,
            request.fields());
    request.auditAs(describe(binding));
    String location = segment(binding.destination()) + "/" + segment(propertiesKey(binding));
    Binding resolved =
        new Binding(
            binding.vhost(),
            request.exchangeName("source"),
            toQueue ? binding.destination() : request.exchangeName("destination"),
            toQueue,
            binding.key(),
            binding.arguments());
    return add(request, resolved).thenApply(done -> Response.CREATED.with("location", location));
  }

  private static Response unbind(Request request, Binding binding) {
    request.auditAs(describe(binding));
    remove(request, binding).join();
    return Response.NO_CONTENT;
  }

  /** Binds with the caller's rights. */
  public static CompletableFuture<Void> add(Request request, Binding b) {
    return request.inSession(
        session ->
            session
                .exchanges()
                .bind(b.source(), b.destination(), b.toQueue(), b.key(), b.arguments()));
  }

  /** Unbinds with the caller's rights. */
  public static CompletableFuture<Void> remove(Request request, Binding b) {
    return request.inSession(
        session ->
            session
                .exchanges()
                .unbind(b.source(), b.destination(), b.toQueue(), b.key(), b.arguments()));
  }

  /** As the audit log and a dry run name it. */
  public static String describe(Binding binding) {
    return "%s to %s %s with key '%s'"
        .formatted(
            binding.source(),
            binding.toQueue() ? "queue" : "exchange",
            binding.destination(),
            binding.key());
  }

  /** Tells a pair's bindings apart: the quoted key and, after a tilde, any arguments' hash. */
  private static String propertiesKey(Binding binding) {
    String key = URLEncoder.encode(binding.key(), UTF_8).replace("*", "%2A");
    if (binding.arguments().isEmpty()) {
      return key.isEmpty() ? "~" : key;
    }
    String sorted =
        TableJson.write(binding.arguments())
            .propertyStream()
            .map(Object::toString)
            .sorted()
            .collect(Collectors.joining("\0"));
    return key
        + "~"
        + Long.toHexString(
            UUID.nameUUIDFromBytes(sorted.getBytes(UTF_8)).getLeastSignificantBits());
  }

  private static String segment(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%7E", "~");
  }
}
