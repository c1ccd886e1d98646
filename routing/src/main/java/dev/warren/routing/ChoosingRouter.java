package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Routes each message along one of its bindings, however many keys the message has. A destination
 * that is bound twice gets twice the share.
 */
abstract class ChoosingRouter<D extends Destination> implements Router<D> {
  private final Comparator<D> byName = Comparator.comparing(Destination::hashName);

  /** Sorted, so that every node has the same order. It is replaced and never changed. */
  private volatile List<D> destinations = List.of();

  /** Chooses one of these destinations, of which there is at least one, or none. */
  abstract @Nullable D choose(List<D> bound, List<String> keys);

  @Override
  public final void bind(String key, FieldTable arguments, D destination) {
    List<D> more = new ArrayList<>(destinations);
    int found = Collections.binarySearch(more, destination, byName);
    more.add(found < 0 ? -found - 1 : found, destination);
    destinations = more;
  }

  @Override
  public final void unbind(String key, FieldTable arguments, D destination) {
    List<D> fewer = new ArrayList<>(destinations);
    fewer.remove(destination);
    destinations = fewer;
  }

  @Override
  public final void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    routeAll(List.of(routingKey), properties, sink);
  }

  @Override
  public final void routeAll(List<String> keys, PropertiesView properties, Consumer<D> sink) {
    List<D> bound = destinations;
    D chosen = bound.isEmpty() ? null : choose(bound, keys);
    if (chosen != null) {
      sink.accept(chosen);
    }
  }
}
