package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The payload of a method frame. Reserved fields are skipped when read, and written as zero. */
public sealed interface Method
    permits ConnectionMethod,
        ChannelMethod,
        AccessMethod,
        ExchangeMethod,
        QueueMethod,
        BasicMethod,
        ConfirmMethod,
        TxMethod,
        LinkMethod {

  /**
   * Consumes all of {@code payload}, which starts at the class id. The result keeps no reference to
   * it.
   *
   * @throws AmqpException {@code COMMAND_INVALID} for an unknown method; {@code FRAME_ERROR} for
   *     missing or trailing bytes, a malformed table, or a name that is not UTF-8
   */
  static Method read(ByteBuf payload) {
    return MethodDecoder.read(payload);
  }

  MethodType type();

  /**
   * Writes what follows the class and method ids.
   *
   * @throws IllegalArgumentException if a short string is longer than 255 bytes
   */
  default void writeArguments(ByteBuf out) {}
}
