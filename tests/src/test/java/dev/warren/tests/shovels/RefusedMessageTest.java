package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.drain;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The destination closes the channel over one message among many. */
class RefusedMessageTest extends WithShovel {
  private static final String KEYS =
      "'src-uri': 'amqp://', 'src-queue': '%s', 'dest-uri': '%s', 'dest-queue': '%s', 'on-unroutable': '%s'";

  private void define(boolean toWarren, String choice) throws Exception {
    fill(from, numbers(0, 500));
    var signed = new BasicProperties.Builder().userId("guest").messageId("m-17").build();
    Messages.publish(channel, "", from, signed, "signed");
    fill(from, numbers(500, 999));
    String uri = (toWarren ? remote : foreign.uri()).replace("guest:guest", user("") + ":pw");
    shovel.define(KEYS, from, uri, to, choice);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itIsHeldWithTheReasonAndNothingIsRepeated(boolean toWarren) throws Exception {
    define(toWarren, "hold");

    shovel.awaitError("blocked", "refuses message 'm-17'");

    assertThat(shovel.status().path("error").asText()).contains("user_id property set to 'guest'");
    assertThat(drain(channel, to)).isEqualTo(numbers(0, 500));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itIsParkedAndTheRestCrossOnce(boolean toWarren) throws Exception {
    define(toWarren, "park");

    shovel.await("forwarded", 999);

    assertThat(drain(channel, to)).isEqualTo(numbers(0, 999));
    assertThat(parked())
        .singleElement()
        .satisfies(
            each -> {
              assertThat(Messages.text(each.getBody())).isEqualTo("signed");
              assertThat(header(each, "x-parked-reason")).isEqualTo("refused");
              assertThat(header(each, "x-parked-error")).contains("user_id");
            });
  }

  /** After 256 different keys, a link no longer waits for its confirms before a new one. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnforeseenRefusalByAWarrenRepeatsNothing(boolean local) throws Exception {
    String entrance = exchange("fanout");
    String exit = exchange("topic");
    channel.queueBind(from, entrance, "");
    channel.queueBind(to, exit, "#");
    for (String number : numbers(0, 600)) {
      channel.basicPublish(entrance, "ok." + number, Messages.PERSISTENT, Messages.bytes(number));
    }
    Messages.publish(channel, entrance, "secret", Messages.PERSISTENT, "no");
    Messages.publish(channel, entrance, "ok.600", Messages.PERSISTENT, "600");
    String user = user("");
    api.put(
            "/api/topic-permissions/%2F/" + user,
            "{\"exchange\": \"" + exit + "\", \"write\": \"^ok\", \"read\": \"\"}")
        .expect(201);

    shovel.define(
        "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-exchange': '%s', 'on-unroutable': 'park'",
        foreign.uri(),
        from,
        local ? "amqp://" + user + ":pw@" : remote.replace("guest:guest", user + ":pw"),
        exit);

    shovel.await("forwarded", 601);
    assertThat(drain(channel, to)).isEqualTo(numbers(0, 601));
    assertThat(parked()).hasSize(1);
  }

  @Test
  void aMessageIsParkedOnceThoughItsAckIsLost() throws Exception {
    String exchange = exchange("direct");
    try (Proxy source = new Proxy(broker.uri().getPort())) {
      shovel
          .define(
              "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': 'amqp://', 'dest-exchange': '%s', 'on-unroutable': 'park'",
              TestShovel.uri(source.port()), from, exchange)
          .await("state", "running");
      source.swallow(true, false);
      fill(from, List.of("same", "same"));
      shovel.await("parked", 2);

      source.cut();
      source.swallow(false, false);
      fill(from, List.of("last"));

      shovel.await("parked", 3);
      assertThat(parked())
          .extracting(each -> Messages.text(each.getBody()))
          .containsExactly("same", "same", "last");
    }
  }
}
