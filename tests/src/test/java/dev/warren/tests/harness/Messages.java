package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Publishing and fetching in one line each. */
public final class Messages {
  public static final BasicProperties PERSISTENT =
      new BasicProperties.Builder().deliveryMode(2).build();
  public static final BasicProperties TRANSIENT =
      new BasicProperties.Builder().deliveryMode(1).build();

  private Messages() {}

  /** Puts persistent messages in a queue and waits for their confirms. */
  public static void send(Channel channel, String queue, String... bodies) throws Exception {
    publish(channel, "", queue, PERSISTENT, bodies);
  }

  /** Publishes messages and waits for their confirms, which leaves the channel in confirm mode. */
  public static void publish(
      Channel channel, String exchange, String key, BasicProperties properties, String... bodies)
      throws Exception {
    channel.confirmSelect();
    for (String body : bodies) {
      channel.basicPublish(exchange, key, properties, bytes(body));
    }
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());
  }

  /** Takes every ready message from a queue and returns their bodies. */
  public static List<String> drain(Channel channel, String queue) throws IOException {
    var bodies = new ArrayList<String>();
    for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
      bodies.add(text(next.getBody()));
    }
    return bodies;
  }

  /** Waits until a queue has exactly this many ready messages. */
  public static void awaitReady(Channel channel, String queue, long count) {
    eventually(
        () -> assertThat(channel.messageCount(queue)).as("ready in %s", queue).isEqualTo(count));
  }

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  public static String text(byte[] body) {
    return new String(body, UTF_8);
  }

  /** The same bytes for the same size and seed. */
  public static byte[] randomBytes(int size, long seed) {
    var body = new byte[size];
    new Random(seed).nextBytes(body);
    return body;
  }
}
