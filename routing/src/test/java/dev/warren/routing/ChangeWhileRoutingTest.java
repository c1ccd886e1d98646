package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeWhileRoutingTest {
  private static final FieldTable HEADERS = FieldTable.builder().put("kind", "order").build();

  @ParameterizedTest
  @EnumSource(names = {"DIRECT", "FANOUT", "TOPIC", "HEADERS"})
  void aLastingBindingIsSeenWhileAnotherThreadChurns(ExchangeType type) {
    Router<Queue> router = type.newRouter(FieldTable.EMPTY);
    List<Binding> churned = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      churned.add(
          new Binding(
              i % 2 == 0 ? "a.b" : "a." + i,
              i % 3 == 0 ? HEADERS : HEADERS.with("x-n", FieldValue.of(i)),
              Queue.number(i)));
    }
    churned.forEach(binding -> binding.addTo(router));
    Queue lasting = new Queue("lasting");
    router.bind("a.b", HEADERS, lasting);

    AtomicInteger rounds = new AtomicInteger();
    CompletableFuture<Void> reader =
        CompletableFuture.runAsync(
            () -> {
              for (int routes = 0; routes < 20_000 || rounds.get() < 500; routes++) {
                assertThat(Routes.of(router, "a.b", HEADERS).contains(lasting)).isTrue();
              }
            });
    while (!reader.isDone()) {
      churned.forEach(binding -> binding.removeFrom(router));
      churned.forEach(binding -> binding.addTo(router));
      rounds.incrementAndGet();
    }
    reader.join();
  }

  /** Changing from inside the sink forces the interleaving that threads seldom hit. */
  @ParameterizedTest
  @ValueSource(ints = {4, 9, 100})
  void removingWhatWasVisitedHidesNothing(int count) {
    Router<Queue> router = ExchangeType.FANOUT.newRouter(FieldTable.EMPTY);
    List<Queue> queues = IntStream.range(0, count).mapToObj(Queue::number).toList();
    queues.forEach(queue -> router.bind("", FieldTable.EMPTY, queue));
    List<Queue> reached = new ArrayList<>();
    router.route(
        "",
        new PropertiesView(),
        queue -> {
          reached.add(queue);
          router.unbind("", FieldTable.EMPTY, queue);
        });
    assertThat(reached).containsExactlyInAnyOrderElementsOf(queues);
    assertThat(Routes.of(router, "")).isEmpty();
  }
}
