package dev.warren.federation.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LocalSubscriptionsTest extends LiveBroker {
  private final LocalSubscriptions local = new LocalSubscriptions();
  private final PeerSubscriptions atPeer = new PeerSubscriptions();

  @BeforeEach
  void declareQueue() {
    admit("u", "/");
    declare("/", "q", FieldTable.EMPTY);
  }

  private static Stream<Binding> bindings(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            i -> new Binding("/", "amq.topic", "q", true, "k".repeat(200) + i, FieldTable.EMPTY));
  }

  private void change(String exchange, Stream<Change> changes) {
    commit(changes.toArray(Change[]::new));
    local.refresh(List.of(broker.topology().vhost("/").exchange(exchange)));
  }

  /** Gives the peer all that is unsent, through the wire format, and returns the pages. */
  private List<MeshProtocol.Update> sendAll() {
    List<MeshProtocol.Update> pages = new ArrayList<>();
    do {
      Octets bytes =
          local.nextUpdate(List.of(), List.of(), null, ParkedEvents.NONE, null, List::of).encode();
      assertThat(bytes.toByteArray().length).isLessThan(64 << 10);
      pages.add((MeshProtocol.Update) MeshProtocol.decode(bytes));
      atPeer.apply(pages.get(pages.size() - 1));
    } while (pages.get(pages.size() - 1).more());
    return pages;
  }

  @Test
  void manySubscriptionsCrossOnceEachInPagesThatFitAFrame() {
    change("amq.topic", bindings(0, 400).map(Change.AddBinding::new));

    assertThat(sendAll()).hasSizeGreaterThan(2).flatMap(MeshProtocol.Update::added).hasSize(400);
    assertThat(atPeer.all()).hasSize(400);
    assertThat(sendAll()).flatMap(MeshProtocol.Update::added).isEmpty();
  }

  @Test
  void onlyChangesAreSentAndAdditionsComeBeforeRemovals() {
    change("amq.topic", bindings(0, 2).map(Change.AddBinding::new));
    sendAll();
    change(
        "amq.topic",
        Stream.concat(
            bindings(0, 1).map(Change.RemoveBinding::new),
            bindings(2, 3).map(Change.AddBinding::new)));

    assertThat(sendAll())
        .map(page -> "+" + page.added().size() + " -" + page.removed().size())
        .containsExactly("+1 -0", "+0 -1");
    assertThat(atPeer.all())
        .map(MeshSubscription::key)
        .containsExactlyInAnyOrderElementsOf(bindings(1, 3).map(Binding::key).toList());
  }

  @Test
  void aSubscriptionThatIsTooLargeAsksForTheWholeExchange() {
    FieldTable large = FieldTable.builder().put("h", "x".repeat(10_000)).build();
    change(
        "amq.headers",
        Stream.of(new Change.AddBinding(new Binding("/", "amq.headers", "q", true, "", large))));
    sendAll();

    assertThat(atPeer.all()).containsExactly(MeshSubscription.toAll("amq.headers"));
  }
}
