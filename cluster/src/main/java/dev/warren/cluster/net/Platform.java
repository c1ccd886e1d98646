package dev.warren.cluster.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The threads, clock and sockets that a node of a cluster runs on. The simulator has its own. */
public interface Platform {
  long nanoTime();

  /** For timeouts, so that nodes do not act in step. */
  Random random();

  Loop newLoop(String name);

  /** A thread for work that blocks, which takes its tasks in order. */
  Executor newWorker(String name);

  /** Gives each connection that arrives a listener of its own, on this loop. */
  void listen(InetSocketAddress address, Loop loop, Supplier<Connection.Listener> listeners)
      throws IOException;

  /** Tries once. The listener hears on this loop that it has opened, or else that it has closed. */
  void connect(InetSocketAddress address, Loop loop, Connection.Listener listener);
}
