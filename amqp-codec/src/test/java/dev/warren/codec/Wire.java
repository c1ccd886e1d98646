package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;

/** Bytes in and out of the codec. */
final class Wire {
  private Wire() {}

  static byte[] bytes(Consumer<ByteBuf> writer) {
    ByteBuf out = Unpooled.buffer();
    writer.accept(out);
    return ByteBufUtil.getBytes(out);
  }

  static byte[] payload(Method method) {
    return bytes(out -> method.writeArguments(out.writeInt(method.type().id())));
  }

  static ByteBuf hex(String spaced) {
    return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(spaced.replace(" ", "")));
  }

  /** A readable range with other bytes on both sides, as a frame has in a socket's buffer. */
  static ByteBuf embedded(byte[] bytes) {
    return Unpooled.wrappedBuffer(bytes(out -> out.writeMedium(-1).writeBytes(bytes).writeZero(16)))
        .setIndex(3, 3 + bytes.length);
  }

  static void assertRefused(Runnable decode, ReplyCode code, String detail) {
    assertThatThrownBy(decode::run)
        .isInstanceOfSatisfying(
            AmqpException.class,
            e -> {
              assertThat(e.code()).isEqualTo(code);
              assertThat(e.detail()).contains(detail);
            });
  }
}
