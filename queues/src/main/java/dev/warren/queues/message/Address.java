package dev.warren.queues.message;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Where a message is published: an exchange and a routing key. */
public final class Address {
  private final String exchange;
  private final Octets routingKey;

  /** Both encoded as short strings, as they are stored and delivered. */
  final byte[] encoded;

  public Address(String exchange, Octets routingKey) {
    this.exchange = exchange;
    this.routingKey = routingKey;
    ByteBuf out = Unpooled.buffer(2 + exchange.length() + routingKey.length());
    Octets.of(exchange).writeShort(out);
    routingKey.writeShort(out);
    this.encoded = ByteBufUtil.getBytes(out, 0, out.writerIndex(), false);
  }

  public String exchange() {
    return exchange;
  }

  public Octets routingKey() {
    return routingKey;
  }
}
