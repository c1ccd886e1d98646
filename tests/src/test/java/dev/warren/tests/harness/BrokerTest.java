package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test against the {@link SharedBroker}, with an open connection and channel. Connections, queues
 * and exchanges that come from its methods are removed afterwards.
 */
@ExtendWith(SharedBroker.class)
public abstract class BrokerTest {
  protected Broker broker;
  protected Connection connection;
  protected Channel channel;

  private final List<Connection> connections = new ArrayList<>();
  private final List<String> queues = new ArrayList<>();
  private final List<String> exchanges = new ArrayList<>();

  @BeforeEach
  final void open(Broker shared) throws Exception {
    broker = shared;
    connection = connect();
    channel = connection.createChannel();
  }

  @AfterEach
  final void cleanUp() throws Exception {
    connections.forEach(opened -> opened.abort((int) PATIENCE.toMillis()));
    if (queues.isEmpty() && exchanges.isEmpty()) {
      return;
    }
    try (Connection janitor = broker.connect()) {
      Channel cleaning = janitor.createChannel();
      for (String queue : queues) {
        cleaning.queueDelete(queue);
      }
      for (String exchange : exchanges) {
        cleaning.exchangeDelete(exchange);
      }
    }
  }

  protected final Connection connect() throws Exception {
    return connect(broker.factory());
  }

  protected final Connection connect(ConnectionFactory factory) throws Exception {
    Connection opened = factory.newConnection();
    connections.add(opened);
    return opened;
  }

  /** A name that is not cleaned up: for keys, exclusive queues and things that must not exist. */
  protected static String uniqueName() {
    // Short, because the broker cuts reply texts at 255 bytes.
    return "test-%016x".formatted(UUID.randomUUID().getLeastSignificantBits());
  }

  protected final String queueName() {
    String name = uniqueName();
    queues.add(name);
    return name;
  }

  protected final String exchangeName() {
    String name = uniqueName();
    exchanges.add(name);
    return name;
  }

  /** Declares a durable queue without arguments. */
  protected final String queue() throws IOException {
    return queue(Map.of());
  }

  protected final String queue(Map<String, Object> arguments) throws IOException {
    return channel.queueDeclare(queueName(), true, false, false, arguments).getQueue();
  }

  protected final String queue(QueueType type) throws IOException {
    return type.declare(channel, queueName()).getQueue();
  }

  /** Declares a durable queue and binds it. */
  protected final String boundQueue(String exchange, String key) throws IOException {
    String queue = queue();
    channel.queueBind(queue, exchange, key);
    return queue;
  }

  /** Declares a transient exchange. */
  protected final String exchange(String type) throws IOException {
    String name = exchangeName();
    channel.exchangeDeclare(name, type);
    return name;
  }

  /** A queue as reply texts name it. */
  protected final String theQueue(String name) {
    return "queue '" + name + "' in vhost '" + broker.vhost() + "'";
  }

  /** An exchange as reply texts name it. */
  protected final String theExchange(String name) {
    return "exchange '" + name + "' in vhost '" + broker.vhost() + "'";
  }

  /** Runs the action on a new channel of {@link #connection}, which must outlive the error. */
  protected final void assertChannelError(int code, String text, ChannelAction action)
      throws Exception {
    assertThat(Refusal.provoke(connection.createChannel(), action))
        .isEqualTo(Refusal.ofChannel(code, text));
    assertUndisturbed();
  }

  /** Runs the action on a connection of its own. */
  protected final void assertConnectionError(int code, String text, ChannelAction action)
      throws Exception {
    assertThat(Refusal.provoke(connect().createChannel(), action))
        .isEqualTo(Refusal.ofConnection(code, text));
  }

  /** Checks by a round trip that nothing so far has closed {@link #channel}. */
  protected final void assertUndisturbed() throws IOException {
    assertThat(channel.exchangeDeclarePassive("amq.direct")).isNotNull();
  }

  protected final void assertNoQueue(String name) throws Exception {
    assertChannelError(404, "NOT_FOUND - no " + theQueue(name), ch -> ch.queueDeclarePassive(name));
  }

  protected final void assertNoExchange(String name) throws Exception {
    assertChannelError(
        404, "NOT_FOUND - no " + theExchange(name), ch -> ch.exchangeDeclarePassive(name));
  }

  /** Waits until a queue or exchange, which the action declares passively, is gone. */
  protected final void awaitNotFound(ChannelAction passiveDeclare) {
    eventually(
        () -> {
          Channel probe = connection.createChannel();
          try {
            assertThatThrownBy(() -> passiveDeclare.run(probe))
                .hasStackTraceContaining("reply-code=404");
          } finally {
            probe.abort();
          }
        });
  }
}
