package dev.warren.tests.pressure;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@WarrenOnly
class FullDiskTest {
  private static final int DISK_MEGABYTES = 96;
  private static final int BODY_BYTES = 60_000;

  @TempDir Path mountPoint;

  @Test
  void drainingLiftsTheAlarm(WarrenProcess warren) throws Exception {
    try (SmallDisk disk = SmallDisk.tmpfs(mountPoint, DISK_MEGABYTES)) {
      var publisher = new Publisher(disk.host(warren).start().connect());
      long confirmed = publisher.publishUntilBlocked();

      consume(warren, confirmed);

      publisher.notices.awaitUnblocked();
      publisher.channel.waitForConfirmsOrDie(PATIENCE.toMillis());
      consume(warren, confirmed, confirmed + 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void losesNothingConfirmedAndDrainsAfterACrashWithNoByteFree(
      boolean inMemory, WarrenProcess warren) throws Exception {
    try (SmallDisk disk =
        inMemory
            ? SmallDisk.tmpfs(mountPoint, DISK_MEGABYTES)
            : SmallDisk.ext4(mountPoint, DISK_MEGABYTES)) {
      disk.host(warren).withSettings("disk_free_limit.absolute = 0").start();
      long confirmed = new Publisher(warren.connect()).publishUntilBlocked();
      warren.kill();
      disk.fill();

      consume(warren.start(), confirmed);

      try (Connection connection = warren.connect()) {
        Channel channel = connection.createChannel();
        channel.queuePurge("q");
        send(channel, "q", "there is room again");
        assertThat(drain(channel, "q")).containsExactly("there is room again");
      }
    }
  }

  @Test
  void outlastsAnotherProgramThatFillsTheDisk(WarrenProcess warren) throws Exception {
    try (SmallDisk disk = SmallDisk.tmpfs(mountPoint, DISK_MEGABYTES)) {
      var publisher = new Publisher(disk.host(warren).start().connect());
      publisher.publishOne();
      disk.fill();
      eventually(() -> assertThat(warren.output()).contains("Publishers are blocked"));
      long confirmed = publisher.publishUntilBlocked();
      consume(warren, confirmed);

      disk.unfill();

      publisher.notices.awaitUnblocked();
      publisher.channel.waitForConfirmsOrDie(PATIENCE.toMillis());
      consume(warren, confirmed, confirmed + 1);
    }
  }

  private static void consume(WarrenProcess warren, long count) throws Exception {
    assertThat(count).isPositive();
    consume(warren, 0, count);
  }

  private static void consume(WarrenProcess warren, long from, long to) throws Exception {
    try (Connection connection = warren.connect()) {
      Channel channel = connection.createChannel();
      channel.basicQos(20);
      Inbox inbox = Inbox.manualAck(channel, "q");
      for (long number = from; number < to; number++) {
        Delivery delivery = inbox.next();
        assertThat(delivery.getBody()).isEqualTo(randomBytes(BODY_BYTES, number));
        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
      }
    }
  }

  /** Has one message under way at a time. */
  private static final class Publisher {
    final Notices notices;
    final Channel channel;
    private final AtomicLong confirmed = new AtomicLong();
    private long sent;

    Publisher(Connection connection) throws Exception {
      notices = new Notices(connection);
      channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      channel.confirmSelect();
      channel.addConfirmListener((tag, multiple) -> confirmed.set(tag), (tag, multiple) -> {});
    }

    void publishOne() throws Exception {
      channel.basicPublish("", "q", PERSISTENT, randomBytes(BODY_BYTES, sent++));
      eventually()
          .pollInterval(Duration.ofNanos(200_000))
          .until(() -> confirmed.get() == sent || notices.isBlocked());
    }

    /** Returns how many were confirmed. One more waits. */
    long publishUntilBlocked() throws Exception {
      while (!notices.isBlocked()) {
        publishOne();
      }
      notices.awaitBlocked("low on disk");
      return sent - 1;
    }
  }
}
