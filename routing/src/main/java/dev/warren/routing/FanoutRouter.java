package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.function.Consumer;

/** Routes to every binding. */
final class FanoutRouter<D extends Destination> implements Router<D> {
  private final Bag<D> destinations = new Bag<>();

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    destinations.add(destination);
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    destinations.remove(destination);
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    destinations.forEach(sink);
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return true;
  }
}
