package dev.warren.tests.exchanges;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RoutingTest extends BrokerTest {
  @Test
  void directMatchesTheWholeKey() throws Exception {
    String exchange = exchange("direct");
    String first = boundQueue(exchange, "a.b");
    String second = boundQueue(exchange, "a.b");
    String literal = boundQueue(exchange, "a.*");

    publishKeys(exchange, "a.b", "a.*", "A.B", "a", "");

    assertThat(drain(channel, first)).containsExactly("a.b");
    assertThat(drain(channel, second)).containsExactly("a.b");
    assertThat(drain(channel, literal)).containsExactly("a.*");
  }

  @Test
  void fanoutIgnoresKeysAndEachQueueHasItsOwnCopy() throws Exception {
    String exchange = exchange("fanout");
    String classic = boundQueue(exchange, "one");
    String quorum = queue(QueueType.QUORUM);
    channel.queueBind(quorum, exchange, "two");
    channel.queueBind(quorum, exchange, "three");

    publishKeys(exchange, "", "other");

    assertThat(drain(channel, classic)).containsExactly("", "other");
    assertThat(drain(channel, quorum)).containsExactly("", "other");
  }

  static Stream<Arguments> topicPatterns() {
    return Stream.of(
        arguments("", List.of("")),
        arguments("a.b", List.of("a.b")),
        arguments("*", List.of("a", "b", "ab")),
        arguments("a.*", List.of("a.", "a.b")),
        arguments("a.*.c", List.of("a..c", "a.b.c")),
        arguments("a.#", List.of("a", "a.", "a.b", "a..c", "a.b.c", "a.b.b.c")),
        arguments("#.b.#", List.of("b", "a.b", "a.b.c", "a.b.b.c")),
        arguments("#.*.*.*", List.of("a..c", "a.b.c", "a.b.b.c")),
        arguments("a*", List.of()),
        arguments("#.#", List.of("", "a", "b", "ab", "a.", "a.b", "a..c", "a.b.c", "a.b.b.c")));
  }

  @ParameterizedTest
  @MethodSource("topicPatterns")
  void topicMatchesWordByWord(String pattern, List<String> matching) throws Exception {
    String exchange = exchange("topic");
    String queue = boundQueue(exchange, pattern);

    publishKeys(exchange, "", "a", "b", "ab", "a.", "a.b", "a..c", "a.b.c", "a.b.b.c");

    assertThat(drain(channel, queue)).isEqualTo(matching);
  }

  @Test
  void overlappingPatternsDeliverOnceAndUnbindSeparately() throws Exception {
    String exchange = exchange("topic");
    String queue = boundQueue(exchange, "a.#");
    channel.queueBind(queue, exchange, "a.#.c");

    publishKeys(exchange, "a.b.c");
    channel.queueUnbind(queue, exchange, "a.#");
    publishKeys(exchange, "a.b", "a.c");

    assertThat(drain(channel, queue)).containsExactly("a.b.c", "a.c");
  }

  /** A matcher that backtracks would never finish, so this is not tried on other brokers. */
  @Test
  @WarrenOnly
  void aPatternFullOfHashesDoesNotStallRouting() throws Exception {
    String exchange = exchange("topic");
    String queue = boundQueue(exchange, "#.a.".repeat(40) + "z");
    String words = "a.".repeat(120);

    publishKeys(exchange, words + "y", words + "z");

    assertThat(drain(channel, queue)).containsExactly(words + "z");
  }

  static Stream<Arguments> headerBindings() {
    return Stream.of(
        arguments(Map.of("a", 1, "b", "two"), List.of("both")),
        arguments(
            Map.of("x-match", "all", "a", 1, "x-c", 3), List.of("a", "both", "long", "with x")),
        arguments(Map.of("x-match", "any", "b", "two", "x-c", 3), List.of("both")),
        arguments(Map.of("x-match", "all-with-x", "a", 1, "x-c", 3), List.of("with x")),
        arguments(Map.of("x-match", "any-with-x", "b", "two", "x-c", 3), List.of("both", "with x")),
        arguments(Collections.singletonMap("b", null), List.of("both", "other")),
        arguments(Map.of("x-match", "any"), List.of()),
        arguments(Map.of(), List.of("none", "a", "both", "other", "long", "with x")));
  }

  @ParameterizedTest
  @MethodSource("headerBindings")
  void headersMatchAllOrAny(Map<String, Object> binding, List<String> matching) throws Exception {
    String exchange = exchange("headers");
    String queue = queue();
    channel.queueBind(queue, exchange, "ignored", binding);

    publish(channel, exchange, "", TRANSIENT, "none");
    publishHeaders(exchange, "a", Map.of("a", 1));
    publishHeaders(exchange, "both", Map.of("a", 1, "b", "two"));
    publishHeaders(exchange, "other", Map.of("a", "1", "b", "three"));
    publishHeaders(exchange, "long", Map.of("a", 1L));
    publishHeaders(exchange, "with x", Map.of("a", 1, "x-c", 3));

    assertThat(drain(channel, queue)).isEqualTo(matching);
  }

  @Test
  void anInvalidMatchModeIsRefused() throws Exception {
    String exchange = exchange("headers");
    String queue = queue();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - Invalid x-match field value <<\"most\">>; expected all, any, all-with-x, or any-with-x",
        ch -> ch.queueBind(queue, exchange, "", Map.of("x-match", "most")));
    assertChannelError(
        406,
        "PRECONDITION_FAILED - Invalid x-match field type signedint (value 1); expected longstr",
        ch -> ch.queueBind(queue, exchange, "", Map.of("x-match", 1)));
  }

  /** Publishes one message per key, with the key as its body. */
  private void publishKeys(String exchange, String... keys) throws Exception {
    for (String key : keys) {
      publish(channel, exchange, key, TRANSIENT, key);
    }
  }

  private void publishHeaders(String exchange, String body, Map<String, Object> headers)
      throws Exception {
    publish(channel, exchange, "", new BasicProperties.Builder().headers(headers).build(), body);
  }
}
