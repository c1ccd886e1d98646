package dev.warren.tests.console;

import static dev.warren.tests.harness.Messages.awaitReady;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a search of dead letters finds, and where. It needs no browser. */
@WarrenOnly
@ExtendWith(SharedBroker.class)
class MessageSearchTest {
  private static final String DEAD = "search-dead";
  private static final Date TIME = Date.from(Instant.ofEpochSecond(1_234_567_890));

  @BeforeAll
  static void fill(Broker broker) throws Exception {
    try (Connection connection = broker.factory().newConnection()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare(DEAD, true, false, false, null);
      channel.queueDeclare(
          "search-payroll",
          false,
          true,
          false,
          Map.of(
              "x-message-ttl", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", DEAD));
      var properties = new BasicProperties.Builder().deliveryMode(2).timestamp(TIME);
      channel.basicPublish(
          "",
          "search-payroll",
          properties.build(),
          "{\"name\":\"Zo\\u00eb\",\"id\":17,\"in\":\"a\\/b\"}".getBytes(UTF_8));
      channel.basicPublish(
          "", "search-payroll", properties.build(), new byte[] {(byte) 0xff, '1', '7'});
      properties.messageId("order-x").headers(Map.of("who", List.of("Rene\u0301"), "at", TIME));
      channel.basicPublish("", "search-payroll", properties.build(), "plain".getBytes(UTF_8));
      awaitReady(channel, DEAD, 3);
    }
  }

  @AfterAll
  static void delete(Api api) {
    api.delete("/api/queues/%2F/" + DEAD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1|1|body",
        "17|1|body",
        "2|0|",
        "00|0|",
        "ZOË|1|body",
        "Zo\\u00eb|1|body",
        "a/b|1|body",
        "\"id\": 17|1|body",
        "rené|1|header who",
        "order-x|1|message_id",
        "payroll|3|header x-last-death-queue",
        "expired|3|header x-last-death-reason"
      })
  void findsWhatCanBeSeenAndNothingElse(String text, int count, String place, Api api) {
    var items =
        api.read("/api/queues/%2F/" + DEAD + "/messages?search=" + Api.encode(text)).path("items");
    assertThat(items)
        .hasSize(count)
        .allSatisfy(item -> assertThat(item.at("/found/in").asText()).isEqualTo(place));
  }
}
