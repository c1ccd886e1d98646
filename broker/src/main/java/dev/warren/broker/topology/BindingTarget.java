package dev.warren.broker.topology;

import dev.warren.routing.Destination;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A queue or exchange, as the destination of bindings. */
public abstract sealed class BindingTarget implements Destination permits Exchange, Queue {
  final Set<Binding> inbound = ConcurrentHashMap.newKeySet(1);

  abstract boolean outlivesRestart();
}
