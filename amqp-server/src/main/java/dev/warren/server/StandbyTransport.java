package dev.warren.server;

import dev.warren.broker.login.Principal;
import dev.warren.broker.standby.SiteConnection;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import java.time.InstantSource;
import java.util.List;

/**
 * Carries the messages between this site and one that has dialled it to be its standby or its
 * primary.
 */
record StandbyTransport(Connection connection, Principal user, InstantSource clock)
    implements SiteConnection.Transport {
  @Override
  public void send(ByteBuf message) {
    Output output = connection.socket.output;
    connection.runOnLoop(
        () ->
            LinkMethod.Standby.split(
                message,
                output.frameMax,
                part -> {
                  if (connection.isOpen()) {
                    Frames.writeMethod(output.bufferFor(part.frameBytes()), 0, part);
                  }
                }));
  }

  @Override
  public void close(String reason) {
    connection.runOnLoop(
        () -> connection.close(new AmqpException(ReplyCode.CONNECTION_FORCED, reason), null));
  }

  @Override
  public boolean isAllowed() {
    List<String> tags = user.tags();
    return tags.contains("administrator")
        && !tags.contains("viewer")
        && !user.isDeleted()
        && !user.hasExpired(clock.instant());
  }
}
