package dev.warren.amqp10;

import dev.warren.amqp10.message.LinkedSections;
import dev.warren.queues.message.Content;
import dev.warren.server.ClientSocket;
import dev.warren.server.OtherProtocol;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Handler;
import org.jspecify.annotations.Nullable;

/**
 * Takes the clients that begin with a header of AMQP 1.0.
 *
 * @param defaultVhost for a client whose host name does not begin with {@code vhost:}
 * @param sessionMax for each connection
 * @param linkMax for each session
 */
public record Amqp10Protocol(String defaultVhost, int sessionMax, int linkMax)
    implements OtherProtocol {
  @Override
  public @Nullable Handler accept(long header, ClientSocket socket) {
    if (header != FrameWriter.SASL_HEADER && header != FrameWriter.AMQP_HEADER) {
      return null;
    }
    ServedConnection connection = new ServedConnection(this, socket);
    connection.start(header);
    return connection;
  }

  @Override
  public void attachSections(Content message, ByteBuf sections) {
    LinkedSections.attach(message, sections);
  }
}
