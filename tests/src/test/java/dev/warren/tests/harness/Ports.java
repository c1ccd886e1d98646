package dev.warren.tests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Ports that stay free until a process is started on them, and between its restarts. They lie below
 * those that the system gives to connections, in a block that no other test JVM has.
 */
final class Ports {
  private static final int FIRST = 10_000;
  private static final int END = 32_000;
  private static final int BLOCK = 2_000;

  /** Holding a block's first port is what claims it. */
  private static final ServerSocket CLAIM = claimABlock();

  private static int used;

  private Ports() {}

  private static ServerSocket claimABlock() {
    for (int port = FIRST; port < END; port += BLOCK) {
      try {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
      } catch (IOException taken) {
        // Another test JVM has that one.
      }
    }
    throw new IllegalStateException("every block of ports is taken");
  }

  static synchronized int next() {
    for (int tries = 0; tries < BLOCK; tries++) {
      int port = CLAIM.getLocalPort() + 1 + used++ % (BLOCK - 1);
      try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        // Something else listens there.
      }
    }
    throw new IllegalStateException("no port of this block is free");
  }
}
