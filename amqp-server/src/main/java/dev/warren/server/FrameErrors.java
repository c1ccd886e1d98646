package dev.warren.server;

import dev.warren.codec.AmqpException;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds framing errors with RabbitMQ's texts. They quote the frame, so they must not be logged.
 */
final class FrameErrors {
  private static final int QUOTED_BYTES = 16;

  private FrameErrors() {}

  static AmqpException malformed(int type, ByteBuf payload, String fault) {
    return new AmqpException(ReplyCode.FRAME_ERROR, describe(type, payload) + ": " + fault);
  }

  static AmqpException unexpected(int type, ByteBuf payload) {
    return new AmqpException(ReplyCode.UNEXPECTED_FRAME, describe(type, payload));
  }

  static AmqpException outOfOrder(String expected, @Nullable MethodType method) {
    return new AmqpException(ReplyCode.UNEXPECTED_FRAME, expected, method);
  }

  static AmqpException contentWithoutMethod() {
    return outOfOrder("expected method frame, got non method frame instead", null);
  }

  /** Decodes a channel's method, which unlike a connection's never holds a password. */
  static Method readMethod(ByteBuf payload) {
    try {
      return Method.read(payload.duplicate());
    } catch (AmqpException e) {
      if (e.code() != ReplyCode.FRAME_ERROR) {
        throw e;
      }
      ByteBuf arguments = payload.skipBytes(Integer.BYTES).slice();
      throw new AmqpException(
          e.code(), "cannot decode " + quote(arguments, Octets.MAX_SHORT_LENGTH), e.method());
    }
  }

  static boolean quotesFrame(AmqpException error) {
    return error.detail().contains("<<");
  }

  private static String describe(int type, ByteBuf payload) {
    String extent = payload.readableBytes() > QUOTED_BYTES ? "first 16" : "all";
    return "type %d, %s octets = %s".formatted(type, extent, quote(payload, QUOTED_BYTES));
  }

  /** Formats bytes as Erlang prints a binary. */
  private static String quote(ByteBuf payload, int max) {
    int length = Math.min(payload.readableBytes(), max);
    int[] bytes = IntStream.range(0, length).map(payload::getUnsignedByte).toArray();
    boolean printable = length > 0 && IntStream.of(bytes).allMatch(b -> b >= ' ' && b <= '~');
    String shown =
        printable
            ? '"' + payload.toString(0, length, StandardCharsets.US_ASCII) + '"'
            : IntStream.of(bytes).mapToObj(Integer::toString).collect(Collectors.joining(","));
    return "<<" + shown + ">>";
  }
}
