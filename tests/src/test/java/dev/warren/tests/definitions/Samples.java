package dev.warren.tests.definitions;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;

/** Files that RabbitMQ wrote or runs with. */
final class Samples {
  private Samples() {}

  static Path file(String name) {
    return Path.of("src/test/resources/samples", name).toAbsolutePath();
  }

  /** A sample user's password is its name and {@code -pw}. */
  static Connection connect(WarrenProcess warren, String user, String vhost)
      throws IOException, TimeoutException {
    ConnectionFactory factory = warren.broker().factory();
    factory.setUsername(user);
    factory.setPassword(user + "-pw");
    factory.setVirtualHost(vhost);
    return factory.newConnection();
  }
}
