package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.pressure.Budget;
import dev.warren.broker.pressure.MemoryShares;

/** What all connections of a server have in common. */
final class Shared {
  final Broker broker;
  final ServerOptions options;
  final Connections connections = new Connections();
  final Budget arrivingBodies = new Budget(MemoryShares.ARRIVING_BYTES);
  final Budget smallArrivingBodies = new Budget(MemoryShares.SMALL_ARRIVING_BYTES);
  final Holdings unserved = new Holdings(MemoryShares.UNSERVED_BYTES);
  final Holdings unread = new Holdings(MemoryShares.UNREAD_BYTES);

  Shared(Broker broker, ServerOptions options) {
    this.broker = broker;
    this.options = options;
  }
}
