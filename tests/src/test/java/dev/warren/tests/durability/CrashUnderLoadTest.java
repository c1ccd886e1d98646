package dev.warren.tests.durability;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.fail;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@WarrenOnly
class CrashUnderLoadTest {
  private static final int ROUNDS = 3;
  private static final int CONFIRMS_PER_ROUND = 3000;

  /** Nothing is consumed until the end, so each recovery builds on the one before. */
  @ParameterizedTest
  @ValueSource(strings = {"# default shards", "storage.shards = 3"})
  void everyConfirmedMessageReturnsInOrderOnce(String setting, WarrenProcess warren)
      throws Exception {
    var load = new NumberedLoad();
    try (Connection connection = warren.withSettings(setting).start().connect()) {
      load.declare(connection.createChannel());
    }

    for (int round = 0; round < ROUNDS; round++) {
      killWhilePublishing(warren, load);
      warren.start();
    }

    try (Connection connection = warren.connect()) {
      load.assertEveryConfirmedMessageIsQueuedInOrderOnce(connection.createChannel());
    }
  }

  private static void killWhilePublishing(WarrenProcess warren, NumberedLoad load)
      throws Exception {
    int goal = load.confirmedCount() + CONFIRMS_PER_ROUND;
    Channel channel = warren.connect().createChannel();
    var publishing = new FutureTask<>(() -> load.publishUntilClosed(channel));
    new Thread(publishing, "publisher").start();

    eventually().until(() -> load.confirmedCount() >= goal || publishing.isDone());
    if (publishing.isDone()) {
      fail("The publisher was cut off before the kill", publishing.get());
    }
    warren.kill();

    publishing.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
