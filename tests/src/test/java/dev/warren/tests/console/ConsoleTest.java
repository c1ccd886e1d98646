package dev.warren.tests.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.SharedBroker;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A signed-in browser and a vhost, to check what an operator does against the broker. */
@ExtendWith(SharedBroker.class)
abstract class ConsoleTest {
  static final String ROWS = "main tbody tr";
  static final String ALL = "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}";

  static Browser browser;
  static Api api;
  static ConnectionFactory factory;
  static Connection connection;
  static Channel channel;

  @BeforeAll
  static void start(Api shared, Broker broker) throws Exception {
    api = shared;
    browser = new Browser(api.base());
    api.put("/api/vhosts/console", "{}").expect(201);
    api.put("/api/permissions/console/guest", ALL);
    factory = broker.factory();
    factory.setVirtualHost("console");
    connection = factory.newConnection();
    browser.open("").signIn("guest", "guest");
  }

  @BeforeEach
  void beginAtTheOverview() throws IOException {
    channel = connection.createChannel();
    channel.confirmSelect();
    browser.open("").shows("h1", "Overview");
  }

  @AfterEach
  void noScriptFailedAndNothingBrokeTheCsp() {
    assertThat(browser.faults()).isEmpty();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
      connection.abort();
      api.delete("/api/vhosts/console");
    }
  }

  static void declare(String queue, String... bodies) throws Exception {
    channel.queueDeclare(queue, true, false, false, null);
    for (String body : bodies) {
      channel.basicPublish("", queue, null, body.getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
  }

  static void holds(String queue, long messages) {
    Messages.awaitReady(channel, queue, messages);
  }
}
