package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsistentHashRouterTest {
  private static final List<String> KEYS =
      IntStream.range(0, 2_000).mapToObj(i -> "key-" + i).toList();

  @Property(seed = "1", tries = 20)
  void theChoiceIgnoresOrderAndHistory(@ForAll Random random) {
    List<Binding> bindings = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      bindings.add(weighted(1 + i, random.nextInt(15)));
    }
    List<Queue> expected = choices(router(FieldTable.EMPTY, bindings));

    Binding passing = weighted(50, random.nextInt(20));
    bindings.add(passing);
    Collections.shuffle(bindings, random);
    Router<Queue> shuffled = router(FieldTable.EMPTY, bindings);
    passing.removeFrom(shuffled);
    assertThat(choices(shuffled)).isEqualTo(expected);
  }

  @Property(seed = "2", tries = 20)
  void aNewBindingTakesItsShareAndMovesNoOtherKey(@ForAll Random random) {
    int others = 1 + random.nextInt(12);
    int weight = 1 + random.nextInt(10);
    Router<Queue> router =
        router(FieldTable.EMPTY, IntStream.range(0, others).mapToObj(i -> weighted(3, i)).toList());
    List<Queue> before = choices(router);
    Binding added = weighted(weight, 100 + random.nextInt(1_000));
    added.addTo(router);
    List<Queue> after = choices(router);
    for (int i = 0; i < KEYS.size(); i++) {
      assertThat(after.get(i)).isIn(before.get(i), added.queue());
    }
    assertThat(Collections.frequency(after, added.queue()) / (double) KEYS.size())
        .isCloseTo(weight / (weight + 3.0 * others), within(0.04));
  }

  /** If this changes, an upgrade sends users' keys to other queues. */
  @Test
  void placementIsTheSameInEveryRelease() {
    assertThat(
            String.join(
                "",
                choices(fourQueues(FieldTable.EMPTY)).stream().limit(16).map(Queue::name).toList()))
        .isEqualTo("q0q0q2q3q3q1q2q0q0q2q2q2q0q3q3q1");
  }

  @Test
  void nothingIsChosenWithoutBindings() {
    assertThat(Routes.of(router(FieldTable.EMPTY, List.of()), "key")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "hash-header, text",
    "hash-header, number",
    "hash-header, array",
    "hash-property, correlation_id",
    "hash-property, message_id",
    "hash-property, timestamp"
  })
  void hashesTheNamedPartAlone(String argument, String part) {
    Router<Queue> router = fourQueues(FieldTable.builder().put(argument, part).build());
    assertThat(router.dependsOnKeyOnly()).isFalse();
    Set<Queue> reached = new HashSet<>();
    for (int i = 0; i < 100; i++) {
      Set<Queue> chosen = Routes.of(router, "a", message(part, i, 0));
      assertThat(Routes.of(router, "key-" + i, message(part, i, i + 1)))
          .hasSize(1)
          .isEqualTo(chosen);
      assertThat(Routes.of(router, "key-" + i)).hasSize(1).isEqualTo(Routes.of(router, "a"));
      reached.addAll(chosen);
    }
    assertThat(reached).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "a, 'an integer: <<\"a\">>'",
    "'', 'an integer: <<>>'",
    "1.5, 'an integer: <<\"1.5\">>'",
    "' 1', 'an integer: <<\" 1\">>'",
    "0, greater than 0",
    "-1, greater than 0"
  })
  void refusesBadWeights(String key, String text) {
    assertThatThrownBy(() -> fourQueues(FieldTable.EMPTY).check(key, FieldTable.EMPTY))
        .hasMessage("PRECONDITION_FAILED - The binding key must be " + text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"+2", "007", "99999999999999999999999"})
  void acceptsAnyPositiveInteger(String key) {
    Router<Queue> router =
        router(FieldTable.EMPTY, List.of(new Binding(key, FieldTable.EMPTY, Queue.number(0))));
    assertThat(Routes.of(router, "key")).containsExactly(Queue.number(0));
  }

  @Test
  void refusesBadExchangeArguments() {
    Map.of(
            FieldTable.builder().put("hash-property", "foo").build(),
            "Unsupported property: foo",
            FieldTable.builder().put("hash-property", "message_id").put("hash-header", "a").build(),
            "hash-header and hash-property are mutually exclusive",
            FieldTable.builder().put("hash-header", 1).build(),
            "Invalid hash-header field type long; expected longstr")
        .forEach(
            (arguments, text) ->
                assertThatThrownBy(() -> fourQueues(arguments))
                    .hasMessage("PRECONDITION_FAILED - " + text));
  }

  /**
   * A message in which {@code part} derives from {@code value}, and every other part from {@code
   * noise}.
   */
  private static BasicProperties message(String part, long value, long noise) {
    Function<String, Long> of = name -> name.equals(part) ? value : noise;
    FieldTable headers =
        FieldTable.builder()
            .put("text", "t" + of.apply("text"))
            .put("number", of.apply("number"))
            .put("array", new FieldValue.Array(List.of(FieldValue.of(of.apply("array")))))
            .build();
    return new BasicProperties(
        null,
        null,
        headers,
        null,
        null,
        Octets.of("c" + of.apply("correlation_id")),
        null,
        null,
        Octets.of("m" + of.apply("message_id")),
        of.apply("timestamp"),
        null,
        null,
        null,
        null);
  }

  private static Binding weighted(int weight, int queue) {
    return new Binding(Integer.toString(weight), FieldTable.EMPTY, Queue.number(queue));
  }

  private static Router<Queue> fourQueues(FieldTable arguments) {
    return router(arguments, IntStream.range(0, 4).mapToObj(i -> weighted(1, i)).toList());
  }

  private static Router<Queue> router(FieldTable arguments, List<Binding> bindings) {
    Router<Queue> router = ExchangeType.CONSISTENT_HASH.newRouter(arguments);
    bindings.forEach(binding -> binding.addTo(router));
    return router;
  }

  private static List<Queue> choices(Router<Queue> router) {
    List<Queue> choices = new ArrayList<>();
    PropertiesView none = new PropertiesView();
    KEYS.forEach(key -> router.route(key, none, choices::add));
    assertThat(choices).hasSameSizeAs(KEYS);
    return choices;
  }
}
