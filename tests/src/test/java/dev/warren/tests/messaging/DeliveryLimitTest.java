package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.messaging.Headers.deathsOf;
import static dev.warren.tests.messaging.Headers.headersOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.streams.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryLimitTest extends MessagingTest {
  @Test
  void aQuorumQueueCountsDeliveriesAndGivesUpPastTheLimit() throws Exception {
    assertGivesUpAfterTheThirdDelivery(QueueType.QUORUM);
  }

  @Test
  @WarrenOnly
  void soDoesAClassicQueue() throws Exception {
    assertGivesUpAfterTheThirdDelivery(QueueType.CLASSIC);
  }

  @Test
  void aClassicQueueWithoutALimitAddsNoHeader() throws Exception {
    String queue = queue();
    send(channel, queue, "x");

    requeue(take(queue));

    assertThat(headersOf(take(queue))).isEmpty();
  }

  @Test
  void minusOneMeansNoLimit() throws Exception {
    assertOutlastsThirtyFailures(queue(QueueType.QUORUM, Map.of("x-delivery-limit", -1)));
  }

  @Test
  void byDefaultAMessageIsDeadLetteredAfterTwentyFailures() throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, QueueType.QUORUM, Map.of());
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "x");

    fail(inbox, "x", 21);

    assertThat(deathsOf(take(dead))).extracting("reason").containsExactly("delivery_limit");
    assertThat(inbox.unread()).isEmpty();
  }

  @Test
  @WarrenOnly
  void withoutADeadLetterExchangeItStepsAsideAndIsKept(Api api) throws Exception {
    String queue = queue(QueueType.QUORUM);
    send(channel, queue, "poison", "1", "2");
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, queue);

    fail(inbox, "poison", 21);

    assertThat(inbox.nextBodies(1)).containsExactly("1");
    JsonNode waiting = api.read("/api/queues/%2F/" + queue).path("waiting");
    assertThat(waiting.path("failures").asInt()).isEqualTo(21);
    assertThat(waiting.path("in_order").asBoolean()).isFalse();
    channel.basicQos(0);
    assertThat(Inbox.manualAck(channel, queue).nextBodies(2))
        .containsExactlyInAnyOrder("poison", "2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @WarrenOnly
  void whereOrderIsPromisedItStaysInPlaceAndTheQueueSaysSo(boolean keyed, Api api)
      throws Exception {
    String queue =
        queue(
            QueueType.QUORUM,
            keyed ? Map.of("x-key-header", "id") : Map.of("x-single-active-consumer", true));
    Streams.put(channel, queue, "7=poison", "7=next");
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, queue);

    fail(inbox, "7=poison", 24);

    Delivery last = inbox.next();
    assertThat(api.read("/api/queues/%2F/" + queue).at("/waiting/text").asText())
        .contains("failed 24 times", "wait behind it");
    ack(last);
    assertThat(inbox.nextBodies(1)).containsExactly("7=next");
    assertThat(api.read("/api/queues/%2F/" + queue).has("waiting")).isFalse();
  }

  private void fail(Inbox inbox, String body, int times) throws Exception {
    for (int failed = 0; failed < times; failed++) {
      Delivery delivery = inbox.next();
      assertThat(text(delivery.getBody())).isEqualTo(body);
      requeue(delivery);
    }
  }

  @ParameterizedTest
  @CsvSource({"CLASSIC, 2, true", "QUORUM, 2, true", "QUORUM, 0, true", "QUORUM, 2, false"})
  @WarrenOnly
  void onlyTheMessageThatCrashesItsConsumerIsDeadLettered(
      QueueType type, int limit, boolean inOrder) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-delivery-limit", limit));
    send(channel, queue, "1", "poison", "2", "3");
    var done = new ArrayList<String>();

    for (int lives = 20; channel.messageCount(queue) > 0 && lives > 0; lives--) {
      try (Channel worker = connection.createChannel()) {
        workUntilPoisoned(worker, queue, inOrder, done);
      }
    }

    assertThat(done).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(drain(channel, dead)).containsExactly("poison");
  }

  /** Tries again if the idle consumer comes later than the second that a suspect waits. */
  @Test
  @WarrenOnly
  void aBusyConsumerIsServedAgainOnceASuspectHasGoneToAnother() {
    eventually(this::assertABusyConsumerIsSparedTheSuspectsOnly);
  }

  private void assertABusyConsumerIsSparedTheSuspectsOnly() throws Exception {
    String queue = queue(Map.of("x-delivery-limit", 0));
    send(channel, queue, "suspect 1", "suspect 2");
    Channel crashing = connection.createChannel();
    Inbox.manualAck(crashing, queue).nextBodies(2);
    Channel patient = connection.createChannel();
    Inbox busy = new Inbox(patient);
    patient.basicConsume(queue, false, Map.of("x-priority", 1), busy);
    send(channel, queue, "held");
    busy.next();
    crashing.close();
    assertThat(channel.messageCount(queue)).isEqualTo(2);

    Inbox idle = Inbox.autoAck(channel, queue);
    eventually().until(() -> idle.unread().size() + busy.unread().size() == 2);
    assertThat(busy.unread()).isEmpty();
    assertThat(idle.nextBodies(2)).containsExactly("suspect 1", "suspect 2");
    channel.basicCancel(idle.tag());
    send(channel, queue, "next");

    assertThat(busy.nextBodies(1)).containsExactly("next");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @WarrenOnly
  void suspectsDoNotStarveAConsumerThatAcknowledgesInBatches(boolean busy) throws Exception {
    String queue = queue(Map.of("x-delivery-limit", 1));
    send(channel, queue, "suspect 1", "suspect 2");
    Channel crashing = connection.createChannel();
    Inbox.manualAck(crashing, queue).nextBodies(2);
    Inbox batching = Inbox.manualAck(channel, queue);
    crashing.basicQos(1, true);
    if (busy) {
      send(channel, queue, "held");
      assertThat(batching.nextBodies(1)).containsExactly("held");
    }

    crashing.close();
    send(channel, queue, "next");

    assertThat(batching.nextBodies(3)).containsExactly("suspect 1", "suspect 2", "next");
  }

  /**
   * Out of order, it dies with the poison before it has acknowledged anything that came with it.
   */
  private static void workUntilPoisoned(
      Channel worker, String queue, boolean inOrder, List<String> done) throws Exception {
    long before = worker.messageCount(queue);
    Inbox inbox = Inbox.manualAck(worker, queue);
    for (long left; before > 0; before = left) {
      left = worker.messageCount(queue);
      long prefetched = before - left;
      eventually().until(() -> inbox.unread().size() >= prefetched);
      if (!inOrder
          && inbox.unread().stream().anyMatch(each -> text(each.getBody()).equals("poison"))) {
        return;
      }
      for (long i = 0; i < prefetched; i++) {
        Delivery delivery = inbox.next();
        if (text(delivery.getBody()).equals("poison")) {
          return;
        }
        done.add(text(delivery.getBody()));
        worker.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
      }
    }
  }

  private void assertGivesUpAfterTheThirdDelivery(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-delivery-limit", 2));
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "x");

    for (long failed = 0; failed <= 2; failed++) {
      Delivery delivery = inbox.next();
      assertThat(headersOf(delivery))
          .isEqualTo(failed == 0 ? Map.of() : Map.of("x-delivery-count", failed));
      requeue(delivery);
    }

    Delivery letter = take(dead);
    assertThat(deathsOf(letter))
        .extracting("reason", "count")
        .containsExactly(tuple("delivery_limit", 1L));
    assertThat(headersOf(letter)).doesNotContainKey("x-delivery-count");
    assertThat(inbox.unread()).isEmpty();
  }

  private void assertOutlastsThirtyFailures(String queue) throws Exception {
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "x");

    for (int failed = 0; failed < 30; failed++) {
      requeue(inbox.next());
    }

    assertThat(headersOf(inbox.next())).containsEntry("x-delivery-count", 30L);
  }
}
