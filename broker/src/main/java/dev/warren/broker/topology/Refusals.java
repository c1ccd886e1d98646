package dev.warren.broker.topology;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.QueueDefinition;

/**
 * Builds the AMQP errors that several operations share. Clients parse the texts, so they are
 * RabbitMQ's.
 */
public final class Refusals {
  private Refusals() {}

  public static String exchange(String vhost, String name) {
    return "exchange '" + name + "' in vhost '" + vhost + "'";
  }

  public static AmqpException noQueue(String vhost, String name) {
    return new AmqpException(ReplyCode.NOT_FOUND, "no " + QueueDefinition.describe(vhost, name));
  }

  public static AmqpException noExchange(String vhost, String name) {
    return new AmqpException(ReplyCode.NOT_FOUND, "no " + exchange(vhost, name));
  }

  public static AmqpException precondition(String detail) {
    return new AmqpException(ReplyCode.PRECONDITION_FAILED, detail);
  }

  public static AmqpException accessRefused(String detail) {
    return new AmqpException(ReplyCode.ACCESS_REFUSED, detail);
  }

  public static AmqpException notAllowed(String detail) {
    return new AmqpException(ReplyCode.NOT_ALLOWED, detail);
  }
}
