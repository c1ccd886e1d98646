package dev.warren.queues;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.trail.TrailSource;
import dev.warren.queues.trail.TrailStamp;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A message to publish. Its body follows from its number and size, so a reader can verify it.
 *
 * @param ttlMs null for none
 */
public record Sample(int number, int size, boolean persistent, int priority, Integer ttlMs) {
  public static final Address ADDRESS = new Address("", Octets.of("key"));
  public static final int SMALLEST = 2 * Integer.BYTES;

  public static Sample persistent(int number, int size) {
    return new Sample(number, size, true, 0, null);
  }

  /** Persistent samples, numbered from zero. */
  public static List<Sample> series(int count, int size) {
    return IntStream.range(0, count).mapToObj(number -> persistent(number, size)).toList();
  }

  public Content content() {
    int mode = persistent ? 2 : 1;
    BasicProperties properties =
        new BasicProperties(
            null, null, null, mode, priority, null, null, null, null, null, null, null, null, null);
    return new Content()
        .properties(properties.withExpiration(ttlMs == null ? null : ttlMs.toString()))
        .body(body(number, size), 0, size);
  }

  /** The number of the sample that this message was made of. Fails if its body has changed. */
  public static int numberOf(Message message) {
    ByteBuf body = message.body().slice(message.bodyOffset(), message.bodySize());
    int number = body.getInt(0);
    if (!body.equals(body(number, body.getInt(Integer.BYTES)))) {
      throw new AssertionError("the body of message " + number + " has changed");
    }
    return number;
  }

  /** As a shard would store it. */
  public Message message(long publishedMs) {
    ByteBuf block = Unpooled.buffer();
    Message.write(block, new Blocks(), ADDRESS, content(), publishedMs, FieldTable.EMPTY);
    return new Message(block, 0, size > Message.CHUNK_BYTES ? body(number, size) : null);
  }

  private static ByteBuf body(int number, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(number).nextBytes(bytes);
    return Unpooled.wrappedBuffer(bytes).setInt(0, number).setInt(Integer.BYTES, size);
  }

  /** The notes of an event of this key, whose id is the sample's number. */
  public FieldTable stamp(String key, long publishedMs) {
    return new TrailStamp.Writer()
        .stamp(
            FieldTable.EMPTY,
            new TrailSource("hr", "", "people", "id"),
            KeyHash.unsalted(Octets.of(key)).tag(),
            number,
            publishedMs,
            ADDRESS,
            content().properties());
  }
}
