package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.List;
import java.util.function.Consumer;

/**
 * Holds one exchange's bindings, and finds the destinations of a message.
 *
 * <p>One thread at a time binds and unbinds, while any number route without locks. A route sees
 * every binding that exists throughout the call; it may or may not see one that comes or goes
 * meanwhile.
 */
public interface Router<D extends Destination> {
  /**
   * Says whether {@link #bind} would accept this binding. Any thread may ask.
   *
   * @throws AmqpException if it would not
   */
  default void check(String key, FieldTable arguments) {}

  /**
   * Adds a binding that passed {@link #check} and is not there yet. Bindings that differ only in
   * their arguments are separate.
   */
  void bind(String key, FieldTable arguments, D destination);

  /** Removes a binding that was added. */
  void unbind(String key, FieldTable arguments, D destination);

  /**
   * Reports each destination of a message, possibly more than once. The sink may itself route, even
   * through this router.
   */
  void route(String routingKey, PropertiesView properties, Consumer<D> sink);

  /** As {@link #route}, for a message with all its keys: its own, then those of CC and BCC. */
  default void routeAll(List<String> keys, PropertiesView properties, Consumer<D> sink) {
    for (String key : keys) {
      route(key, properties, sink);
    }
  }

  /** Whether routing ignores the properties, so that a result holds until the bindings change. */
  boolean dependsOnKeyOnly();
}
