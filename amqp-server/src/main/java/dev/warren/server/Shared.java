package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.pressure.Budget;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all connections of a server have in common.
 *
 * @param unreadBytes the memory of frames that their sockets would not take
 */
record Shared(
    Broker broker,
    ServerOptions options,
    Connections connections,
    Budget arrivingBodies,
    AtomicLong unreadBytes) {}
