package dev.warren.tests.queues;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.QueueType;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class QueueEquivalenceTest extends BrokerTest {
  private static final String TTL = "x-message-ttl";

  @Test
  void durabilityAndAutoDeleteMustMatch() throws Exception {
    String queue = queue();

    assertInequivalent(
        queue,
        "durable",
        "'false'",
        "'true'",
        ch -> ch.queueDeclare(queue, false, false, true, null));
    assertInequivalent(
        queue,
        "auto_delete",
        "'true'",
        "'false'",
        ch -> ch.queueDeclare(queue, true, false, true, null));
  }

  static Stream<Arguments> comparedArguments() {
    return Stream.of(
        arguments(TTL, 5, "signedint"),
        arguments("x-expires", 60_000L, "long"),
        arguments("x-max-length", (short) 5, "short"),
        arguments("x-max-length-bytes", 5, "signedint"),
        arguments("x-max-priority", (byte) 5, "byte"),
        arguments("x-overflow", "reject-publish", "longstr"),
        arguments("x-dead-letter-exchange", "dead", "longstr"),
        arguments("x-single-active-consumer", true, "bool"));
  }

  @ParameterizedTest
  @MethodSource("comparedArguments")
  void anArgumentCanNeitherComeNorGo(String key, Object value, String type) throws Exception {
    String plain = queue();
    String special = queue(Map.of(key, value));
    String present = "the value '" + value + "' of type '" + type + "'";

    assertInequivalent(plain, key, present, "none", redeclare(plain, Map.of(key, value)));
    assertInequivalent(special, key, "none", present, redeclare(special, Map.of()));
  }

  @Test
  void anArgumentCannotChange() throws Exception {
    String queue = queue(Map.of(TTL, 1000));

    assertInequivalent(queue, TTL, "'5'", "'1000'", redeclare(queue, Map.of(TTL, 5)));
  }

  @Test
  void theTypeCannotChangeAndDefaultsToClassic() throws Exception {
    String classic = queue();
    String quorum = queue(QueueType.QUORUM);

    QueueType.CLASSIC.declare(channel, classic);
    assertInequivalent(
        classic,
        "x-queue-type",
        "'quorum'",
        "'classic'",
        ch -> QueueType.QUORUM.declare(ch, classic));
    assertInequivalent(
        quorum, "x-queue-type", "'classic'", "'quorum'", redeclare(quorum, Map.of()));
  }

  @Test
  void integerWidthsAndUnknownArgumentsDoNotCount() throws Exception {
    String queue = queue(Map.of(TTL, 600_000, "x-unknown", 1));
    send(channel, queue, "kept");

    redeclare(queue, Map.of(TTL, 600_000L, "other", "value")).run(channel);

    assertThat(drain(channel, queue)).containsExactly("kept");
  }

  private static ChannelAction redeclare(String queue, Map<String, Object> arguments) {
    return ch -> ch.queueDeclare(queue, true, false, false, arguments);
  }

  private void assertInequivalent(
      String queue, String key, String received, String current, ChannelAction action)
      throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - inequivalent arg '%s' for %s: received %s but current is %s"
            .formatted(key, theQueue(queue), received, current),
        action);
  }
}
