package dev.warren.example;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Stands in for the network between the sites: a relay for one connection, which can fail. */
final class Wan {
  private final ServerSocket listener;
  private volatile @Nullable Socket link;
  private volatile boolean losesAnswers;
  private volatile boolean isCut;

  Wan(int port, int farPort) throws IOException {
    listener = new ServerSocket(port, 0, Site.LOOPBACK);
    new Thread(() -> serve(farPort)).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  void loseAnswers() {
    losesAnswers = true;
  }

  void cut() throws IOException {
    isCut = true;
    Socket caller = link;
    if (caller != null) {
      caller.close();
    }
  }

  void mend() {
    losesAnswers = false;
    isCut = false;
  }

  private void serve(int farPort) {
    while (!listener.isClosed()) {
      try (Socket caller = listener.accept()) {
        if (!isCut) {
          relay(caller, new Socket(Site.LOOPBACK, farPort));
        }
      } catch (IOException farSiteIsDown) {
        // The caller is hung up on, and dials again.
      }
    }
  }

  private void relay(Socket caller, Socket far) {
    link = caller;
    new Thread(() -> copy(far, caller, () -> losesAnswers)).start();
    copy(caller, far, () -> false);
  }

  private static void copy(Socket from, Socket to, BooleanSupplier isLost) {
    byte[] buffer = new byte[8192];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        if (!isLost.getAsBoolean()) {
          to.getOutputStream().write(buffer, 0, length);
        }
      }
    } catch (IOException hungUp) {
      // Both ends are closed by now.
    }
  }
}
