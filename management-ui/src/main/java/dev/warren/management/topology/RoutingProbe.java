package dev.warren.management.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.publishing.PropertyRules;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.BindingTarget;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import dev.warren.management.definitions.TopologyJson;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.messages.MessageJson;
import dev.warren.routing.Destination;
import dev.warren.routing.Router;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Says where a message would go, by routing it as a publish does and sending it nowhere. */
public final class RoutingProbe {
  /** A binding in the place of its destination, so that a router tells which bindings match. */
  private record Edge(Binding binding, String hashName) implements Destination {}

  private RoutingProbe() {}

  public static void declare(Routes routes) {
    routes
        .postUnaudited("/api/exchanges/:vhost/:name/route", Rule.MANAGEMENT.inVhost().orViewer())
        .blocking(RoutingProbe::answer);
  }

  private static Response answer(Request request) {
    Exchange first = request.exchange();
    Fields given = request.fields();
    String key = MessageJson.shortText("routing_key", given.text("routing_key", "")).text();
    // Without its delay, since the question is where the message arrives in the end.
    FieldTable headers = given.object("headers").toTable().without("x-delay");
    ByteBuf bytes = Unpooled.buffer();
    BasicProperties.EMPTY.withHeaders(headers).write(bytes);
    PropertiesView properties = new PropertiesView().wrap(bytes, 0, bytes.readableBytes());

    List<String> keys = new ArrayList<>(List.of(key));
    keys.addAll(PropertyRules.copyKeys(properties, "CC"));
    keys.addAll(PropertyRules.copyKeys(properties, "BCC"));
    Routing routing = Routing.from(first, request.vhost(), keys, properties);
    ObjectNode answer = Json.object();
    answer.set(
        "queues", Json.texts(routing.destinations().stream().map(Queue::name).sorted().toList()));
    answer.set("exchanges", Json.texts(routing.exchanges().stream().map(Exchange::name).toList()));
    answer.set(
        "bindings",
        Json.array(
            routing.exchanges().stream()
                .flatMap(exchange -> matching(request.vhost(), exchange, keys, properties).stream())
                .map(TopologyJson::write)
                .toList()));
    return Response.json(answer);
  }

  /** An exchange's own router knows only destinations, so this asks a copy of it. */
  private static Set<Binding> matching(
      VirtualHost vhost, Exchange exchange, List<String> keys, PropertiesView properties) {
    Router<Edge> router =
        Declarations.routingType(exchange.definition())
            .newRouter(exchange.definition().arguments());
    for (Binding binding : exchange.bindings()) {
      BindingTarget target = vhost.destinationOf(binding);
      if (target != null) {
        router.bind(binding.key(), binding.arguments(), new Edge(binding, target.hashName()));
      }
    }
    Set<Binding> matched = new LinkedHashSet<>();
    router.routeAll(keys, properties, edge -> matched.add(edge.binding()));
    return matched;
  }
}
