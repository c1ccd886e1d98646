package dev.warren.amqp10.message;

import dev.warren.codec.FieldTable;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/**
 * Converts single messages, for a caller that keeps no {@link MessageDecoder} or {@link
 * MessageEncoder}.
 */
public final class Conversion {
  private Conversion() {}

  /**
   * Returns what the broker stores for an encoded message. Its body borrows the buffer.
   *
   * @throws AmqpException if the message is malformed or past a limit
   */
  public static Content toContent(ByteBuf encoded) {
    return new MessageDecoder().decode(encoded, Sections.of(encoded));
  }

  /** Returns the whole encoded message, on the heap. */
  public static ByteBuf toAmqp10(Address address, Content content, boolean redelivered) {
    ByteBuf out = Unpooled.buffer(content.bodySize() + 256);
    new MessageEncoder()
        .write(out, address, content, FieldTable.EMPTY, redelivered, MessageEncoder.COPY);
    return out;
  }
}
