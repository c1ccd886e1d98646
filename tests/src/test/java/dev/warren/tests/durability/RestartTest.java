package dev.warren.tests.durability;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A start takes seconds, so each test checks several things across one restart. */
@WarrenOnly
class RestartTest {
  private static final Map<String, Object> LIMIT = Map.of("x-max-length", 100);

  @ParameterizedTest
  @EnumSource
  void durableTopologySurvivesAndTheRestDoesNot(Stop stop, WarrenProcess warren) throws Exception {
    Channel before = warren.start().connect().createChannel();
    before.exchangeDeclare("front", "topic", true);
    before.exchangeDeclare("back", "headers", true, false, true, null);
    before.exchangeBind("back", "front", "orders.#");
    before.queueDeclare("orders", true, false, false, LIMIT);
    before.queueBind("orders", "back", "", Map.of("region", "north"));
    before.queueBind("orders", "front", "unbound");
    before.queueUnbind("orders", "front", "unbound");
    before.exchangeDeclare("transient", "fanout", false);
    before.queueDeclare("transient", false, false, false, null);
    before.queueDeclare("exclusive", true, true, false, null);
    before.exchangeDeclare("deleted", "fanout", true);
    before.exchangeDelete("deleted");
    QueueType.CLASSIC.declare(before, "deleted");
    before.queueDelete("deleted");

    Channel after = stop.restart(warren);

    for (String queue : List.of("transient", "exclusive", "deleted")) {
      assertRefused(after, 404, ch -> ch.queueDeclarePassive(queue));
    }
    for (String exchange : List.of("transient", "deleted")) {
      assertRefused(after, 404, ch -> ch.exchangeDeclarePassive(exchange));
    }
    assertRefused(after, 406, ch -> QueueType.CLASSIC.declare(ch, "orders"));
    assertRefused(after, 403, ch -> ch.basicPublish("back", "", null, bytes("internal")));
    after.queueDeclare("orders", true, false, false, LIMIT);
    publish(after, "front", "orders.new", region("north"), "routed");
    publish(after, "front", "orders.new", region("south"), "other region");
    publish(after, "front", "unbound", region("north"), "unbound");
    assertThat(drain(after, "orders")).containsExactly("routed");
  }

  @ParameterizedTest
  @EnumSource
  void persistentMessagesSurviveAndQuorumQueuesKeepAll(Stop stop, WarrenProcess warren)
      throws Exception {
    BasicProperties detailed =
        PERSISTENT.builder().messageId("id").headers(Map.of("n", 1L)).build();
    Channel before = warren.start().connect().createChannel();
    QueueType.CLASSIC.declare(before, "reborn");
    send(before, "reborn", "deleted with its queue");
    before.queueDelete("reborn");
    QueueType.CLASSIC.declare(before, "reborn");
    for (QueueType type : QueueType.values()) {
      type.declare(before, type.name());
      before.queueBind(type.name(), "amq.fanout", "");
    }
    publish(before, "amq.fanout", "key", detailed, "first");
    publish(before, "amq.fanout", "key", TRANSIENT, "transient");
    publish(before, "amq.fanout", "key", PERSISTENT, "last");

    Channel after = stop.restart(warren);

    publish(after, "amq.fanout", "key", PERSISTENT, "new");
    GetResponse first = after.basicGet("CLASSIC", true);
    assertThat(text(first.getBody())).isEqualTo("first");
    assertThat(first.getProps()).isEqualTo(detailed);
    assertThat(first.getEnvelope().getExchange()).isEqualTo("amq.fanout");
    assertThat(first.getEnvelope().getRoutingKey()).isEqualTo("key");
    assertThat(drain(after, "CLASSIC")).containsExactly("last", "new");
    assertThat(drain(after, "QUORUM")).containsExactly("first", "transient", "last", "new");
    assertThat(drain(after, "reborn")).isEmpty();
  }

  @Test
  void aCleanStopRemembersWhatWasSettledAndWhatWasDelivered(WarrenProcess warren) throws Exception {
    Channel before = warren.start().connect().createChannel();
    for (QueueType type : QueueType.values()) {
      String queue = type.declare(before, type.name()).getQueue();
      send(before, queue, "purged");
      before.queuePurge(queue);
      send(before, queue, "held", "acked", "rejected", "auto-acked", "never delivered");
      before.basicGet(queue, false);
      before.basicAck(before.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
      before.basicReject(before.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
      before.basicGet(queue, true);
    }

    Channel after = Stop.SIGTERM.restart(warren);

    for (QueueType type : QueueType.values()) {
      assertThat(takeAll(after, type.name()))
          .extracting(got -> text(got.getBody()), got -> got.getEnvelope().isRedeliver())
          .containsExactly(tuple("held", true), tuple("never delivered", false));
    }
  }

  /** The log marks deliveries coarsely and in advance, so more than these may be flagged. */
  @Test
  void aCrashFlagsEveryMessageThatWasDelivered(WarrenProcess warren) throws Exception {
    String[] bodies = IntStream.range(0, 50).mapToObj(Integer::toString).toArray(String[]::new);
    Channel before = warren.start().connect().createChannel();
    before.basicQos(20);
    for (QueueType type : QueueType.values()) {
      send(before, type.declare(before, type.name()).getQueue(), bodies);
      Inbox.manualAck(before, type.name()).nextBodies(20);
    }

    Channel after = Stop.SIGKILL.restart(warren);

    for (QueueType type : QueueType.values()) {
      List<GetResponse> recovered = takeAll(after, type.name());
      assertThat(recovered).map(got -> text(got.getBody())).containsExactly(bodies);
      assertThat(recovered.subList(0, 20)).allMatch(got -> got.getEnvelope().isRedeliver());
    }
  }

  private static List<GetResponse> takeAll(Channel channel, String queue) throws IOException {
    var all = new ArrayList<GetResponse>();
    for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
      all.add(next);
    }
    return all;
  }

  private static BasicProperties region(String name) {
    return new BasicProperties.Builder().headers(Map.of("region", name)).build();
  }

  private static void assertRefused(Channel sibling, int code, ChannelAction action)
      throws Exception {
    assertThat(Refusal.provoke(sibling.getConnection().createChannel(), action).code())
        .isEqualTo(code);
  }
}
