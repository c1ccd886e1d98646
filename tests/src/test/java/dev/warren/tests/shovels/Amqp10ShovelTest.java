package dev.warren.tests.shovels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Waiting;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MapMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Amqp10ShovelTest extends WithShovel {
  private static final String BOTH =
      "'src-protocol': 'amqp10', 'src-uri': '%s', 'src-address': '/queues/%s', 'dest-protocol': 'amqp10', 'dest-uri': '%s', 'dest-address': '%s'";

  private JMSContext jms() {
    return new JmsConnectionFactory("amqp://127.0.0.1:" + broker.uri().getPort())
        .createContext("guest", "guest");
  }

  @Test
  void movesMessagesOfAnySizeInOrder() throws Exception {
    List<String> bodies = new ArrayList<>(numbers(0, 2_000));
    bodies.add(7, "large".repeat(100_000));
    fill(from, bodies);

    shovel.define(BOTH + ", 'src-prefetch-count': 100", remote, from, remote, "/queues/" + to);

    assertThat(Inbox.autoAck(channel, to).nextBodies(bodies.size())).isEqualTo(bodies);
    shovel.await("backlog", 0);
    assertThat(api.read("/api/shovels/vhost/%2F/" + shovel.name()).path("dest_address").asText())
        .isEqualTo("/queues/" + to);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void keepsWhatOnlyAmqp10HasAndSetsWhatItIsAskedTo(boolean remoteSource, boolean remoteDestination)
      throws Exception {
    shovel.define(
        BOTH
            + ", 'dest-properties': {'subject': 'copy'}, 'dest-application-properties': {'site': 'dc1'}, 'dest-add-forward-headers': true",
        remoteSource ? remote : TestShovel.LOCAL,
        from,
        remoteDestination ? remote : TestShovel.LOCAL,
        "/queues/" + to);
    try (JMSContext jms = jms()) {
      jms.createProducer()
          .setProperty("JMSXGroupSeq", 3)
          .setProperty("own", 1L)
          .send(jms.createQueue("/queues/" + from), Map.of("id", "7"));

      MapMessage moved =
          (MapMessage)
              jms.createConsumer(jms.createQueue("/queues/" + to))
                  .receive(Waiting.PATIENCE.toMillis());

      assertThat(moved.getString("id")).isEqualTo("7");
      assertThat(moved.getIntProperty("JMSXGroupSeq")).isEqualTo(3);
      assertThat(moved.getObjectProperty("own")).isEqualTo(1L);
      assertThat(moved.getJMSType()).isEqualTo("copy");
      assertThat(moved.getStringProperty("site")).isEqualTo("dc1");
    }
  }

  @Test
  void aShovelBetweenWarrensKeepsTheSectionsOverAmqp091() throws Exception {
    shovel.define(
        "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-queue': '%s'",
        remote, from, remote, to);
    try (JMSContext jms = jms()) {
      jms.createProducer()
          .setJMSType("order")
          .setProperty("JMSXGroupSeq", 3)
          .send(jms.createQueue("/queues/" + from), Map.of("id", "7"));
      jms.createProducer().send(jms.createQueue("/queues/" + from), new byte[700_000]);
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("/queues/" + to));

      MapMessage moved = (MapMessage) consumer.receive(Waiting.PATIENCE.toMillis());
      assertThat(moved.getJMSType()).isEqualTo("order");
      assertThat(moved.getIntProperty("JMSXGroupSeq")).isEqualTo(3);
      assertThat(consumer.receiveBody(byte[].class, Waiting.PATIENCE.toMillis())).hasSize(700_000);
      fill(from, List.of("plain"));
      assertThat(consumer.receive(Waiting.PATIENCE.toMillis()).getJMSType()).isNull();
    }
  }

  @Test
  void holdsWhatIsReleasedUntilItCanBeRouted() throws Exception {
    String exchange = exchange("direct");
    String quorum = queue(Map.of("x-queue-type", "quorum"));
    fill(quorum, numbers(0, 3));
    shovel.define(
        BOTH + ", 'dest-message-annotations': {'x-site': 'dc1'}",
        remote,
        quorum,
        remote,
        "/exchanges/" + exchange + "/a%2Fb");
    shovel.awaitError("blocked", "no queue takes messages");

    channel.queueBind(to, exchange, "a/b");

    Inbox inbox = Inbox.autoAck(channel, to);
    assertThat(inbox.next().getProperties().getHeaders().get("x-site")).hasToString("dc1");
    assertThat(inbox.nextBodies(2)).containsExactly("1", "2");
  }

  @Test
  void saysThatItsLoginWasRefused() {
    shovel.define(BOTH, TestShovel.LOCAL, from, remote.replace("//", "//x"), "/queues/" + to);

    shovel.awaitError("retrying", "the login was refused");
  }
}
