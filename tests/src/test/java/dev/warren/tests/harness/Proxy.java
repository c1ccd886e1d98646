package dev.warren.tests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A TCP relay between two loopback ports, which can delay or lose what passes through it. */
public final class Proxy implements AutoCloseable {
  private final int target;
  private final LoopbackListener listener = new LoopbackListener();
  private volatile boolean swallowsRequests;
  private volatile boolean swallowsReplies;

  private volatile long delayMs;
  private volatile boolean rejects;
  private volatile int bytesPerSecond;

  public Proxy(int target) throws IOException {
    this.target = target;
    listener.start(this::connect);
  }

  public int port() {
    return listener.port();
  }

  /** Drops bytes in silence, as a broken network does: towards the target, from it, or both. */
  public void swallow(boolean requests, boolean replies) {
    swallowsRequests = requests;
    swallowsReplies = replies;
  }

  /** Holds bytes back this long in each direction, on connections that are made from now on. */
  public void delay(Duration oneWay) {
    delayMs = oneWay.toMillis();
  }

  /** Ends the present connections, and takes new ones. */
  public void cut() {
    listener.cut();
  }

  /** Ends the present connections, and each new one at once. */
  public void reject(boolean all) {
    rejects = all;
    if (all) {
      cut();
    }
  }

  /**
   * Passes no more than this many bytes a second on each connection, or any amount if it is zero.
   */
  public void throttle(int max) {
    bytesPerSecond = max;
  }

  private void connect(Socket client) {
    if (rejects) {
      listener.close(client);
      return;
    }
    try {
      Socket server = listener.connect(target);
      LoopbackListener.background(() -> relay(server, client, () -> swallowsReplies));
      relay(client, server, () -> swallowsRequests);
    } catch (IOException refused) {
      listener.close(client);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A delayed write that fails closes its socket.
  private void relay(Socket from, Socket to, BooleanSupplier swallows) {
    boolean lostBytes = false;
    long lateMs = delayMs;
    ScheduledExecutorService delayed =
        Executors.newSingleThreadScheduledExecutor(LoopbackListener::daemon);
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] buffer = new byte[64 << 10];
      for (int count; (count = in.read(buffer)) > 0; ) {
        if (swallows.getAsBoolean()) {
          lostBytes = true;
        } else if (lostBytes) {
          // TCP never delivers what follows a gap.
          break;
        } else if (lateMs > 0) {
          byte[] late = Arrays.copyOf(buffer, count);
          delayed.schedule(() -> write(to, late), lateMs, TimeUnit.MILLISECONDS);
        } else {
          to.getOutputStream().write(buffer, 0, count);
          int max = bytesPerSecond;
          if (max > 0) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(count) / max);
          }
        }
      }
    } catch (IOException ended) {
      // Either side may go at any moment.
    }
    listener.close(from);
    if (!swallows.getAsBoolean()) {
      delayed.schedule(() -> listener.close(to), lateMs, TimeUnit.MILLISECONDS);
    }
    delayed.shutdown();
  }

  private void write(Socket to, byte[] bytes) {
    try {
      to.getOutputStream().write(bytes);
    } catch (IOException ended) {
      listener.close(to);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
