package dev.warren.tests.exchanges;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.ChannelAction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExchangeDeclareTest extends BrokerTest {
  @ParameterizedTest
  @CsvSource({
    "amq.direct, direct",
    "amq.fanout, fanout",
    "amq.topic, topic",
    "amq.headers, headers",
    "amq.match, headers"
  })
  void standardExchangesExistAndRoute(String name, String type) throws Exception {
    String key = uniqueName();
    channel.exchangeDeclarePassive(name);
    channel.exchangeDeclare(name, type, true);
    String queue = boundQueue(name, key);

    publish(channel, name, key, TRANSIENT, key);

    assertThat(drain(channel, queue)).contains(key);
  }

  @Test
  void redeclaringKeepsBindingsAndIgnoresUnknownArguments() throws Exception {
    String exchange = exchange("direct");
    String queue = boundQueue(exchange, "key");

    channel.exchangeDeclare(exchange, "direct", false, false, Map.of("x-unknown", 1));
    publish(channel, exchange, "key", TRANSIENT, "kept");

    assertThat(drain(channel, queue)).containsExactly("kept");
  }

  @ParameterizedTest
  @CsvSource({
    "fanout, true, true, true, type, fanout, direct",
    "direct, true, true, true, durable, true, false",
    "direct, false, true, true, auto_delete, true, false",
    "direct, false, false, true, internal, true, false"
  })
  void theFirstDifferenceIsReported(
      String type,
      boolean durable,
      boolean autoDelete,
      boolean internal,
      String field,
      String received,
      String current)
      throws Exception {
    String exchange = exchange("direct");

    assertChannelError(
        406,
        "PRECONDITION_FAILED - inequivalent arg '%s' for %s: received '%s' but current is '%s'"
            .formatted(field, theExchange(exchange), received, current),
        ch -> ch.exchangeDeclare(exchange, type, durable, autoDelete, internal, null));
  }

  @Test
  void theAlternateExchangeMustMatch() throws Exception {
    String exchange = exchange("direct");

    assertChannelError(
        406,
        "PRECONDITION_FAILED - inequivalent arg 'alternate-exchange' for "
            + theExchange(exchange)
            + ": received the value 'other' of type 'longstr' but current is none",
        ch ->
            ch.exchangeDeclare(
                exchange, "direct", false, false, Map.of("alternate-exchange", "other")));
  }

  @Test
  void anUnknownTypeIsRefused() throws Exception {
    String name = uniqueName();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - unknown exchange type 'x-no-such-type'",
        ch -> ch.exchangeDeclare(name, "x-no-such-type"));
    assertNoExchange(name);
  }

  @Test
  void theAmqPrefixIsReserved() throws Exception {
    assertChannelError(
        403,
        "ACCESS_REFUSED - exchange name 'amq.mine' contains reserved prefix 'amq.*'",
        ch -> ch.exchangeDeclare("amq.mine", "direct"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"amq.direct", "amq.missing"})
  void reservedNamesCannotBeDeleted(String name) throws Exception {
    assertChannelError(
        403,
        "ACCESS_REFUSED - deletion of system " + theExchange(name) + " not allowed",
        ch -> ch.exchangeDelete(name));
  }

  @Test
  void theDefaultExchangeCanOnlyBePublishedTo() throws Exception {
    String queue = queue();
    String exchange = exchange("direct");

    for (ChannelAction action :
        List.<ChannelAction>of(
            ch -> ch.exchangeDeclare("", "direct", true),
            ch -> ch.exchangeDeclarePassive(""),
            ch -> ch.exchangeDelete(""),
            ch -> ch.queueBind(queue, "", "key"),
            ch -> ch.queueUnbind(queue, "", queue),
            ch -> ch.exchangeBind(exchange, "", "key"),
            ch -> ch.exchangeBind("", exchange, "key"))) {
      assertChannelError(
          403, "ACCESS_REFUSED - operation not permitted on the default exchange", action);
    }
  }

  @Test
  void deletingTakesTheBindingsAlong() throws Exception {
    String exchange = exchange("fanout");
    String queue = boundQueue(exchange, "");

    channel.exchangeDelete(exchange);
    assertNoExchange(exchange);
    channel.exchangeDeclare(exchange, "fanout");
    publish(channel, exchange, "", TRANSIENT, "unbound");

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void deletingAMissingExchangeSucceeds() throws Exception {
    assertThat(channel.exchangeDelete(uniqueName())).isNotNull();
  }

  @Test
  void ifUnusedSparesASourceButNotADestination() throws Exception {
    String source = exchange("fanout");
    String destination = exchange("fanout");
    channel.exchangeBind(destination, source, "");

    assertChannelError(
        406,
        "PRECONDITION_FAILED - " + theExchange(source) + " in use",
        ch -> ch.exchangeDelete(source, true));
    channel.exchangeDelete(destination, true);
    channel.exchangeDelete(source, true);

    assertNoExchange(source);
  }

  @Test
  void autoDeleteFollowsTheLastUnbind() throws Exception {
    String exchange = autoDeleteExchange();
    String queue = boundQueue(exchange, "one");
    channel.queueBind(queue, exchange, "two");

    channel.queueUnbind(queue, exchange, "one");
    channel.exchangeDeclarePassive(exchange);
    channel.queueUnbind(queue, exchange, "two");

    assertNoExchange(exchange);
  }

  @Test
  void autoDeleteCascadesFromADeletedQueue() throws Exception {
    String outer = autoDeleteExchange();
    String inner = autoDeleteExchange();
    channel.exchangeBind(inner, outer, "key");

    channel.queueDelete(boundQueue(inner, "key"));

    assertNoExchange(inner);
    assertNoExchange(outer);
  }

  private String autoDeleteExchange() throws IOException {
    String name = exchangeName();
    channel.exchangeDeclare(name, "direct", false, true, null);
    return name;
  }
}
