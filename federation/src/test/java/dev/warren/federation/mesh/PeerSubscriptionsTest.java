package dev.warren.federation.mesh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.FieldTable;
import dev.warren.routing.ExchangeType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PeerSubscriptionsTest {
  private final PeerSubscriptions wishes = new PeerSubscriptions();

  private static List<MeshSubscription> large(int from, int to) {
    FieldTable arguments = FieldTable.builder().put("h", "x".repeat(60_000)).build();
    return IntStream.range(from, to)
        .mapToObj(i -> new MeshSubscription("md" + i, ExchangeType.HEADERS, "", arguments))
        .toList();
  }

  private void hear(List<MeshSubscription> added, List<MeshSubscription> removed) {
    wishes.apply(new MeshProtocol.News(added, removed, false, List.of(), List.of(), null, null));
  }

  @Test
  void aPeerCannotFillTheHeapWithLargeSubscriptions() {
    hear(large(0, 200), List.of());
    hear(large(200, 400), large(0, 200));
    assertThat(wishes.all()).hasSize(200);

    assertThatThrownBy(() -> hear(large(400, 600), List.of())).hasMessageContaining("16 MiB");
    assertThat(wishes.all()).hasSizeLessThan(300);
  }

  @Test
  void aKeyIsNoLongerThanThatOfABinding() {
    MeshSubscription deep =
        new MeshSubscription("md", ExchangeType.TOPIC, "a.".repeat(128), FieldTable.EMPTY);

    assertThatThrownBy(() -> hear(List.of(deep), List.of())).hasMessageContaining("too long");
  }
}
