package dev.warren.tests.amqp10;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.qpid.protonj2.client.AdvancedMessage;
import com.rabbitmq.qpid.protonj2.client.Client;
import com.rabbitmq.qpid.protonj2.client.Connection;
import com.rabbitmq.qpid.protonj2.client.ConnectionOptions;
import com.rabbitmq.qpid.protonj2.client.Delivery;
import com.rabbitmq.qpid.protonj2.client.DeliveryMode;
import com.rabbitmq.qpid.protonj2.client.DeliveryState;
import com.rabbitmq.qpid.protonj2.client.Message;
import com.rabbitmq.qpid.protonj2.client.Receiver;
import com.rabbitmq.qpid.protonj2.client.ReceiverOptions;
import com.rabbitmq.qpid.protonj2.client.Sender;
import com.rabbitmq.qpid.protonj2.client.SenderOptions;
import com.rabbitmq.qpid.protonj2.client.Session;
import com.rabbitmq.qpid.protonj2.client.SessionOptions;
import com.rabbitmq.qpid.protonj2.client.Tracker;
import com.rabbitmq.qpid.protonj2.types.messaging.Data;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What RabbitMQ's client hides, through the ProtonJ2 client that lies inside it. */
class LinksTest extends BrokerTest {
  private final Client clients = Client.create();

