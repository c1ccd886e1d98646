package dev.warren.tests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A loopback port that serves each client on a thread of its own, and can end all connections. */
public final class LoopbackListener implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  public LoopbackListener() throws IOException {}

  public int port() {
    return listener.getLocalPort();
  }

  /** Begins to accept clients. */
  public void start(Consumer<Socket> serve) {
    background(() -> accept(serve));
  }

  private void accept(Consumer<Socket> serve) {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        sockets.add(client);
        background(() -> serve.accept(client));
      } catch (IOException closed) {
        return;
      }
    }
  }

  /** Connects to another loopback port, with a socket that {@link #cut} closes too. */
  Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    sockets.add(socket);
    return socket;
  }

  /** Ends the present connections, and takes new ones. */
  public void cut() {
    sockets.forEach(this::close);
  }

  public static void background(Runnable task) {
    daemon(task).start();
  }

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "relay");
    thread.setDaemon(true);
    return thread;
  }

  public void close(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }
}
