package dev.warren.tests.framing;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PropertiesTest extends BrokerTest {
  private static final Date NOON = Date.from(Instant.parse("2024-02-29T12:00:00Z"));

  @ParameterizedTest
  @EnumSource
  void everyPropertyArrivesAsSent(QueueType type) throws Exception {
    BasicProperties sent =
        new BasicProperties.Builder()
            .contentType("text/plain")
            .contentEncoding("identity")
            .headers(Map.of("number", 1))
            .deliveryMode(2)
            .priority(3)
            .correlationId("correlation")
            .replyTo("replies")
            .expiration("600000")
            .messageId("m".repeat(255))
            .timestamp(NOON)
            .type("größe")
            .userId(broker.factory().getUsername())
            .appId("app")
            .clusterId("cluster")
            .build();

    assertThat(roundTrip(queue(type), sent)).isEqualTo(sent);
  }

  @Test
  void absentPropertiesStayAbsent() throws Exception {
    assertThat(roundTrip(queue(), new BasicProperties())).isEqualTo(new BasicProperties());
  }

  @Test
  void everyFieldTypeArrivesAsSent() throws Exception {
    Map<String, Object> headers = everyFieldType();

    BasicProperties received =
        roundTrip(queue(), new BasicProperties.Builder().headers(headers).build());

    assertThat(received.getHeaders()).containsExactlyInAnyOrderEntriesOf(headers);
  }

  @Test
  void everyFieldTypeIsAcceptedInArguments() throws Exception {
    String queue = queue(everyFieldType());
    String exchange = exchangeName();
    channel.exchangeDeclare(exchange, "direct", false, false, everyFieldType());
    channel.queueBind(queue, exchange, "key", everyFieldType());
    publish(channel, exchange, "key", TRANSIENT, "bound");

    channel.queueUnbind(queue, exchange, "key", everyFieldType());
    publish(channel, exchange, "key", TRANSIENT, "unbound");

    assertThat(drain(channel, queue)).containsExactly("bound");
  }

  /** The Java client never sends these, but others do. */
  @Test
  void unsignedFieldTypesArriveByteForByte() throws Exception {
    String table = "00000010 0161 42ff 0162 75ffff 0163 69ffffffff";
    RawFrame header =
        RawFrame.ofHex(AMQP.FRAME_HEADER, 1, "003c 0000 0000000000000000 2000" + table);
    try (var raw = RawClient.open(broker)) {
      raw.send(RawFrame.ofHex(AMQP.FRAME_METHOD, 1, "0032 000a 0000 00 04" + table));
      String queue = raw.expect(AMQP.Queue.DeclareOk.class).getQueue();
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue).noAck().build());
      raw.expect(AMQP.Basic.ConsumeOk.class);

      raw.beginPublish(1, queue);
      raw.send(header);

      raw.expect(AMQP.Basic.Deliver.class);
      assertThat(raw.readFrame().encode()).isEqualTo(header.encode());
    }
  }

  private BasicProperties roundTrip(String queue, BasicProperties properties) throws Exception {
    publish(channel, "", queue, properties, "body");
    return Inbox.autoAck(channel, queue).next().getProperties();
  }

  private static Map<String, Object> everyFieldType() {
    var fields = new HashMap<String, Object>();
    fields.put("boolean", true);
    fields.put("byte", Byte.MIN_VALUE);
    fields.put("short", Short.MIN_VALUE);
    fields.put("int", Integer.MIN_VALUE);
    fields.put("long", Long.MIN_VALUE);
    fields.put("float", 1.5f);
    fields.put("double", -2.25);
    fields.put("decimal", new BigDecimal("12.34"));
    fields.put("string", LongStringHelper.asLongString("größe"));
    fields.put("bytes", new byte[] {0, -1, 2});
    fields.put("timestamp", NOON);
    fields.put("array", List.of(1, List.of(2L), Map.of("three", false)));
    fields.put("table", Map.of("inner", Map.of("empty", Map.of())));
    fields.put("void", null);
    return fields;
  }
}