  @AfterEach
  void closeClients() {
    clients.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "stream"})
  void aDrainDeliversWhatIsReadyAndEndsTheCredit(String type) throws Exception {
    String queue = queue(Map.of("x-queue-type", type));
    Connection client = open(broker);
    Receiver receiver =
        client.openReceiver("/queues/" + queue, new ReceiverOptions().creditWindow(0));
    within(receiver.openFuture());
    Sender sender = client.openSender("/queues/" + queue);
    for (int i = 0; i < 300; i++) {
      sender.send(Message.create(i));
    }
    send(sender, Message.create(300));
    within(receiver.addCredit(1_000).drain());
    assertThat(receiver.queuedDeliveries()).isEqualTo(301);
    send(sender, Message.create(301));
    within(receiver.addCredit(5).drain());
    assertThat(receiver.queuedDeliveries()).isEqualTo(302);
  }

  @Test
  void keepsToSmallFramesAndANarrowWindow() throws Exception {
    String queue = queue();
    Connection client = open(broker, options(broker).maxFrameSize(1_024));
    Sender sender =
        client.openSender(
            "/queues/" + queue, new SenderOptions().deliveryMode(DeliveryMode.AT_MOST_ONCE));
    Session narrow = client.openSession(new SessionOptions().incomingCapacity(8_192));
    Receiver receiver =
        narrow.openReceiver(
            "/queues/" + queue,
            new ReceiverOptions().creditWindow(100).deliveryMode(DeliveryMode.AT_MOST_ONCE));
    for (int i = 0; i < 40; i++) {
      sender.send(Message.create("x".repeat(100 * i)));
    }
    for (int i = 0; i < 40; i++) {
      assertThat(next(receiver).<String>message().body()).hasSize(100 * i);
    }
    receiver.close();
    assertThat(channel.messageCount(queue)).isZero();
  }

  @Test
  @WarrenOnly
  void aSmallNodeTakesLargeMessagesOfOneSectionOrMany(WarrenProcess warren) throws Exception {
    warren.withJavaOptions("-XX:MaxDirectMemorySize=256m").start();
    Sender sender = open(warren.broker()).openSender("q");
    byte[] body = new byte[6_000_000];
    new Random(1).nextBytes(body);
    send(sender, Message.create(body));
    AdvancedMessage<byte[]> split = AdvancedMessage.create();
    for (int at = 0; at < body.length; at += 100_000) {
      split.addBodySection(new Data(Arrays.copyOfRange(body, at, at + 100_000)));
    }
    send(sender, split);
    try (var reader = warren.connect()) {
      var reading = reader.createChannel();
      for (int i = 0; i < 2; i++) {
        assertThat(reading.basicGet("q", true).getBody()).isEqualTo(body);
      }
    }
  }

  @Test
  void takesTheOlderAddresses() throws Exception {
    Connection client = open(broker);
    String key = uniqueName();
    Receiver topic = client.openReceiver("/topic/" + key + ".*");
    within(topic.openFuture());
    send(
        client.openSender("/exchange/amq.topic"), Message.create("by subject").subject(key + ".a"));
    assertThat(next(topic).message().body()).isEqualTo("by subject");
    String queue = queueName();
    send(client.openSender(queue), Message.create("declared"));
    assertThat(next(client.openReceiver("/amq/queue/" + queue)).message().body())
        .isEqualTo("declared");
    assertThatThrownBy(() -> within(client.openSender("/exchanges/a/b/c").openFuture()))
        .hasMessageContaining("Attach refused");
  }

  @Test
  @WarrenOnly
  void boundsWhatTheLinksOfAConnectionKeep() throws Exception {
    Connection client = open(broker);
    SenderOptions large = new SenderOptions().properties(Map.of("padding", "x".repeat(100_000)));
    for (int i = 0; i < 41; i++) {
      within(client.openSender("/exchanges/amq.fanout", large).openFuture());
    }
    assertThatThrownBy(() -> within(client.openSender("/exchanges/amq.fanout", large).openFuture()))
        .hasMessageContaining("attach frames");
  }

  @Test
  @WarrenOnly
  void boundsAnAddressBeforeReadingIt() throws Exception {
    Connection client = open(broker);
    Sender relay =
        client.openAnonymousSender(new SenderOptions().deliveryMode(DeliveryMode.AT_MOST_ONCE));
    relay.send(Message.create(1).to("/exchanges" + "/".repeat(125_000)));
    // The answer to this comes after the detach.
    within(client.openSender("/exchanges/amq.fanout").openFuture());
    assertThatThrownBy(() -> relay.send(Message.create(2)))
        .hasMessageContaining("more than 122880 bytes");
  }

  @Test
  void aDynamicQueueEndsWithItsLink() throws Exception {
    Connection client = open(broker);
    ReceiverOptions temporary = new ReceiverOptions();
    temporary.sourceOptions().capabilities("temporary-queue");
    Receiver receiver = client.openDynamicReceiver(null, temporary);
    String address = receiver.address();
    send(client.openSender(address), Message.create("reply"));
    assertThat(next(receiver).message().body()).isEqualTo("reply");
    receiver.close();
    assertThatThrownBy(() -> within(client.openSender(address).openFuture()))
        .hasMessageContaining("no queue");
  }

  @Test
  void aSingleActiveConsumerHandsOver() throws Exception {
    String address = "/queues/" + queue(Map.of("x-single-active-consumer", true));
    Connection client = open(broker);
    Receiver first = within(client.openReceiver(address).openFuture());
    Receiver second = within(client.openReceiver(address).openFuture());
    Sender sender = client.openSender(address);
    for (int i = 0; i < 2; i++) {
      send(sender, Message.create(i));
      assertThat(next(first).message().body()).isEqualTo(i);
    }
    first.close();
    send(sender, Message.create(2));
    assertThat(next(second).message().body()).isEqualTo(2);
  }

  @Test
  void entersTheNamedVirtualHostWithItsPermissions(Api api) throws Exception {
    String name = uniqueName();
    api.put("/api/vhosts/" + name, "{}").expect(201);
    api.put("/api/users/" + name, "{\"password\": \"a long secret\", \"tags\": \"\"}").expect(201);
    try {
      ConnectionOptions options =
          options(broker).user(name).password("a long secret").virtualHost("vhost:" + name);
      assertThatThrownBy(() -> open(broker, options)).hasMessageContaining("refused for user");
      api.put(
              "/api/permissions/" + name + "/" + name,
              "{\"configure\": \"\", \"write\": \"amq.fanout\", \"read\": \"\"}")
          .expect(201);
      Connection client = open(broker, options);
      Tracker unroutable =
          client
              .openSender("/exchanges/amq.fanout")
              .send(Message.create(1))
              .awaitSettlement(PATIENCE.toMillis(), MILLISECONDS);
      assertThat(unroutable.remoteState().getType()).isEqualTo(DeliveryState.Type.RELEASED);
      assertThatThrownBy(() -> within(client.openSender("/exchanges/amq.direct").openFuture()))
          .hasMessageContaining(
              "write access to exchange 'amq.direct' in vhost '" + name + "' refused");
    } finally {
      api.delete("/api/users/" + name);
      api.delete("/api/vhosts/" + name);
    }
  }

  @Test
  @WarrenOnly
  void anAlarmStopsAConnectionsPublishesAndNotItsConsumers(WarrenProcess warren) throws Exception {
    try (var before = warren.start().connect()) {
      var filling = before.createChannel();
      filling.queueDeclare("q", true, false, false, null);
      filling.basicPublish(
          "", "q", com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC, new byte[] {7});
    }
    warren.terminate();
    warren.withSettings("disk_free_limit.absolute = 900PB").start();
    Connection client = open(warren.broker());
    Sender sender = within(client.openSender("/queues/q").openFuture());
    assertThat(next(client.openReceiver("/queues/q")).<byte[]>message().body()).containsExactly(7);
    assertThat(sender.trySend(Message.create("held back")))
        .as("a send while the window is shut")
        .isNull();
  }

  private Connection open(Broker at) throws Exception {
    return open(at, options(at));
  }

  private Connection open(Broker at, ConnectionOptions options) throws Exception {
    return within(clients.connect(at.uri().getHost(), at.uri().getPort(), options).openFuture());
  }

  private static ConnectionOptions options(Broker at) {
    return new ConnectionOptions()
        .user(at.factory().getUsername())
        .password(at.factory().getPassword())
        .virtualHost("vhost:" + at.vhost());
  }

  private static void send(Sender sender, Message<?> message) throws Exception {
    assertThat(
            sender
                .send(message)
                .awaitSettlement(PATIENCE.toMillis(), MILLISECONDS)
                .remoteState()
                .isAccepted())
        .isTrue();
  }

  private static Delivery next(Receiver receiver) throws Exception {
    return Objects.requireNonNull(
        receiver.receive(PATIENCE.toMillis(), MILLISECONDS), "no delivery came");
  }

  private static <T> T within(Future<T> result) throws Exception {
    return result.get(PATIENCE.toMillis(), MILLISECONDS);
  }
}
