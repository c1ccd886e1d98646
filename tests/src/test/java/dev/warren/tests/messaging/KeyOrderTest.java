package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.streams.Streams.ack;
import static dev.warren.tests.streams.Streams.put;
import static dev.warren.tests.streams.Streams.read;
import static dev.warren.tests.streams.Streams.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class KeyOrderTest extends BrokerTest {
  private static final Map<String, Object> BY_ID = Map.of("x-key-header", "id");

  @Test
  void otherKeysPassABusyOneWhichMovesOnWhenItsConsumerGoes() throws Exception {
    String queue = queue(BY_ID);
    Inbox slow = read(connection, queue, 1, Map.of());
    put(channel, queue, "1=a", "1=b", "2=a", "1=c", "3=a");
    assertThat(slow.nextBodies(1)).containsExactly("1=a");
    Inbox quick = read(connection, queue, 9, Map.of());
    assertThat(quick.nextBodies(2)).containsExactly("2=a", "3=a");
    assertThat(channel.basicGet(queue, true)).isNull();

    slow.getChannel().close();

    assertThat(quick.nextBodies(3)).containsExactly("1=a", "1=b", "1=c");
  }

  @Test
  void aKeyWaitsOutTheBackoffOrTheExpiryOfItsFirstMessage() throws Exception {
    String queue = queue(with(BY_ID, "x-retry-backoff", 300));
    put(channel, queue, "1=a", "1=b", "2=a");
    Inbox inbox = read(connection, queue, 1, Map.of());
    channel = inbox.getChannel();
    channel.basicNack(inbox.next().getEnvelope().getDeliveryTag(), false, true);
    var order = new ArrayList<String>();
    while (order.size() < 3) {
      Delivery next = inbox.next();
      order.add(text(next.getBody()));
      ack(inbox, next);
    }
    assertThat(order).containsExactly("2=a", "1=a", "1=b");

    String patient = queue(with(BY_ID, "x-retry-backoff", 600_000));
    inbox = read(connection, patient, 1, Map.of());
    publish(
        channel,
        "",
        patient,
        PERSISTENT.builder().headers(Map.of("id", "1")).expiration("500").build(),
        "brief");
    put(channel, patient, "1=b");
    inbox.getChannel().basicNack(inbox.next().getEnvelope().getDeliveryTag(), false, true);
    assertThat(inbox.nextBodies(1)).containsExactly("1=b");
  }

  @Test
  void withoutAcksAKeyStaysWithOneConsumer() throws Exception {
    String queue = queue(BY_ID);
    List<Inbox> inboxes = List.of(Inbox.autoAck(channel, queue), Inbox.autoAck(channel, queue));
    put(
        channel,
        queue,
        IntStream.range(0, 303).mapToObj(i -> i % 101 + "=" + i).toArray(String[]::new));
    eventually(
        () ->
            assertThat(inboxes.get(0).unread().size() + inboxes.get(1).unread().size())
                .isEqualTo(303));

    assertThat(keysOf(inboxes.get(0)))
        .isNotEmpty()
        .doesNotContainAnyElementsOf(keysOf(inboxes.get(1)));
  }

  private static List<String> keysOf(Inbox inbox) {
    return inbox.unread().stream().map(each -> text(each.getBody()).split("=", 2)[0]).toList();
  }

  @Test
  void eachKeyIsWorkedInOrderByOneConsumerAtATimeAsTheyComeAndGo() throws Exception {
    int keys = 12;
    int messages = 1_500;
    var random = new Random(1);
    String queue = queue(BY_ID);
    put(
        channel,
        queue,
        IntStream.range(0, messages)
            .mapToObj(i -> i % keys + "=" + i / keys)
            .toArray(String[]::new));
    int[] done = new int[keys];
    var workers = new ArrayList<Inbox>();
    int mostBusy = 0;
    for (int left = messages; left > 0; ) {
      if (workers.size() < 4) {
        workers.add(read(connection, queue, 1 + random.nextInt(6), Map.of()));
      }
      eventually()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1))
          .until(() -> workers.stream().anyMatch(worker -> !worker.unread().isEmpty()));
      assertThat(workers.stream().flatMap(worker -> keysOf(worker).stream().distinct()))
          .doesNotHaveDuplicates();
      List<Inbox> busy = workers.stream().filter(worker -> !worker.unread().isEmpty()).toList();
      mostBusy = Math.max(mostBusy, busy.size());
      Inbox worker = busy.get(random.nextInt(busy.size()));
      if (random.nextInt(40) == 0) {
        workers.remove(worker);
        worker.getChannel().close();
      } else {
        Delivery next = worker.next();
        String[] record = text(next.getBody()).split("=", 2);
        assertThat(Integer.parseInt(record[1])).isEqualTo(done[Integer.parseInt(record[0])]++);
        ack(worker, next);
        left--;
      }
    }
    assertThat(mostBusy).isGreaterThan(1);
  }
}
