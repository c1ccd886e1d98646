package dev.warren.server;

import dev.warren.broker.client.Channel;
import dev.warren.broker.login.Undecided;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.MethodType;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a channel's published messages from their method, header and body frames. A body in one
 * frame right after its header is published straight from the input buffer.
 */
final class PublishAssembler {
  private static final Address NOWHERE = new Address("", Octets.EMPTY);

  private final ServedChannel served;
  private final Channel channel;
  private final IncomingBodies bodies;
  private final IncomingSections sections;
  private final Content content = new Content();

  /** The last {@code basic.publish} as it arrived. The same bytes again need no decoding. */
  private ByteBuf lastMethod = Unpooled.EMPTY_BUFFER;

  private Address address = NOWHERE;
  private boolean mandatory;
  private boolean awaitingHeader;
  private IncomingBodies.@Nullable PartialMessage partial;

  PublishAssembler(ServedChannel served, Channel channel, Channels channels) {
    this.served = served;
    this.channel = channel;
    this.bodies = channels.bodies;
    this.sections = channels.sections;
  }

  boolean isUnderWay() {
    return awaitingHeader || partial != null;
  }

  void add(LinkMethod.Sections part) {
    sections.add(served.number, part);
  }

  void begin(Input frame) {
    if (frame.size != lastMethod.writerIndex()
        || !ByteBufUtil.equals(frame.bytes, frame.payload, lastMethod, 0, frame.size)) {
      BasicMethod.Publish publish = (BasicMethod.Publish) FrameErrors.readMethod(frame.payload());
      if (publish.immediate()) {
        throw ChannelMethods.notImplemented("immediate=true");
      }
      address = new Address(publish.exchange(), publish.routingKey());
      mandatory = publish.mandatory();
      if (lastMethod.capacity() < frame.size) {
        lastMethod = Unpooled.buffer(frame.size);
      }
      lastMethod.clear().writeBytes(frame.bytes, frame.payload, frame.size);
    }
    awaitingHeader = true;
  }

  FrameResult serveContent(Input frame) {
    if (partial == null) {
      return serveHeader(frame);
    }
    frame.consume();
    if (frame.type != Frames.BODY) {
      throw outOfOrder("expected content body, got non content body frame instead");
    } else if (frame.size > partial.missingBytes()) {
      throw new AmqpException(ReplyCode.FRAME_ERROR, "a body is longer than its header says");
    }
    partial.add(frame.bytes, frame.payload, frame.size);
    if (partial.missingBytes() == 0) {
      publish(partial.fill(content));
    }
    return FrameResult.DONE;
  }

  private FrameResult serveHeader(Input frame) {
    int header = frame.payload;
    frame.consume();
    int bodySize = checkHeader(frame);
    int properties = header + Frames.CONTENT_HEADER_PREFIX_SIZE;
    int propertiesSize = frame.size - Frames.CONTENT_HEADER_PREFIX_SIZE;
    // The broker keeps a large body without copying it, so only a small one may stay in the input.
    if (bodySize > 0 && bodySize <= Math.min(frame.frameMax, Message.CHUNK_BYTES)) {
      int number = frame.channel;
      if (!frame.peek()) {
        // When memory is tight, even a body of one frame needs a reservation to be waited for.
        if (!frame.isMemoryTight()) {
          frame.rewind(header);
          return FrameResult.NEEDS_MORE_INPUT;
        }
      } else if (frame.type == Frames.BODY && frame.channel == number && frame.size == bodySize) {
        frame.consume();
        return publish(frame.bytes, properties, propertiesSize, frame.payload, bodySize);
      }
    } else if (bodySize == 0) {
      return publish(frame.bytes, properties, propertiesSize, header, 0);
    }
    partial = bodies.begin(frame.bytes.slice(properties, propertiesSize), bodySize);
    if (partial == null) {
      frame.rewind(header);
      return FrameResult.HELD_UP;
    }
    awaitingHeader = false;
    return FrameResult.DONE;
  }

  private FrameResult publish(
      ByteBuf in, int properties, int propertiesSize, int body, int bodySize) {
    awaitingHeader = false;
    publish(content.properties(in, properties, propertiesSize).body(in, body, bodySize));
    return FrameResult.DONE;
  }

  private void publish(Content message) {
    sections.attach(served.number, message);
    try {
      handOver(message);
    } catch (Undecided undecided) {
      // The input buffer is reused meanwhile.
      Content kept = partial == null ? message.copy() : message;
      served.retryAfter(undecided, MethodType.BASIC_PUBLISH, () -> handOver(kept));
    }
  }

  private void handOver(Content message) {
    channel.publish(address, mandatory, message);
    abandon();
  }

  /** Returns the body's size. */
  private int checkHeader(Input frame) {
    if (frame.type != Frames.HEADER) {
      throw outOfOrder(
          "expected content header for class 60, got non content header frame instead");
    } else if (frame.size < Frames.CONTENT_HEADER_PREFIX_SIZE) {
      throw FrameErrors.malformed(frame.type, frame.payload(), "unknown_frame");
    }
    int classId = frame.bytes.getUnsignedShort(frame.payload);
    if (classId != Frames.BASIC_CLASS_ID) {
      throw outOfOrder(
          "expected content header for class 60, got one for class " + classId + " instead");
    }
    long bodySize = frame.bytes.getLong(frame.payload + 4);
    channel.checkSize(bodySize);
    return (int) bodySize;
  }

  private static AmqpException outOfOrder(String expected) {
    return FrameErrors.outOfOrder(expected, MethodType.BASIC_PUBLISH);
  }

  void abandon() {
    sections.forget(served.number, content);
    awaitingHeader = false;
    if (partial != null) {
      partial.release();
      partial = null;
    }
  }
}
