package dev.warren.tests.harness;

import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A consumer that keeps what it is sent until the test asks. */
public final class Inbox extends DefaultConsumer {
  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private String tag = "";

  public Inbox(Channel channel) {
    super(channel);
  }

  /** Consumes, leaving acknowledgements to the test. */
  public static Inbox manualAck(Channel channel, String queue) throws IOException {
    return consume(channel, queue, false);
  }

  public static Inbox autoAck(Channel channel, String queue) throws IOException {
    return consume(channel, queue, true);
  }

  private static Inbox consume(Channel channel, String queue, boolean autoAck) throws IOException {
    var inbox = new Inbox(channel);
    inbox.tag = channel.basicConsume(queue, autoAck, inbox);
    return inbox;
  }

  @Override
  public void handleDelivery(
      String consumerTag, Envelope envelope, BasicProperties properties, byte[] body) {
    deliveries.add(new Delivery(envelope, properties, body));
  }

  @Override
  public void handleCancel(String consumerTag) {
    cancelled.set(true);
  }

  public String tag() {
    return tag;
  }

  public boolean wasCancelledByBroker() {
    return cancelled.get();
  }

  /** Waits for the next delivery. */
  public Delivery next() throws InterruptedException {
    Delivery delivery = deliveries.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    assertThat(delivery)
        .as("a delivery (channel's close reason: %s)", getChannel().getCloseReason())
        .isNotNull();
    return delivery;
  }

  /** Waits for this many deliveries and returns their bodies. */
  public List<String> nextBodies(int count) throws InterruptedException {
    var bodies = new ArrayList<String>();
    while (bodies.size() < count) {
      bodies.add(text(next().getBody()));
    }
    return bodies;
  }

  /** What has arrived and was not yet asked for. */
  public List<Delivery> unread() {
    return List.copyOf(deliveries);
  }
}
