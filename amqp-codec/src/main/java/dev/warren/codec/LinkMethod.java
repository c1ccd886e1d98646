package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/**
 * Warren's own methods, with which a link passes each message on exactly once. They are sent only
 * to a peer that names {@link #CAPABILITY}.
 */
public sealed interface LinkMethod extends Method {
  String CAPABILITY = "warren_numbered_links";

  /** The argument of {@code basic.consume} that names a link, and asks for numbered deliveries. */
  String CONSUMER_ARGUMENT = "x-warren-link";

  /**
   * The channel's next message has this number, and later ones count up. All lower numbers are
   * done. It has no answer.
   *
   * @param queue from a publisher, the one queue that it publishes to, if so; else empty
   */
  record Numbering(long sender, long first, String queue) implements LinkMethod {
    static Numbering read(ArgumentReader in) {
      return new Numbering(in.int64(), in.int64(), in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).int64(sender).int64(first).shortText(queue);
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
}
