package dev.warren.tests.faults;

import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Broker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A client on a thread of its own, which connects again whenever it loses its connection. */
public abstract class Client implements AutoCloseable {
  private final Broker broker;
  private final Thread thread = new Thread(this::run, "test-client");
  private final AtomicInteger connections = new AtomicInteger();
  private volatile boolean stopping;
  private volatile @Nullable Connection current;

  Client(Broker broker) {
    this.broker = broker;
  }

  /** Uses one connection's channel, until that closes or the client is to stop. */
  abstract void use(Channel channel) throws Exception;

  final void begin() {
    thread.setDaemon(true);
    thread.start();
  }

  final boolean goesOn(Channel channel) {
    return !stopping && channel.isOpen();
  }

  /** How often it has connected. */
  public final int connections() {
    return connections.get();
  }

  private void run() {
    eventually()
        .forever()
        .pollInterval(Duration.ofMillis(100))
        .ignoreExceptions()
        .until(
            () -> {
              if (!stopping) {
                Connection connection = broker.connect();
                current = connection;
                connections.incrementAndGet();
                try {
                  use(connection.createChannel());
                } finally {
                  connection.abort(1_000);
                }
              }
              return stopping;
            });
  }

  @Override
  public final void close() {
    stopping = true;
    try {
      eventually().until(() -> !thread.isAlive());
    } finally {
      Connection connection = current;
      if (connection != null) {
        connection.abort(1_000);
      }
    }
  }
}
