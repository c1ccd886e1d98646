package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Binds and unbinds at random, and compares every route with the naive matcher's. */
class RouterModelTest {
  private static final List<String> COMMON_WORDS = List.of("a", "b", "#", "#", "*", "");
  private static final List<String> RARE_WORDS =
      List.of("a*", "##", "é", "\0", "\0a", "ninechars", "tencharsxx", "uencharsxx", "c", "d", "e");
  private static final List<String> HEADER_NAMES = List.of("a", "b", "c", "x-a");
  private static final List<String> MODES = List.of("all", "any", "all-with-x", "any-with-x");
  private static final List<FieldValue> VALUES =
      List.of(
          FieldValue.of(1),
          new FieldValue.Int32(1),
          FieldValue.of("1"),
          FieldValue.of(true),
          new FieldValue.None());

  @Property(seed = "1", tries = 60)
  void direct(@ForAll Random random) {
    compare(ExchangeType.DIRECT, random);
  }

  @Property(seed = "2", tries = 60)
  void fanout(@ForAll Random random) {
    compare(ExchangeType.FANOUT, random);
  }

  @Property(seed = "3", tries = 200)
  void topicMatchesAndPrunes(@ForAll Random random) {
    assertThat(((TopicRouter<Queue>) compare(ExchangeType.TOPIC, random)).isEmpty()).isTrue();
  }

  @Property(seed = "4", tries = 100)
  void headers(@ForAll Random random) {
    compare(ExchangeType.HEADERS, random);
  }

  /** Grows the bindings, then shrinks them to none. */
  private static Router<Queue> compare(ExchangeType type, Random random) {
    Router<Queue> router = type.newRouter(FieldTable.EMPTY);
    List<Binding> bound = new ArrayList<>();
    int queues = random.nextBoolean() ? 3 : 200;
    int maxWords = 1 + random.nextInt(6);
    for (int step = 0; step < 120 || !bound.isEmpty(); step++) {
      if (bound.isEmpty() || random.nextInt(4) < (step < 120 ? 3 : 1)) {
        FieldTable arguments =
            random.nextInt(5) == 0
                ? table(random)
                : table(random).with("x-match", FieldValue.of(pick(MODES, random)));
        Binding binding =
            new Binding(key(maxWords, random), arguments, Queue.number(random.nextInt(queues)));
        if (!bound.contains(binding)) {
          binding.addTo(router);
          bound.add(binding);
        }
      } else {
        bound.remove(random.nextInt(bound.size())).removeFrom(router);
      }
      String key = key(maxWords, random);
      FieldTable headers = table(random);
      Set<Queue> expected =
          bound.stream()
              .filter(binding -> binding.matches(type, key, headers))
              .map(Binding::queue)
              .collect(Collectors.toSet());
      assertThat(Routes.of(router, key, headers))
          .as("'%s' with %s", key, headers)
          .isEqualTo(expected);
    }
    return router;
  }

  private static String key(int maxWords, Random random) {
    return Stream.generate(() -> pick(random.nextInt(4) == 0 ? RARE_WORDS : COMMON_WORDS, random))
        .limit(random.nextInt(maxWords + 1))
        .collect(Collectors.joining("."));
  }

  private static FieldTable table(Random random) {
    FieldTable.Builder table = FieldTable.builder();
    for (int fields = random.nextInt(4); fields > 0; fields--) {
      table.put(pick(HEADER_NAMES, random), pick(VALUES, random));
    }
    return table.build();
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
