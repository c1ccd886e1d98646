package dev.warren.tests.amqp10;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.util.Map;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;

/** Qpid JMS, with the addresses that RabbitMQ documents for it. */
class JmsTest extends BrokerTest {
  private JMSContext context(int mode) {
    var factory =
        new JmsConnectionFactory(
            "amqp://127.0.0.1:%d?amqp.vhost=vhost:%s"
                .formatted(broker.uri().getPort(), Api.encode(broker.vhost())));
    return factory.createContext(
        broker.factory().getUsername(), broker.factory().getPassword(), mode);
  }

  private static Message next(JMSConsumer consumer) {
    return consumer.receive(Waiting.PATIENCE.toMillis());
  }

  @Test
  void everyKindOfBodyAndItsPropertiesArrive() throws Exception {
    byte[] large = Messages.randomBytes(3 << 20, 1);
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Destination queue = jms.createQueue("/queues/" + queue());
      jms.createProducer()
          .setProperty("region", "emea")
          .setProperty("count", 7)
          .setJMSCorrelationID("c1")
          .setJMSType("employee")
          .send(queue, "text")
          .send(queue, Map.of("id", 1L))
          .send(queue, large);
      JMSConsumer consumer = jms.createConsumer(queue);

      Message first = next(consumer);
      assertThat(first.getBody(String.class)).isEqualTo("text");
      assertThat(first.getObjectProperty("region")).isEqualTo("emea");
      assertThat(first.getObjectProperty("count")).isEqualTo(7);
      assertThat(first.getJMSCorrelationID()).isEqualTo("c1");
      assertThat(first.getJMSType()).isEqualTo("employee");
      assertThat(first.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
      assertThat(((MapMessage) next(consumer)).getLong("id")).isOne();
      assertThat(next(consumer).getBody(byte[].class)).isEqualTo(large);
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  @Test
  void whatIsNotAcknowledgedComesAgain() throws Exception {
    String name = queue(Map.of("x-queue-type", "quorum"));
    Messages.send(channel, name, "once");
    try (JMSContext jms = context(JMSContext.CLIENT_ACKNOWLEDGE)) {
      assertThat(next(jms.createConsumer(jms.createQueue("/queues/" + name))).getJMSRedelivered())
          .isFalse();
    }
    try (JMSContext jms = context(JMSContext.CLIENT_ACKNOWLEDGE)) {
      Message again = next(jms.createConsumer(jms.createQueue("/queues/" + name)));
      assertThat(again.getJMSRedelivered()).isTrue();
      assertThat(again.getBody(byte[].class)).isEqualTo(Messages.bytes("once"));
    }
  }

  @Test
  void aReplyReachesATemporaryQueue() throws Exception {
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Destination requests = jms.createQueue("/queues/" + queue());
      Destination replies = jms.createTemporaryQueue();
      jms.createProducer().setJMSReplyTo(replies).send(requests, "ping");

      jms.createProducer().send(next(jms.createConsumer(requests)).getJMSReplyTo(), "pong");

      assertThat(next(jms.createConsumer(replies)).getBody(String.class)).isEqualTo("pong");
    }
  }

  @Test
  @WarrenOnly
  void sessionsAndLinksShowInTheApi(Api api) throws Exception {
    String name = queue();
    try (JMSContext jms = context(JMSContext.CLIENT_ACKNOWLEDGE)) {
      jms.setClientID(name);
      Destination queue = jms.createQueue("/queues/" + name);
      jms.createProducer().send(queue, "held");
      next(jms.createConsumer(queue));

      JsonNode client =
          api.read("/api/connections")
              .valueStream()
              .filter(each -> each.path("container_id").asText().equals(name))
              .findAny()
              .orElseThrow();
      JsonNode sessions =
          api.read("/api/connections/" + Api.encode(client.get("name").asText()) + "/sessions");

      assertThat(client.get("protocol").asText()).isEqualTo("AMQP 1-0");
      assertThat(sessions.findValuesAsText("queue_name")).containsExactly(name);
      assertThat(sessions.findValuesAsText("outgoing_unsettled_deliveries")).containsOnlyOnce("1");
      assertThat(sessions.findValuesAsText("snd_settle_mode")).containsExactly("unsettled");
    }
  }
}
