package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.PATIENCE;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A running broker, known by its AMQP URI. */
public record Broker(URI uri) {
  // The client logs every lost connection with a stack trace, and these tests lose many on purpose.
  private static final Logger CLIENT_LOG = Logger.getLogger("com.rabbitmq");

  static {
    CLIENT_LOG.setLevel(Level.OFF);
  }

  /** A new factory whose connections stay closed once they fail. */
  public ConnectionFactory factory() {
    var factory = new ConnectionFactory();
    try {
      factory.setUri(uri);
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("Not a usable AMQP URI", e);
    }
    factory.setAutomaticRecoveryEnabled(false);
    factory.setChannelRpcTimeout((int) PATIENCE.toMillis());
    // Half of it is for the login, whose password hash is slow on a cold and busy JVM.
    factory.setHandshakeTimeout(2 * (int) PATIENCE.toMillis());
    factory.setMaxInboundMessageBodySize(256 << 20);
    return factory;
  }

  public Connection connect() throws IOException, TimeoutException {
    return factory().newConnection();
  }

  public String vhost() {
    return factory().getVirtualHost();
  }
}
