package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.messaging.Headers.headersOf;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Alternate exchanges, and the CC and BCC headers. */
class ExtraRoutesTest extends MessagingTest {
  @Test
  void whatMatchesNothingGoesDownTheChainOfAlternates() throws Exception {
    String last = exchange("fanout");
    String middle = exchangeWithAlternate(exchangeName(), last);
    String first = exchangeWithAlternate(exchangeName(), middle);
    String matched = boundQueue(first, "known");
    String rest = boundQueue(last, "");

    publish(channel, first, "known", PERSISTENT, "matched");
    publish(channel, first, "other", PERSISTENT, "unmatched");

    assertThat(drain(channel, matched)).containsExactly("matched");
    Delivery delivery = take(rest);
    assertThat(text(delivery.getBody())).isEqualTo("unmatched");
    assertThat(delivery.getEnvelope().getExchange()).isEqualTo(first);
  }

  @Test
  void aMandatoryMessageReturnsOnlyIfNoAlternateRoutesIt() throws Exception {
    String first = exchangeName();
    String second = exchangeWithAlternate(exchangeName(), first);
    exchangeWithAlternate(first, second);
    String orphan = exchangeWithAlternate(exchangeName(), uniqueName());
    boundQueue(second, "known");
    var returned = new CopyOnWriteArrayList<String>();
    channel.addReturnListener(message -> returned.add(text(message.getBody())));
    channel.confirmSelect();

    channel.basicPublish(first, "known", true, PERSISTENT, bytes("routed"));
    channel.basicPublish(first, "other", true, PERSISTENT, bytes("in a circle"));
    channel.basicPublish(orphan, "other", true, PERSISTENT, bytes("alternate missing"));
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());

    assertThat(returned).containsExactly("in a circle", "alternate missing");
  }

  @ParameterizedTest
  @EnumSource
  void copiesReachEachQueueOnceAndNobodySeesTheBcc(QueueType type) throws Exception {
    String addressee = queue(type);
    String copy = queue(type);
    String blind = queue(type);

    publish(
        channel,
        "",
        addressee,
        withHeaders(Map.of("CC", List.of(copy, addressee), "BCC", List.of(blind, copy))),
        "x");

    for (String queue : List.of(addressee, copy, blind)) {
      Delivery delivery = take(queue);
      assertThat(headersOf(delivery)).isEqualTo(Map.of("CC", List.of(copy, addressee)));
      assertThat(delivery.getEnvelope().getRoutingKey()).isEqualTo(addressee);
      assertThat(drain(channel, queue)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CC", "BCC"})
  void aCopyHeaderMustBeAnArray(String header) throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - invalid message: {unacceptable_type_in_header,\""
            + header
            + "\",longstr}",
        ch -> ch.basicPublish("", "any", withHeaders(Map.of(header, "key")), bytes("x")));
  }

  private String exchangeWithAlternate(String name, String alternate) throws IOException {
    channel.exchangeDeclare(name, "direct", false, false, Map.of("alternate-exchange", alternate));
    return name;
  }
}
