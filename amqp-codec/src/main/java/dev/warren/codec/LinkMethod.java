package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/**
 * Warren's extension methods, with which a shovel or other link between brokers passes each message
 * on exactly once. They are sent only to a peer that advertises {@link #CAPABILITY}.
 */
public sealed interface LinkMethod extends Method {
  String CAPABILITY = "warren_numbered_links";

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
