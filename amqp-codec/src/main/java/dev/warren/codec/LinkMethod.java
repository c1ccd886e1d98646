package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Warren's extension methods, with which a shovel or other link between brokers passes each message
 * on exactly once. They are sent only to a peer that advertises {@link #CAPABILITY}.
 */
public sealed interface LinkMethod extends Method {
  String CAPABILITY = "warren_numbered_links";

  /** The capability of a peer that also takes {@link Sections}. */
  String SECTIONS_CAPABILITY = "warren_amqp10_sections";

  /** The argument of {@code basic.consume} that names a link, and asks for numbered deliveries. */
  String CONSUMER_ARGUMENT = "x-warren-link";

  /** The argument of {@code basic.consume} with which a link asks for no new message. */
  String NOTHING_NEW_ARGUMENT = "x-warren-link-nothing-new";

  /** The client property of a link that acts for a user who need not be on the link's machine. */
  String FORWARDED_PROPERTY = "warren_forwarded";

  /**
   * The client property of a connection between a primary and its standby, which has no channels.
   */
  String STANDBY_PROPERTY = "warren_standby";

  /** Carries a part of a message between a primary and its standby, on channel zero. */
  record Standby(boolean last, Octets part) implements LinkMethod {
    private static final int FIXED_BYTES = Frames.OVERHEAD + Integer.BYTES + 1 + Integer.BYTES;

    /** Cuts a message into parts that fit such frames, and releases it. */
    public static void split(ByteBuf message, int frameMax, Consumer<Standby> out) {
      for (int at = message.readerIndex(); at < message.writerIndex(); ) {
        int size = Math.min(message.writerIndex() - at, frameMax - FIXED_BYTES);
        out.accept(
            new Standby(at + size == message.writerIndex(), Octets.copyOf(message, at, size)));
        at += size;
      }
      message.release();
    }

    public int frameBytes() {
      return FIXED_BYTES + part.length();
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint8(last ? 1 : 0).longOctets(part);
    }

    @Override
    public MethodType type() {
      return MethodType.LINK_STANDBY;
    }
  }

  /**
   * Says that the channel's next message has the number {@code first}, that later ones count up,
   * and that all lower numbers are done. It has no reply.
   *
   * @param queue from a publisher, the one queue that it publishes to, if so; else empty
   * @param passesReturns from a publisher, whether a returned message uses up its number and is
   *     confirmed, instead of stopping all later ones
   */
  record Numbering(long sender, long first, String queue, boolean passesReturns)
      implements LinkMethod {
    public Numbering(long sender, long first, String queue) {
      this(sender, first, queue, false);
    }

    static Numbering read(ArgumentReader in) {
      return new Numbering(in.int64(), in.int64(), in.shortText(), in.uint8() != 0);
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .int64(sender)
          .int64(first)
          .shortText(queue)
          .uint8(passesReturns ? 1 : 0);
    }

    @Override
    public MethodType type() {
      return MethodType.LINK_NUMBERING;
    }
  }

  /**
   * Carries a part of what an AMQP 1.0 message has beside its body. The parts come right before the
   * message that they belong to, in either direction, and have no reply.
   */
  record Sections(Octets part) implements LinkMethod {
    /** For all parts of one message. */
    public static final int MAX_BYTES = 128 << 10;

    private static final int FIXED_BYTES = Frames.OVERHEAD + 2 * Integer.BYTES;

    /** Cuts a message's sections into parts that fit such frames. */
    public static void split(ByteBuf sections, int frameMax, Consumer<Sections> out) {
      for (int at = sections.readerIndex(); at < sections.writerIndex(); ) {
        int size = Math.min(sections.writerIndex() - at, frameMax - FIXED_BYTES);
        out.accept(new Sections(Octets.copyOf(sections, at, size)));
        at += size;
      }
    }

    /** Returns the parts so far, if any, with this one. They are on the heap. */
    public ByteBuf appendTo(@Nullable ByteBuf earlier) {
      ByteBuf all = earlier == null ? Unpooled.buffer(part.length()) : earlier;
      if (all.writerIndex() + part.length() > MAX_BYTES) {
        throw new AmqpException(
            ReplyCode.FRAME_ERROR, "a message's sections take more than " + MAX_BYTES + " bytes");
      }
      return all.writeBytes(part.asBuffer());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(part);
    }

    @Override
    public MethodType type() {
      return MethodType.LINK_SECTIONS;
    }
  }

  /** Uses up a number without a message. It is confirmed like a publish. */
  record Skip() implements LinkMethod {
    @Override
    public MethodType type() {
      return MethodType.LINK_SKIP;
    }
  }

  /** Carries a message from one site of the event mesh to the site that it has dialled. */
  record Mesh(Octets payload) implements LinkMethod {
    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(payload);
    }

    @Override
    public MethodType type() {
      return MethodType.LINK_MESH;
    }
  }

  /** Carries the dialled site's answer to {@link Mesh}. */
  record MeshOk(Octets payload) implements LinkMethod {
    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(payload);
    }

    @Override
    public MethodType type() {
      return MethodType.LINK_MESH_OK;
    }
  }
}
