package dev.warren.federation.upstream;

import static java.util.stream.Collectors.groupingBy;

import dev.warren.broker.policy.Policies;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.federation.definition.Upstream;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.List;

/** Supplies a link for each upstream of each exchange and queue that a policy federates. */
public final class Federation {
  public static final String KIND = "federation";

  private Federation() {}

  public static List<FederationLink> links(Topology topology) {
    List<FederationLink> links = new ArrayList<>();
    topology.parameters().stream()
        .filter(parameter -> parameter.component().equals(Upstream.COMPONENT))
        .collect(groupingBy(Parameter::vhost))
        .forEach(
            (name, defined) -> {
              VirtualHost vhost = topology.vhost(name);
              if (vhost != null) {
                Upstreams upstreams = new Upstreams(topology, name, defined);
                addExchanges(vhost, upstreams, links);
                addQueues(vhost, upstreams, links);
              }
            });
    return links;
  }

  private static void addExchanges(
      VirtualHost vhost, Upstreams upstreams, List<FederationLink> links) {
    for (Exchange each : vhost.exchanges()) {
      ExchangeDefinition exchange = each.definition();
      if (!exchange.internal() && !exchange.name().isEmpty()) {
        Policies policies = vhost.policies().over(exchange.arguments());
        upstreams
            .chosenBy(policies.forExchange(exchange.name()))
            .forEach(from -> links.add(new ExchangeLink(exchange, from)));
      }
    }
  }

  private static void addQueues(
      VirtualHost vhost, Upstreams upstreams, List<FederationLink> links) {
    for (Queue each : vhost.queues()) {
      QueueDefinition queue = each.definition();
      if (queue.role() == QueueDefinition.Role.ORDINARY
          && queue.owner() == null
          && queue.type() != QueueType.STREAM) {
        Policies policies = vhost.policies().over(queue.arguments());
        upstreams
            .chosenBy(policies.forQueue(queue.name(), queue.type()))
            .forEach(from -> links.add(new QueueLink(queue, from)));
      }
    }
  }
}
