package dev.warren.management.trail;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Resource;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.Caller;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailDelivery;
import dev.warren.queues.trail.TrailEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Cuts a trail down to what a user may read. Another site's queues are judged by their names too.
 */
final class ReadableTrail {
  private final Caller caller;
  private final VirtualHost vhost;
  private final Map<String, Boolean> queues = new HashMap<>();

  private ReadableTrail(Caller caller, VirtualHost vhost) {
    this.caller = caller;
    this.vhost = vhost;
  }

  /** May throw {@link Undecided}. */
  static Trail of(Trail trail, Caller caller, VirtualHost vhost) {
    return trail.with(
        Undecided.mapAll(trail.events(), new ReadableTrail(caller, vhost)::cut).stream()
            .flatMap(Optional::stream)
            .toList());
  }

  private Optional<TrailEvent> cut(TrailEvent event) {
    List<TrailDelivery> shown =
        event.deliveries().stream()
            .filter(
                each ->
                    each.delayed()
                        ? mayRead(each.queue(), event.routingKey())
                        : queues.computeIfAbsent(
                            each.queue(),
                            name -> caller.may(vhost, Action.READ, Resource.QUEUE, name)))
            .toList();
    return shown.isEmpty() && !mayRead(event.exchange(), event.routingKey())
        ? Optional.empty()
        : Optional.of(event.with(shown, event.withheldBy()));
  }

  private boolean mayRead(String exchange, String routingKey) {
    String name = exchange.isEmpty() ? "amq.default" : exchange;
    return caller.may(vhost, Action.READ, Resource.EXCHANGE, name)
        && caller.principal().rights().allowsTopic(vhost, Action.READ, name, routingKey);
  }
}
