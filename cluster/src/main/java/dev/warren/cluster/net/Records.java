package dev.warren.cluster.net;

import dev.warren.broker.port.RecordCodec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Records as the bytes of a call or of its reply. */
public final class Records {
  private Records() {}

  public static byte[] encode(Object record) {
    ByteBuf out = Unpooled.buffer();
    RecordCodec.write(out, record);
    return ByteBufUtil.getBytes(out);
  }

  public static <T> T decode(byte[] bytes, Class<T> type) {
    return RecordCodec.read(Unpooled.wrappedBuffer(bytes), type);
  }
}
