package dev.warren.broker.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LinkNumbersTest extends LiveBroker {
  private LocalClient client;

  @BeforeEach
  void declareQueues() {
    admit("u", "/");
    declare("/", "q", FieldTable.builder().put("x-queue-type", "quorum").build());
    declare(
        "/",
        "small",
        FieldTable.builder().put("x-max-length", 1).put("x-overflow", "reject-publish").build());
    client = connect("u", "/");
  }

  private static List<String> next(LocalClient from, int count) throws InterruptedException {
    var events = new ArrayList<String>();
    while (events.size() < count) {
      events.add(from.nextEvent());
    }
    return events;
  }

  private static long numberIn(String event) {
    return Long.parseLong(event.substring(event.indexOf('/') + 1));
  }

  @Test
  void aLinkGetsItsUnsettledMessagesAgainUnderTheSameNumbers() throws Exception {
    client.send("q", "a", "b", "c", "d");
    client.consumeAs("link", "q", 2);
    String start = client.nextEvent();
    assertThat(next(client, 2)).containsExactly("a", "b");
    client.ack(1);
    assertThat(client.nextEvent()).isEqualTo("c");

    restart();
    LocalClient again = connect("u", "/");
    assertThat(again.ready("q")).isEqualTo(1);
    again.consumeAs("link", "q", 10);
    String resumed = again.nextEvent();
    assertThat(resumed)
        .isEqualTo(start.replace("/" + numberIn(start), "/" + (numberIn(start) + 1)));
    assertThat(next(again, 2)).containsExactly("b", "c");
    again.ack(2);
    assertThat(numberIn(again.nextEvent())).isGreaterThan(numberIn(start) + 2);
    assertThat(again.nextEvent()).isEqualTo("d");
  }

  @Test
  void aLinkFinishesAtTheShardThatItsQueueIsLeavingAndThenFollows() throws Exception {
    client.send("q", "a", "b");
    client.consumeAs("link", "q", 1);
    List<String> first = next(client, 2);
    client.close();
    QueueDefinition queue = broker.topology().vhost("/").queue("q").definition();
    commit(
        new Change.AddQueue(
            QueueDefinition.builtIn("/", "opens", QueueDefinition.Role.ORDINARY, true, null)
                .on("1")),
        new Change.MoveQueue(queue.id(), queue.shard(), "1"));

    LocalClient again = connect("u", "/");
    again.consumeAs("link", "q", 1);
    assertThat(next(again, 2)).isEqualTo(first);
    again.ack(1);
    again.close();

    LocalClient later = connect("u", "/");
    later.consumeAs("link", "q", 1);
    assertThat(next(later, 2).get(1)).isEqualTo("b");
  }

  @Test
  void aLinkTakesOverFromItsFormerConnection() throws Exception {
    client.send("q", "a");
    client.consumeAs("link", "q", 1);
    List<String> first = next(client, 2);
    LocalClient again = connect("u", "/");
    again.consumeAs("link", "q", 1);
    assertThat(next(again, 2)).isEqualTo(first);
  }

  @Test
  void aLinkThatIsAwayKeepsWhatItHadUnderWayFromOtherConsumers() throws Exception {
    client.send("q", "a", "b");
    client.consumeAs("link", "q", 1);
    List<String> first = next(client, 2);
    client.close();

    assertThat(connect("u", "/").drain("q")).containsExactly("b");
    LocalClient again = connect("u", "/");
    again.consumeAs("link", "q", 1);
    assertThat(next(again, 2)).isEqualTo(first);
  }

  @Test
  void aLinkThatLostItsClaimsComesBackAsTheSameSenderWithHigherNumbers() throws Exception {
    client.send("q", "a");
    client.consumeAs("link", "q", 1);
    String before = next(client, 2).get(0);
    client.close();
    LocalClient again = connect("u", "/");
    again.releaseReserved("q");
    assertThat(again.drain("q")).containsExactly("a");

    again.send("q", "b");
    again.consumeAs("link", "q", 1);
    String after = again.nextEvent();

    assertThat(after).startsWith(before.substring(0, before.indexOf('/') + 1));
    assertThat(numberIn(after)).isGreaterThan(numberIn(before));
  }

  @Test
  void whatWasTakenBeforeIsConfirmedAndNotEnqueuedAgain() throws Exception {
    client.number(7, 100, "");
    client.send("q", "a", "b");
    restart();
    LocalClient again = connect("u", "/");
    again.number(7, 101, "");
    again.send("q", "b", "c");
    again.number(7, 5_000, "");
    again.send("q", "d");
    assertThat(connect("u", "/").drain("q")).containsExactly("a", "b", "c", "d");
  }

  @Test
  void theHiddenQueueOfTheMarksCannotBeUsed() {
    client.number(7, 1, "");
    assertThatThrownBy(() -> client.drain("amq.links"))
        .hasMessageContaining("no queue 'amq.links'");
  }

  @Test
  void nothingOvertakesARefusedMessage() {
    client.number(7, 1, "small");
    client.send("small", "a");
    assertThat(client.publish("", "small", "b")).isFalse();
    assertThat(client.drain("small")).containsExactly("a");
    assertThat(client.publish("", "small", "c")).isFalse();
    client.number(7, 2, "small");
    client.send("small", "b");
    assertThat(client.drain("small")).containsExactly("b");
  }

  @Test
  void nothingOvertakesAReturnedMessage() throws Exception {
    client.number(7, 1, "");
    assertThat(client.publish("", "nowhere", "a", true)).isFalse();
    assertThat(client.nextEvent()).isEqualTo("returned");
    assertThat(client.publish("", "q", "b", true)).isFalse();
    client.number(7, 1, "");
    client.send("q", "a", "b");
    assertThat(client.drain("q")).containsExactly("a", "b");
  }
}
