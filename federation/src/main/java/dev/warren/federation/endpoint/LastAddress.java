package dev.warren.federation.endpoint;

import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/**
 * Caches the last delivery's exchange and routing key, so that equal ones are not decoded again.
 */
final class LastAddress {
  private final ByteBuf encoded = Unpooled.buffer(64);
  private Address address = new Address("", Octets.EMPTY);

  /** Reads an exchange and a routing key, as two short strings. */
  Address read(ByteBuf bytes, int offset, int size) {
    if (size != encoded.writerIndex() || !ByteBufUtil.equals(bytes, offset, encoded, 0, size)) {
      encoded.clear().writeBytes(bytes, offset, size);
      int key = 1 + encoded.getUnsignedByte(0);
      address =
          new Address(
              Octets.copyOf(encoded, 1, key - 1).text(),
              Octets.copyOf(encoded, key + 1, encoded.getUnsignedByte(key)));
    }
    return address;
  }
}
