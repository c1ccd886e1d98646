package dev.warren.tests.stored;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * A cluster that is killed while numbered messages are being published. The third node goes first,
 * so it lacks messages and a queue that the others have confirmed.
 */
final class Load {
  private static final int BATCH = 20;
  private static final String LARGE = "large ".repeat(500_000);

  private Load() {}

  /** It travels in the archive, with the first node's data. */
  private static Path countFile(WarrenCluster cluster) {
    return cluster.node(1).dataDirectory().resolve("confirmed.txt");
  }

  static void killUnderLoad(WarrenCluster cluster) throws Exception {
    Channel channel = cluster.node(1).connect().createChannel();
    Channel publishing = cluster.node(1).connect().createChannel();
    channel.queueDeclare("numbers", true, false, false, Map.of());
    channel.queueDeclare("taken", true, false, false, Map.of());
    Messages.send(channel, "taken", "gone", "kept");
    channel.basicGet("taken", true);
    var confirmed = new AtomicInteger();
    var publisher = new FutureTask<>(() -> publishUntilCutOff(publishing, confirmed));
    new Thread(publisher).start();
    eventually(() -> assertThat(confirmed).hasValueGreaterThan(500));
    cluster.node(3).kill();
    channel.queueDeclare("late", true, false, false, Map.of());
    Messages.send(channel, "late", "small", LARGE);
    int sofar = confirmed.get();
    eventually(() -> assertThat(confirmed).hasValueGreaterThan(sofar + 500));
    cluster.node(2).kill();
    cluster.node(1).kill();
    Files.writeString(countFile(cluster), publisher.get().toString());
  }

  private static int publishUntilCutOff(Channel channel, AtomicInteger confirmed) throws Exception {
    try {
      while (true) {
        Messages.send(channel, "numbers", numbers(confirmed.get(), BATCH).toArray(String[]::new));
        confirmed.addAndGet(BATCH);
      }
    } catch (IOException | ShutdownSignalException killed) {
      return confirmed.get();
    }
  }

  private static List<String> numbers(int first, int count) {
    return IntStream.range(first, first + count).mapToObj(Integer::toString).toList();
  }

  /** Takes all messages through this node. */
  static void check(WarrenCluster cluster, WarrenProcess node) throws Exception {
    int confirmed = Integer.parseInt(Files.readString(countFile(cluster)));
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      List<String> found = Messages.drain(channel, "numbers");
      assertThat(found.size()).isBetween(confirmed, confirmed + BATCH);
      assertThat(found).isEqualTo(numbers(0, found.size()));
      assertThat(Messages.drain(channel, "taken")).containsExactly("kept");
      assertThat(Messages.drain(channel, "late").equals(List.of("small", LARGE))).isTrue();
      Messages.send(channel, "taken", "new");
    }
  }
}
