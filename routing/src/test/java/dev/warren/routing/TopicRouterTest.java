package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicRouterTest {
  private final Router<Queue> router = ExchangeType.TOPIC.newRouter(FieldTable.EMPTY);
  private final Queue queue = new Queue("q");

  /** The expectations are RabbitMQ 4.2.5's answers. */
  @ParameterizedTest
  @CsvSource({
    "'', <>",
    "*, <a><*><#><a*>",
    "#.#, <><.><a><a.><.a><a..b><*><#><a*><..>",
    "., <.>",
    "*.*, <.><a.><.a>",
    "a.*, <a.>",
    "a.#, <a><a.><a..b>",
    "*.#, <.><a><a.><.a><a..b><*><#><a*><..>",
    "a*, <a*>",
    "a.*.b, <a..b>"
  })
  void emptyKeysAndWords(String pattern, String matched) {
    router.bind(pattern, FieldTable.EMPTY, queue);
    Stream<String> keys = Stream.of("", ".", "a", "a.", ".a", "a..b", "*", "#", "a*", "..");
    assertThat(
            String.join(
                "",
                keys.filter(key -> !Routes.of(router, key).isEmpty())
                    .map(key -> "<" + key + ">")
                    .toList()))
        .isEqualTo(matched);
  }

  /** Backtracking would try more than 10^20 ways for each of these. */
  @ParameterizedTest
  @ValueSource(strings = {"#.", "#.a.", "#.*.", "#.#.a."})
  void manyHashesReachTheEndOnce(String unit) {
    router.bind(unit.repeat(40) + "z", FieldTable.EMPTY, queue);
    List<Queue> reached = new ArrayList<>();
    router.route("a.".repeat(126) + "y", new PropertiesView(), reached::add);
    router.route("a.".repeat(126) + "z", new PropertiesView(), reached::add);
    assertThat(reached).containsExactly(queue);
  }

  @Test
  void aWideNodeGrowsAndShrinks() {
    int count = 50_000;
    IntStream.range(0, count)
        .forEach(i -> router.bind("device.number-" + i + ".#", FieldTable.EMPTY, Queue.number(i)));
    IntStream.range(0, count)
        .filter(i -> i % 100 != 0)
        .forEach(
            i -> router.unbind("device.number-" + i + ".#", FieldTable.EMPTY, Queue.number(i)));
    for (int i = 0; i < count; i++) {
      assertThat(Routes.of(router, "device.number-" + i + ".up"))
          .isEqualTo(i % 100 == 0 ? Set.of(Queue.number(i)) : Set.of());
    }
  }

  @Test
  void refusesAPatternThatAmqpCannotCarry() {
    router.check(".".repeat(255), FieldTable.EMPTY);
    assertThatThrownBy(() -> router.check(".".repeat(256), FieldTable.EMPTY))
        .hasMessage("PRECONDITION_FAILED - binding key is longer than 255 bytes");
  }
}
