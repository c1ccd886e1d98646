package dev.warren.tests.durability;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Publishes numbered messages and remembers which were confirmed. A message's number decides its
 * destination and every byte of its body, so that whatever comes back can be checked.
 */
final class NumberedLoad {
  private static final String FANOUT = "everyone";
  private static final List<String> QUEUES = List.of("classic-0", "classic-1", "quorum-2");
  private static final int WINDOW = 500;

  private final Set<Integer> confirmed = ConcurrentHashMap.newKeySet();
  private final AtomicInteger sent = new AtomicInteger();

  void declare(Channel channel) throws IOException {
    channel.exchangeDeclare(FANOUT, "fanout", true);
    for (String queue : QUEUES) {
      (queue.startsWith("quorum") ? QueueType.QUORUM : QueueType.CLASSIC).declare(channel, queue);
      channel.queueBind(queue, FANOUT, "");
    }
  }

  int confirmedCount() {
    return confirmed.size();
  }

  /** Publishes without pause, and returns why the channel closed. */
  ShutdownSignalException publishUntilClosed(Channel channel) throws Exception {
    int firstNumber = sent.get();
    var unconfirmed = new ConcurrentSkipListSet<Integer>();
    channel.addConfirmListener(
        (tag, multiple) -> {
          int number = firstNumber + Math.toIntExact(tag) - 1;
          Set<Integer> covered = unconfirmed.subSet(multiple ? firstNumber : number, number + 1);
          confirmed.addAll(covered);
          covered.clear();
        },
        // A nacked message stays in the window, which stalls the test if there are many.
        (tag, multiple) -> {});
    channel.confirmSelect();
    try {
      while (channel.isOpen()) {
        eventually().until(() -> unconfirmed.size() < WINDOW || !channel.isOpen());
        for (int burst = 0; burst < WINDOW / 2; burst++) {
          int number = sent.getAndIncrement();
          unconfirmed.add(number);
          String exchange = isFannedOut(number) ? FANOUT : "";
          channel.basicPublish(exchange, queueOf(number), PERSISTENT, body(number));
        }
      }
    } catch (IOException | ShutdownSignalException lost) {
      eventually().until(() -> !channel.isOpen());
    }
    return channel.getCloseReason();
  }

  /** Consumes every queue. Unconfirmed messages may be there or not, but not out of order. */
  void assertEveryConfirmedMessageIsQueuedInOrderOnce(Channel channel) throws Exception {
    for (String queue : QUEUES) {
      long count = channel.messageCount(queue);
      Inbox inbox = Inbox.autoAck(channel, queue);
      var missing = new HashSet<>(confirmed);
      missing.removeIf(number -> !reaches(number, queue));
      int previous = -1;
      for (long taken = 0; taken < count; taken++) {
        byte[] body = inbox.next().getBody();
        int number = ByteBuffer.wrap(body).getInt();
        assertThat(number).as("next in %s", queue).isGreaterThan(previous).isLessThan(sent.get());
        assertThat(reaches(number, queue)).as("%d was sent to %s", number, queue).isTrue();
        assertThat(Arrays.mismatch(body, body(number)))
            .as("first wrong byte of %d", number)
            .isEqualTo(-1);
        missing.remove(number);
        previous = number;
      }
      assertThat(missing).as("confirmed, but not in %s", queue).isEmpty();
    }
  }

  private static boolean isFannedOut(int number) {
    return number % 4 == 0;
  }

  private static String queueOf(int number) {
    return QUEUES.get(number % QUEUES.size());
  }

  private static boolean reaches(int number, String queue) {
    return isFannedOut(number) || queueOf(number).equals(queue);
  }

  private static byte[] body(int number) {
    // A prime interval, so that bodies of two or three journal chunks reach every destination.
    int size = number % 211 == 0 ? 600_000 + 300_000 * (number % 5) : Integer.BYTES + number % 300;
    return ByteBuffer.wrap(randomBytes(size, number)).putInt(number).array();
  }
}
