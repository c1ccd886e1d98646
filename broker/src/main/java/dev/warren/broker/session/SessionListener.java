package dev.warren.broker.session;

import dev.warren.broker.client.Session;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives a session's notifications for a protocol, always on the session's thread. */
public interface SessionListener {
  /**
   * Ends a run of callbacks. This is the time to write out what they gave, to try a held-up publish
   * again, and to call {@link Session#flush}.
   */
  void caughtUp();

  /** The session cannot go on, and the listener must close it. */
  void forcedClose(AmqpException reason);

  /**
   * Whether the session counts towards limits on connections. One opened for an HTTP request does
   * not.
   */
  default boolean isConnection() {
    return true;
  }

  /** The connection behind the session, or null if the broker has opened it for itself. */
  default @Nullable ConnectionInfo info() {
    return null;
  }

  /** The sessions and links of an AMQP 1.0 connection. */
  default List<SessionInfo> sessions() {
    return List.of();
  }

  /** Whether this is a shovel or the like, which sends a refused message again for ever. */
  default boolean isLink() {
    ConnectionInfo info = info();
    return info != null && info.comesFromLink();
  }
}
