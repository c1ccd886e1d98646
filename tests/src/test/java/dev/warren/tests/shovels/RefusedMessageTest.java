package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.drain;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.warren.tests.harness.Messages;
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
}
