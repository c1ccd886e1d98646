package dev.warren.tests.streams;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writing and reading streams in one line each. */
public final class Streams {
  public static final Map<String, Object> PLAIN = Map.of("x-queue-type", "stream");
  public static final Map<String, Object> KEYED =
      Map.of("x-queue-type", "stream", "x-key-header", "id");

  private Streams() {}

  public static Map<String, Object> with(Map<String, Object> arguments, String key, Object value) {
    var all = new HashMap<>(arguments);
    all.put(key, value);
    return all;
  }

  /** Publishes records such as {@code 7=Ada}, under the key before the sign. {@code 7=} deletes. */
  public static void put(Channel channel, String queue, String... records) throws Exception {
    channel.confirmSelect();
    for (String record : records) {
      String key = record.substring(0, record.indexOf('='));
      channel.basicPublish(
          "",
          queue,
          Messages.PERSISTENT.builder().headers(Map.of("id", key)).build(),
          Messages.bytes(record.endsWith("=") ? "" : record));
    }
    channel.waitForConfirmsOrDie(Waiting.PATIENCE.toMillis());
  }

  /** Consumes on a channel of its own, leaving acknowledgements to the test. */
  public static Inbox read(
      Connection connection, String queue, int prefetch, Map<String, Object> arguments)
      throws IOException {
    Channel channel = connection.createChannel();
    channel.basicQos(prefetch);
    var inbox = new Inbox(channel);
    channel.basicConsume(queue, false, arguments, inbox);
    return inbox;
  }

  public static Inbox readFrom(Connection connection, String queue, Object start)
      throws IOException {
    return read(connection, queue, 10_000, Map.of("x-stream-offset", start));
  }

  public static long offsetOf(Delivery delivery) {
    return (Long) delivery.getProperties().getHeaders().get("x-stream-offset");
  }

  public static void ack(Inbox inbox, Delivery delivery) throws IOException {
    inbox.getChannel().basicAck(delivery.getEnvelope().getDeliveryTag(), false);
  }

  /** The files under a directory that have this text. */
  public static List<Path> filesWith(Path directory, String text) throws IOException {
    Process grep = new ProcessBuilder("grep", "-rlasF", text, directory.toString()).start();
    return grep.inputReader().lines().map(Path::of).toList();
  }
}
