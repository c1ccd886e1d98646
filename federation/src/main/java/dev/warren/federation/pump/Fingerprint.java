package dev.warren.federation.pump;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.message.Address;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Hashes a message, to know it again when its source delivers it a second time. */
public final class Fingerprint {
  /** The headers that a quorum queue adds or changes with each delivery. */
  public static final List<String> DELIVERY_COUNTS =
      List.of("x-delivery-count", "x-acquired-count");

  private final MessageDigest digest;
  private final ByteBuf head = Unpooled.buffer(0);

  Fingerprint() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  long of(LinkMessage message) {
    // A broker that adds a header may sort the others.
    Map<String, FieldValue> sorted = new TreeMap<>(message.properties().headers().entries());
    DELIVERY_COUNTS.forEach(sorted::remove);
    FieldTable.Builder headers = FieldTable.builder();
    sorted.forEach(headers::put);
    Address address = message.address();
    new BasicMethod.Publish(address.exchange(), address.routingKey(), false, false)
        .writeArguments(head.clear());
    message.properties().decode().withHeaders(headers.build()).write(head);
    digest.update(head.nioBuffer());
    message.digestBody(digest);
    return ByteBuffer.wrap(digest.digest()).getLong();
  }
}
