package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownNotifier;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A {@code channel.close} or {@code connection.close} that the broker sent. */
public record Refusal(Scope scope, int code, String text) {
  /** What the broker closed. */
  public enum Scope {
    CHANNEL,
    CONNECTION
  }

  public static Refusal ofChannel(int code, String text) {
    return new Refusal(Scope.CHANNEL, code, text);
  }

  public static Refusal ofConnection(int code, String text) {
    return new Refusal(Scope.CONNECTION, code, text);
  }

  public static Refusal from(@Nullable Method method) {
    if (method instanceof AMQP.Channel.Close close) {
      return ofChannel(close.getReplyCode(), close.getReplyText());
    }
    if (method instanceof AMQP.Connection.Close close) {
      return ofConnection(close.getReplyCode(), close.getReplyText());
    }
    throw new AssertionError("Expected a close, but got " + method);
  }

  /** Waits until the channel or connection is closed, and tells why. */
  public static Refusal await(ShutdownNotifier closing) {
    eventually().alias("the broker closes " + closing).until(() -> !closing.isOpen());
    return from(closing.getCloseReason().getReason());
  }

  /** Runs an action that the broker must answer with a close. */
  public static Refusal provoke(Channel channel, ChannelAction action) throws Exception {
    try {
      action.run(channel);
    } catch (IOException | ShutdownSignalException e) {
      if (channel.isOpen()) {
        throw e;
      }
    }
    return await(channel);
  }
}
