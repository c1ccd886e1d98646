package dev.warren.server;

import dev.warren.codec.LinkMethod;
import dev.warren.codec.MethodType;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Holds the AMQP 1.0 sections that another Warren's link sends ahead of a publish. A connection has
 * those of one message at a time, which bounds their memory.
 */
final class IncomingSections {
  private final OtherProtocol amqp10;
  private @Nullable ByteBuf pending;
  private int channel;

  IncomingSections(OtherProtocol amqp10) {
    this.amqp10 = amqp10;
  }

  void add(int number, LinkMethod.Sections sections) {
    if (pending != null && channel != number) {
      throw FrameErrors.outOfOrder(
          "expected the message whose sections came on channel " + channel,
          MethodType.LINK_SECTIONS);
    }
    channel = number;
    pending = sections.appendTo(pending);
  }

  /** Gives a whole message the sections that came for it, once they have been checked. */
  void attach(int number, Content message) {
    if (pending != null && channel == number) {
      amqp10.attachSections(message, pending);
    }
  }

  /** Ends a channel's message, whose content will be used for the next. */
  void forget(int number, Content message) {
    if (pending != null && channel == number) {
      pending = null;
      message.sections(Unpooled.EMPTY_BUFFER, 0, 0);
    }
  }
}
