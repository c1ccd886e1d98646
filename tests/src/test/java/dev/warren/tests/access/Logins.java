package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.WarrenProcess;

/** Connects with a name and a password. */
final class Logins {
  static final String HEALTH = "/api/health/checks/auth-backends";

  private Logins() {}

  static Connection connect(WarrenProcess node, String user, String password) throws Exception {
    ConnectionFactory factory = node.broker().factory();
    factory.setUsername(user);
    factory.setPassword(password);
    return factory.newConnection();
  }

  static void assertRefused(WarrenProcess node, String user, String password) {
    assertThatThrownBy(() -> connect(node, user, password))
        .as(user)
        .isInstanceOf(AuthenticationFailureException.class);
  }

  static void assertDenied(Connection connection, ChannelAction action) throws Exception {
    Channel channel = connection.createChannel();
    assertThatThrownBy(
            () -> {
              action.run(channel);
              channel.basicQos(1);
            })
        .hasStackTraceContaining("ACCESS_REFUSED");
  }
}
