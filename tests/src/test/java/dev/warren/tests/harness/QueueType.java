package dev.warren.tests.harness;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** The values of {@code x-queue-type}, for tests that must hold for each. */
public enum QueueType {
  CLASSIC("classic"),
  QUORUM("quorum");

  private final String argument;

  QueueType(String argument) {
    this.argument = argument;
  }

  /** Declares a durable queue of this type. */
  public AMQP.Queue.DeclareOk declare(Channel channel, String name) throws IOException {
    return channel.queueDeclare(name, true, false, false, Map.of("x-queue-type", argument));
  }
}
