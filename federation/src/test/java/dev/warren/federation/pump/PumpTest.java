package dev.warren.federation.pump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.definition.AckMode;
import dev.warren.federation.endpoint.FakeEndpoint;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PumpTest {
  private static final long FIRST_RETRY_MS = 20;

  private final EmbeddedChannel loop = new EmbeddedChannel();
  private final PumpPlan plan = new PumpPlan("link", "q");
  private final Progress progress = new Progress();
  private FakeEndpoint source;
  private FakeEndpoint destination;
  private Pump pump;

  private void start(Supplier<FakeEndpoint> broker) {
    loop.freezeTime();
    source = broker.get();
    destination = broker.get();
    // Only a stream's pump saves state.
    pump = new Pump(source, destination, plan, progress, null, null, loop.eventLoop());
    run();
  }

  private void run() {
    do {
      loop.runPendingTasks();
    } while (loop.hasPendingTasks());
  }

  private void advance(long ms) {
    loop.advanceTimeBy(ms, TimeUnit.MILLISECONDS);
    run();
  }

  private void deliver(String... bodies) {
    source.deliver(bodies);
    run();
  }

  private void confirm(long... tags) {
    destination.confirm(tags);
    run();
  }

  @AfterEach
  void loseTheSource() {
    source.failConsumingChannel(new IOException("the connection was cut"));
    run();
  }

  @Test
  void aMessageIsAcknowledgedOnlyOnceItAndAllBeforeItAreConfirmed() {
    start(FakeEndpoint::foreign);
    deliver("a", "b", "c");
    assertThat(destination.sent).containsExactly("a", "b", "c");

    confirm(2);
    assertThat(source.acks).isEmpty();

    confirm(1);
    assertThat(source.acks).containsExactly(2L);
    assertThat(progress.forwarded()).isEqualTo(2);
  }

  @Test
  void onPublishAcknowledgesWithoutAConfirm() {
    plan.ackMode(AckMode.ON_PUBLISH);
    start(FakeEndpoint::foreign);
    deliver("a", "b");

    assertThat(source.acks).containsExactly(2L);
    assertThat(progress.forwarded()).isZero();
  }

  @Test
  void nackedMessagesAreSentAgainInOrderAndAheadOfLaterOnes() {
    start(FakeEndpoint::foreign);
    deliver("a", "b", "c");
    destination.sent.clear();
    destination.nack(3, 1, 2);
    deliver("d");
    assertThat(destination.sent).isEmpty();
    assertThat(progress.blockedReason()).contains("a queue is full");

    advance(FIRST_RETRY_MS);
    assertThat(destination.sent).containsExactly("a");
    confirm(4);
    assertThat(destination.sent).containsExactly("a", "b", "c");
    confirm(5, 6);
    confirm(7);

    assertThat(destination.sent).containsExactly("a", "b", "c", "d");
    assertThat(source.acks).containsExactly(1L, 3L, 4L);
    assertThat(progress.blockedReason()).isNull();
  }

  @Test
  void theWaitDoublesWithEachNack() {
    start(FakeEndpoint::foreign);
    deliver("a");
    destination.nack(1);
    run();
    advance(FIRST_RETRY_MS);
    destination.nack(2);
    run();

    advance(2 * FIRST_RETRY_MS - 1);
    assertThat(destination.sent).hasSize(2);
    advance(1);
    assertThat(destination.sent).hasSize(3);
  }

  @Test
  void aRefusedMessageIsHeldAndNoneBeforeItIsRepeated() {
    start(FakeEndpoint::foreign);
    deliver("a", "b", "too large");
    assertThat(destination.sent).containsExactly("a", "b");

    confirm(1, 2);
    destination.failPublishingChannel(
        new AmqpException(ReplyCode.PRECONDITION_FAILED, "above the limit"));
    deliver("c");
    assertThat(progress.blockedReason())
        .contains("the destination refuses a message", "above the limit");

    advance(FIRST_RETRY_MS);
    assertThat(destination.sent).containsExactly("a", "b", "too large", "too large");
    assertThat(source.acks).containsExactly(2L);
  }

  @Test
  void anUnroutableMessageIsHeldByDefault() {
    start(FakeEndpoint::foreign);
    deliver("a");
    destination.returnUnroutable("a");
    confirm(1);
    assertThat(source.acks).isEmpty();
    assertThat(progress.blockedReason())
        .isEqualTo("no queue takes messages for exchange 'x' with key 'k'");

    advance(FIRST_RETRY_MS);
    confirm(2);
    assertThat(source.acks).containsExactly(1L);
  }

  @Test
  void aDroppedUnroutableMessageCountsAsSkipped() {
    plan.dropUnroutable();
    start(FakeEndpoint::foreign);
    deliver("a", "b");
    destination.returnUnroutable("b");
    confirm(1, 2);

    assertThat(source.acks).containsExactly(2L);
    assertThat(progress.forwarded()).isEqualTo(1);
    assertThat(progress.skipped()).isEqualTo(1);
  }

  @Test
  void numberingResumesAtTheFirstUnconfirmedMessageOnANewChannel() {
    start(FakeEndpoint::warren);
    source.numberDeliveries(7, 100);
    deliver("a", "b");
    confirm(1);
    destination.failPublishingChannel(new IOException("the channel is closed"));
    run();
    advance(FIRST_RETRY_MS);

    assertThat(destination.sent).containsExactly("#7/100", "a", "b", "#7/101", "b");
    assertThat(progress.exactlyOnce()).isTrue();
  }

  @Test
  void aRepeatAfterAReconnectKeepsItsNumberAndIsCountedOnce() {
    start(FakeEndpoint::warren);
    source.numberDeliveries(7, 100);
    deliver("a", "b");
    confirm(1);
    loseTheSource();
    assertThat(pump.ended()).isCompletedExceptionally();

    start(FakeEndpoint::warren);
    source.numberDeliveries(7, 100);
    deliver("a", "b");
    confirm(1, 2);

    assertThat(destination.sent).containsExactly("#7/100", "a", "b");
    assertThat(source.acks).containsExactly(2L);
    assertThat(progress.forwarded()).isEqualTo(2);
  }

  @Test
  void aSkippedMessageStillUsesItsNumber() {
    plan.transform(message -> message.deliveryTag() != 2);
    start(FakeEndpoint::warren);
    source.numberDeliveries(7, 100);
    deliver("a", "b", "c");

    assertThat(destination.sent).containsExactly("#7/100", "a", "skip", "c");
  }

  @Test
  void theWindowLimitsThePrefetchAndTheUnconfirmedMessages() {
    plan.window(2);
    start(FakeEndpoint::foreign);
    deliver("a", "b", "c");
    assertThat(source.prefetch).isEqualTo(2);
    assertThat(destination.sent).containsExactly("a", "b");

    confirm(1);
    assertThat(destination.sent).containsExactly("a", "b", "c");
  }

  @Test
  void aLimitedPumpSavesItsCountBeforeItAcknowledgesAndThenEnds() {
    CompletableFuture<Void> saved = new CompletableFuture<>();
    plan.limit(2, () -> saved);
    start(FakeEndpoint::foreign);
    deliver("a", "b", "c");
    confirm(1, 2);
    assertThat(source.acks).isEmpty();

    saved.complete(null);
    run();
    assertThat(destination.sent).containsExactly("a", "b");
    assertThat(source.acks).containsExactly(2L);
    assertThat(pump.ended()).isCompleted();
  }

  @Test
  void aDestinationThatConfirmsNothingStallsThePump() {
    start(FakeEndpoint::foreign);
    deliver("a");
    for (int second = 1; second < 30; second++) {
      advance(1_000);
    }
    assertThat(pump.ended()).isNotDone();

    advance(1_000);
    assertThatThrownBy(() -> pump.ended().getNow(null)).hasCauseInstanceOf(StallException.class);
    assertThat(progress.stalledReason()).endsWith("has confirmed nothing for 30 s");
  }
}
