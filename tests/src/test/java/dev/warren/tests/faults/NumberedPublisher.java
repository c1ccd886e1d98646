package dev.warren.tests.faults;

import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Messages;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Publishes a new stream on each connection, and never sends a message twice. */
public final class NumberedPublisher extends Client {
  private static final int BURST = 8;
  private static final int PAUSE_MS = 25;
  private static final int WINDOW = 100;
  private static final AtomicInteger LAST_STREAM = new AtomicInteger();

  private final String exchange;
  private final String key;
  private final Collection<Checker> checkers;
  private final Duration pause;
  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicLong nacks = new AtomicLong();

  private NumberedPublisher(
      Broker broker, String exchange, String key, Collection<Checker> checkers, Duration pause) {
    super(broker);
    this.pause = pause;
    this.exchange = exchange;
    this.key = key;
    this.checkers = checkers;
  }

  /** Starts publishing, with one checker for each queue that the messages should reach. */
  public static NumberedPublisher start(
      Broker broker, String exchange, String key, Collection<Checker> checkers) {
    return start(broker, exchange, key, checkers, 1);
  }

  /** As the other, at this share of the usual rate. */
  public static NumberedPublisher start(
      Broker broker, String exchange, String key, Collection<Checker> checkers, double share) {
    var publisher =
        new NumberedPublisher(
            broker, exchange, key, checkers, Duration.ofMillis(Math.round(PAUSE_MS / share)));
    publisher.begin();
    return publisher;
  }

  public long nacks() {
    return nacks.get();
  }

  /** Waits until more is confirmed than can have been under way. */
  public void awaitProgress() {
    awaitProgress(List.of(this));
  }

  public static void awaitProgress(List<NumberedPublisher> publishers) {
    long[] goals =
        publishers.stream().mapToLong(each -> each.confirmed.get() + 2 * WINDOW).toArray();
    eventually()
        .alias("confirms go on")
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                IntStream.range(0, goals.length)
                    .allMatch(i -> publishers.get(i).confirmed.get() > goals[i]));
  }

  @Override
  void use(Channel channel) throws IOException {
    int stream = LAST_STREAM.incrementAndGet();
    var unconfirmed = new ConcurrentSkipListSet<Long>();
    channel.addConfirmListener(
        (tag, multiple) -> {
          Set<Long> covered = unconfirmed.subSet(multiple ? 0 : tag, tag + 1);
          for (long number : covered) {
            checkers.forEach(checker -> checker.confirmed(stream, (int) number));
            confirmed.incrementAndGet();
          }
          covered.clear();
        },
        (tag, multiple) -> {
          nacks.incrementAndGet();
          unconfirmed.subSet(multiple ? 0 : tag, tag + 1).clear();
        });
    channel.confirmSelect();
    // Each look for room is also the pause between two bursts.
    eventually()
        .forever()
        .pollInterval(pause)
        .until(
            () -> {
              for (int i = 0; i < BURST && unconfirmed.size() < WINDOW && goesOn(channel); i++) {
                int number = (int) channel.getNextPublishSeqNo();
                unconfirmed.add((long) number);
                checkers.forEach(checker -> checker.published(stream, number));
                channel.basicPublish(
                    exchange, key, Messages.PERSISTENT, Checker.body(stream, number));
              }
              return !channel.isOpen() || (!goesOn(channel) && unconfirmed.isEmpty());
            });
  }
}
