package dev.warren.server;

import static dev.warren.broker.topology.Refusals.notAllowed;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.warren.broker.pressure.MemoryShares;
import dev.warren.concurrent.LogEvents;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Tracks and limits a server's connections. When too many have not logged in, or file descriptors
 * run short, the oldest unauthenticated one is dropped, so a client that logs in promptly still
 * gets through. Any thread may use this.
 */
final class Connections {
  private static final long WARNING_INTERVAL_NS = TimeUnit.MINUTES.toNanos(1);

  /** This is four times what a connection can hold in the middle of a TLS handshake. */
  private static final long BYTES_PER_UNAUTHENTICATED = 256 << 10;

  private final long maxUnauthenticated =
      Math.min(Runtime.getRuntime().maxMemory(), MemoryShares.DIRECT_BYTES)
          / BYTES_PER_UNAUTHENTICATED;
  private final long maxConnections = socketLimit();
  private final Set<Connection> all = new HashSet<>();
  private final Set<Connection> unauthenticated = new LinkedHashSet<>();
  private final Set<Connection> admitted = new HashSet<>();
  private long lastWarningNs = System.nanoTime() - WARNING_INTERVAL_NS;

  /** Leaves descriptors for the journals, since a segment that cannot be opened stops the node. */
  private static long socketLimit() {
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
      long files = unix.getMaxFileDescriptorCount();
      return files - Math.min(files / 4, 1024);
    }
    return Long.MAX_VALUE;
  }

  synchronized void accepted(Connection connection) {
    all.add(connection);
    unauthenticated.add(connection);
    if (unauthenticated.size() > maxUnauthenticated || all.size() > maxConnections) {
      Connection oldest = unauthenticated.iterator().next();
      unauthenticated.remove(oldest);
      oldest.socket.close();
      warn();
    }
  }

  private void warn() {
    if (System.nanoTime() - lastWarningNs >= WARNING_INTERVAL_NS) {
      lastWarningNs = System.nanoTime();
      LogEvents.of("connection.overload")
          .warn(
              "Dropping connections that have not logged in: memory allows {} of those, and the limit"
                  + " on open files {} connections in all",
              maxUnauthenticated,
              maxConnections);
    }
  }

  /**
   * Counts the connection against the node's limit until {@link #left}, or throws if that is
   * reached.
   */
  synchronized void admit(Connection connection, int limit) {
    if (admitted.size() >= limit) {
      throw notAllowed("connection refused: node connection limit (" + limit + ") is reached");
    }
    admitted.add(connection);
  }

  synchronized void left(Connection connection) {
    admitted.remove(connection);
  }

  synchronized void loggedIn(Connection connection) {
    unauthenticated.remove(connection);
  }

  synchronized void ended(Connection connection) {
    all.remove(connection);
    unauthenticated.remove(connection);
  }

  synchronized List<Connection> list() {
    return List.copyOf(all);
  }
}
