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
  private final PeerSubscriptions subscriptions = new PeerSubscriptions();

  private static List<MeshSubscription> large(int from, int to) {
    FieldTable arguments = FieldTable.builder().put("h", "x".repeat(60_000)).build();
    return IntStream.range(from, to)
        .mapToObj(i -> new MeshSubscription("md" + i, ExchangeType.HEADERS, "", arguments))
        .toList();
  }

  private void receive(List<MeshSubscription> added, List<MeshSubscription> removed) {
    subscriptions.apply(
        new MeshProtocol.Update(
            added, removed, false, List.of(), List.of(), null, null, null, List.of(), null));
  }

  @Test
  void aPeerCannotFillTheHeapWithLargeSubscriptions() {
    receive(large(0, 200), List.of());
    receive(large(200, 400), large(0, 200));
    assertThat(subscriptions.all()).hasSize(200);

    assertThatThrownBy(() -> receive(large(400, 600), List.of())).hasMessageContaining("16 MiB");
    assertThat(subscriptions.all()).hasSizeLessThan(300);
  }

  @Test
  void aKeyIsNoLongerThanThatOfABinding() {
    MeshSubscription deep =
        new MeshSubscription("md", ExchangeType.TOPIC, "a.".repeat(128), FieldTable.EMPTY);

    assertThatThrownBy(() -> receive(List.of(deep), List.of())).hasMessageContaining("too long");
  }
}
