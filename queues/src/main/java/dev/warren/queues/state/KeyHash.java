package dev.warren.queues.state;

import dev.warren.codec.Octets;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * An 80-bit SHA-256 hash of a record's key or a message's id. It is salted with the queue's random
 * id, so a publisher cannot aim for a collision.
 */
public record KeyHash(long high, int low) {
  static final int BYTES = 10;

  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(KeyHash::sha256);

  public static KeyHash of(long queueId, Octets key) {
    MessageDigest digest = SHA_256.get();
    digest.update(ByteBuffer.allocate(Long.BYTES).putLong(queueId).array());
    ByteBuffer hash = ByteBuffer.wrap(digest.digest(key.toByteArray()));
    return new KeyHash(hash.getLong(), hash.getChar());
  }

  /** Hashes a key alike for all queues, as the trail knows it. */
  public static KeyHash unsalted(Octets key) {
    return of(0, key);
  }

  /** Hashes the key in this header, if there is one. An integer is the same key as its digits. */
  public static @Nullable KeyHash of(long queueId, Message message, @Nullable String header) {
    Octets key = header == null ? null : Message.keyIn(message.properties(), header);
    return key == null ? null : of(queueId, key);
  }

  /**
   * Returns the tag stored with this key's records, for scrubbing to find. Commands and the index
   * never contain it.
   */
  public long tag() {
    return ~high;
  }

  static KeyHash at(ByteBuf in, int at) {
    return new KeyHash(in.getLong(at), in.getUnsignedShort(at + Long.BYTES));
  }

  public static KeyHash read(ByteBuf in) {
    return new KeyHash(in.readLong(), in.readUnsignedShort());
  }

  public ByteBuf write(ByteBuf out) {
    return out.writeLong(high).writeShort(low);
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
