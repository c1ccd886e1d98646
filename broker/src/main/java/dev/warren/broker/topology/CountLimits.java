package dev.warren.broker.topology;

import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * How many things of each kind may exist. Only what is new is refused, so a lowered limit removes
 * nothing. The {@code pending} of a check are new ones that the topology does not have yet.
 *
 * @param exchanges the built-in ones included
 * @param parameters by component, such as {@code shovel}
 */
public record CountLimits(
    int vhosts,
    int queues,
    int exchanges,
    Map<String, Integer> parameters,
    int channelsPerNode,
    int consumersPerChannel) {
  public static final int UNLIMITED = Integer.MAX_VALUE;
  static final CountLimits NONE =
      new CountLimits(UNLIMITED, UNLIMITED, UNLIMITED, Map.of(), UNLIMITED, UNLIMITED);

  public void checkVhost(Topology live, int pending, String name) {
    if (isReached(vhosts, pending, () -> live.vhosts().size())) {
      throw Refusals.precondition(
          "cannot create vhost '%s': vhost limit of %d is reached".formatted(name, vhosts));
    }
  }

  public void checkQueue(Topology live, int pending, String name) {
    if (isReached(queues, pending, () -> sum(live, VirtualHost::queues))) {
      throw Refusals.precondition(
          "cannot declare queue '%s': queue limit in cluster (%d) is reached"
              .formatted(name, queues));
    }
  }

  public void checkExchange(Topology live, int pending, ExchangeDefinition exchange) {
    if (isReached(exchanges, pending, () -> sum(live, VirtualHost::exchanges))) {
      throw Refusals.precondition(
          "cannot declare %s: exchange limit of %d is reached"
              .formatted(exchange.describe(), exchanges));
    }
  }

  public void checkParameter(Topology live, int pending, String component) {
    int limit = parameters.getOrDefault(component, UNLIMITED);
    LongSupplier existing =
        () -> live.parameters().stream().filter(each -> each.component().equals(component)).count();
    if (isReached(limit, pending, existing)) {
      throw Refusals.precondition("component %s is limited to %d".formatted(component, limit));
    }
  }

  private static boolean isReached(int limit, int pending, LongSupplier existing) {
    return limit != UNLIMITED && existing.getAsLong() + pending >= limit;
  }

  private static long sum(Topology live, Function<VirtualHost, Collection<?>> contents) {
    return live.vhosts().stream().map(contents).mapToLong(Collection::size).sum();
  }
}
