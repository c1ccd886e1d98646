package dev.warren.server;

import dev.warren.broker.client.Session;
import dev.warren.codec.ConnectionMethod;

/**
 * Holds a connection's publishes back during flow control or an alarm, and sends {@code
 * connection.blocked} and {@code connection.unblocked} for an alarm.
 */
final class PublishGate {
  private final Session session;
  private final Output output;
  private final boolean clientSupportsBlocked;
  private boolean held;
  private boolean blocked;
  private boolean notified;

  PublishGate(Session session, Output output, boolean clientSupportsBlocked) {
    this.session = session;
    this.output = output;
    this.clientSupportsBlocked = clientSupportsBlocked;
  }

  boolean admits() {
    boolean admitted = session.mayPublish();
    held = !admitted;
    blocked = held && session.alarm() != null;
    return admitted;
  }

  boolean hasRoom() {
    return session.context().hasRoomToPublish();
  }

  /** Returns whether a publish waits for an alarm to clear, which may take any time. */
  boolean isBlocked() {
    return blocked;
  }

  /**
   * Returns the state as RabbitMQ names it. Under an alarm, a connection is "blocking" until it
   * publishes.
   */
  String state() {
    if (session.alarm() != null) {
      return blocked ? "blocked" : "blocking";
    }
    return held ? "flow" : "running";
  }

  void announce() {
    String alarm = session.alarm();
    if (alarm == null) {
      blocked = false;
      if (notified) {
        notified = false;
        output.method(0, new ConnectionMethod.Unblocked());
      }
    } else if (blocked && clientSupportsBlocked && !notified) {
      notified = true;
      output.method(0, new ConnectionMethod.Blocked(alarm));
    }
  }
}
