package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChoosingRouterTest {
  private record Placed(String hashName, boolean isLocal) implements Destination {}

  private static Router<Queue> bound(ExchangeType type, String... queues) {
    Router<Queue> router = type.newRouter(FieldTable.EMPTY);
    for (String queue : queues) {
      router.bind("", FieldTable.EMPTY, new Queue(queue));
    }
    return router;
  }

  private static <D extends Destination> List<String> reached(
      Router<D> router, int messages, String... keys) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < messages; i++) {
      router.routeAll(List.of(keys), new PropertiesView(), each -> names.add(each.hashName()));
    }
    return names;
  }

  @Test
  void aModulusHashChoosesTheQueuesThatRabbitMqDoes() {
    Router<Queue> router = bound(ExchangeType.MODULUS_HASH, "c", "a", "b");
    assertThat(IntStream.range(0, 12).mapToObj(i -> reached(router, 1, "k" + i).get(0)))
        .containsExactly("c", "a", "a", "a", "b", "a", "c", "c", "c", "a", "a", "b");
  }

  @Test
  void theHashIsErlangs() {
    assertThat(ErlangHash.of(List.of(""))).isEqualTo(38220213);
    assertThat(ErlangHash.of(List.of("twelve.bytes"))).isEqualTo(127474659);
    assertThat(ErlangHash.of(List.of("employee.hired.zürich.7"))).isEqualTo(97950736);
    assertThat(ErlangHash.of(List.of("a", "", "cc"))).isEqualTo(63415657);
  }

  @ParameterizedTest
  @EnumSource(names = {"RANDOM", "LOCAL_RANDOM"})
  void aMessageGoesToOneBoundQueueWhateverItsKeys(ExchangeType type) {
    Router<Queue> router = bound(type, "a", "b", "gone");
    router.unbind("", FieldTable.EMPTY, new Queue("gone"));
    assertThat(reached(router, 200, "key", "cc")).hasSize(200).containsOnly("a", "b");
    assertThat(reached(bound(type), 1, "key")).isEmpty();
  }

  @Test
  void aLocalChoicePassesOverOtherNodes() {
    Router<Placed> router = ExchangeType.LOCAL_RANDOM.newRouter(FieldTable.EMPTY);
    router.bind("", FieldTable.EMPTY, new Placed("there", false));
    assertThat(reached(router, 1, "")).isEmpty();
    router.bind("", FieldTable.EMPTY, new Placed("here", true));
    assertThat(reached(router, 50, "")).hasSize(50).containsOnly("here");
  }
}
