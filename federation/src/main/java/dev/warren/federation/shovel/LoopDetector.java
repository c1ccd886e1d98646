package dev.warren.federation.shovel;

import dev.warren.broker.Broker;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.topology.Parameter;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.definition.ShovelSpec.Source;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds shovels whose definitions alone show that a message would come back to them for ever. */
public final class LoopDetector {
  /** A queue or an exchange of the broker that any of these URIs leads to. */
  private record Resource(List<BrokerUri> uris, boolean isQueue, String name) {
    boolean isSame(Resource other) {
      return isQueue == other.isQueue
          && name.equals(other.name)
          && uris.stream().anyMatch(uri -> other.uris.stream().anyMatch(uri::isSamePlace));
    }
  }

  private LoopDetector() {}

  /** Throws a {@link DefinitionException} if this dynamic shovel would close a circle. */
  public static void refuse(Broker broker, Parameter shovel) {
    Map<String, ShovelSpec> others = new HashMap<>();
    for (Link link : Shovels.inParameters(broker.topology()).all()) {
      boolean itself = link.id().equals(new LinkId(Shovels.KIND, shovel.vhost(), shovel.name()));
      if (!itself && !link.id().isPausedAt(broker)) {
        others.put(link.id().name(), ((Shovel) link).definition());
      }
    }
    refuse(ShovelJson.read(shovel.fields()), others);
  }

  /** Checks a shovel against these others, given by name. */
  static void refuse(ShovelSpec shovel, Map<String, ShovelSpec> others) {
    List<String> path = pathBack(shovel, shovel, new HashMap<>(others));
    if (path != null) {
      Resource source = sourceOf(shovel);
      throw new DefinitionException(
          "the shovel leads back to its own source, %s '%s'%s, so messages would circle for ever"
              .formatted(
                  source.isQueue ? "queue" : "exchange",
                  source.name,
                  path.isEmpty() ? "" : ", through shovel '" + String.join("' and '", path) + "'"));
    }
  }

  /** Returns the shovels on a path from {@code from} to {@code goal}, or null if there is none. */
  private static @Nullable List<String> pathBack(
      ShovelSpec from, ShovelSpec goal, Map<String, ShovelSpec> unvisited) {
    if (feeds(from, goal)) {
      return new ArrayList<>();
    }
    for (String name : List.copyOf(unvisited.keySet())) {
      ShovelSpec next = unvisited.get(name);
      if (next != null && feeds(from, next)) {
        unvisited.remove(name);
        List<String> path = pathBack(next, goal, unvisited);
        if (path != null) {
          path.add(0, name);
          return path;
        }
      }
    }
    return null;
  }

  /**
   * Whether all of one shovel's messages reach the other. One that deletes itself ends any loop.
   */
  private static boolean feeds(ShovelSpec one, ShovelSpec other) {
    Resource target = targetOf(one);
    if (one.source().deleteAfter() != Source.NEVER
        || target == null
        || !target.isSame(sourceOf(other))) {
      return false;
    }
    String sent = one.destination().exchangeKey();
    String wanted = other.source().exchangeKey();
    String kept = one.source().exchange() == null ? null : one.source().exchangeKey();
    // With another key it depends on the exchange's type, which only a running shovel can tell.
    return target.isQueue || wanted.equals(sent == null ? kept : sent);
  }

  private static Resource sourceOf(ShovelSpec shovel) {
    Source from = shovel.source();
    return new Resource(
        from.uris(),
        from.exchange() == null,
        Objects.requireNonNullElse(from.exchange(), from.queue()));
  }

  /** Returns null if the target depends on the message. */
  private static @Nullable Resource targetOf(ShovelSpec shovel) {
    ShovelSpec.Destination to = shovel.destination();
    String exchange = to.exchange() == null ? shovel.source().exchange() : to.exchange();
    String queue = to.queue() == null && "".equals(exchange) ? to.exchangeKey() : to.queue();
    if (queue != null) {
      return new Resource(to.uris(), true, queue);
    }
    return exchange == null ? null : new Resource(to.uris(), false, exchange);
  }
}
