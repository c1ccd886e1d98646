package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.function.Consumer;

/** Routes to the bindings whose key equals the message's. */
final class DirectRouter<D extends Destination> implements Router<D> {
  private final BagIndex<String, D> byKey = new BagIndex<>();

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    byKey.add(key, destination);
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    byKey.remove(key, destination);
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    byKey.forEach(routingKey, sink);
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return true;
  }
}
