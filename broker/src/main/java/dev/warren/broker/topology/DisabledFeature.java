package dev.warren.broker.topology;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.QueueDefinition;

/** Refuses a queue that needs a {@link Feature} that is off. The reply code is RabbitMQ's. */
public final class DisabledFeature extends AmqpException {
  private static final long serialVersionUID = 1;

  DisabledFeature(QueueDefinition queue, Feature feature) {
    super(
        ReplyCode.INTERNAL_ERROR,
        "cannot declare " + queue.describe() + ": " + feature.setting() + " is false");
  }
}
