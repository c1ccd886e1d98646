package dev.warren.cluster.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The threads, clock and sockets that a node of a cluster runs on. The simulator has its own. */
public interface Platform {
  long nanoTime();

  /** Randomizes timeouts, so that nodes do not act in step. */
  Random random();

  Loop newLoop(String name);

  /** Starts a thread for blocking work, which runs its tasks in order. */
  Executor newWorker(String name);

  /** Gives each connection that arrives a listener of its own, on this loop. */
  void listen(InetSocketAddress address, Loop loop, Supplier<Connection.Listener> listeners)
      throws IOException;

  /**
   * Makes one attempt. The listener is told on this loop that the connection has opened or closed.
   */
  void connect(InetSocketAddress address, Loop loop, Connection.Listener listener);
}
