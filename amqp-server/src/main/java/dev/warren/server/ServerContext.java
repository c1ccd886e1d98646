package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.pressure.MemoryShares;

/** Holds the broker, the options and the memory budgets that all connections of a server share. */
final class ServerContext {
  final Broker broker;
  final ServerOptions options;
  final OtherProtocol otherProtocol;
  final Connections connections = new Connections();
  final MemoryBudget arrivingBodies = new MemoryBudget(MemoryShares.ARRIVING_BYTES);
  final MemoryBudget smallArrivingBodies = new MemoryBudget(MemoryShares.SMALL_ARRIVING_BYTES);
  final BufferShare inputShare = new BufferShare(MemoryShares.UNSERVED_BYTES);
  final BufferShare outputShare = new BufferShare(MemoryShares.UNREAD_BYTES);

  ServerContext(Broker broker, ServerOptions options, OtherProtocol otherProtocol) {
    this.otherProtocol = otherProtocol;
    this.broker = broker;
    this.options = options;
  }
}
