package dev.warren.tests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A TCP relay between two loopback ports, which can delay or lose what passes through it. */
public final class Proxy implements AutoCloseable {
  private final int target;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile boolean swallowsRequests;
  private volatile boolean swallowsReplies;

  private volatile long delayMs;
  private volatile boolean rejects;
  private volatile int bytesPerSecond;

  public Proxy(int target) throws IOException {
    this.target = target;
    background(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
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
    sockets.forEach(this::close);
  }

  /** Ends the present connections, and each new one at once. */
  public void reject(boolean all) {
    rejects = all;
    if (all) {
      cut();
    }
  }

  /** Passes no more than this on each connection, or any amount if it is zero. */
  public void throttle(int most) {
    bytesPerSecond = most;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        sockets.add(client);
        background(() -> connect(client));
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void connect(Socket client) {
    if (rejects) {
      close(client);
      return;
    }
    try {
      Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
      sockets.add(server);
      background(() -> relay(server, client, () -> swallowsReplies));
      relay(client, server, () -> swallowsRequests);
    } catch (IOException refused) {
      close(client);
    }
  }

  private void relay(Socket from, Socket to, BooleanSupplier swallows) {
    boolean lostBytes = false;
    long lateMs = delayMs;
    ScheduledExecutorService line = Executors.newSingleThreadScheduledExecutor(Proxy::daemon);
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
          var unused = line.schedule(() -> write(to, late), lateMs, TimeUnit.MILLISECONDS);
        } else {
          to.getOutputStream().write(buffer, 0, count);
          int most = bytesPerSecond;
          if (most > 0) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(count) / most);
          }
        }
      }
    } catch (IOException ended) {
      // Either side may go at any moment.
    }
    close(from);
    if (!swallows.getAsBoolean()) {
      var unused = line.schedule(() -> close(to), lateMs, TimeUnit.MILLISECONDS);
    }
    line.shutdown();
  }

  private void write(Socket to, byte[] bytes) {
    try {
      to.getOutputStream().write(bytes);
    } catch (IOException ended) {
      close(to);
    }
  }

  private void close(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void background(Runnable task) {
    daemon(task).start();
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "proxy");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }
}
