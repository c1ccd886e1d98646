package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import java.util.function.Consumer;

/** Routes to every binding, unless the message has reached its hop limit or would loop. */
final class FederationRouter<D extends Destination> implements Router<D> {
  private static final Octets RECEIVED_FROM = Octets.of(HopLimit.RECEIVED_FROM);

  private final Router<D> fanout = new FanoutRouter<>();
  private final HopLimit limit;

  FederationRouter(HopLimit limit) {
    this.limit = limit;
  }

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    fanout.bind(key, arguments, destination);
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    fanout.unbind(key, arguments, destination);
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    if (limit.admits(properties.header(RECEIVED_FROM))) {
      fanout.route(routingKey, properties, sink);
    }
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return false;
  }
}
