package dev.warren.queues.outbox;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;

/**
 * A message that a shard sends on to queues, such as a dead letter. It borrows its body from the
 * message that it was made from, and must not outlive that one.
 */
public record Letter(Address address, Content content, FieldTable notes, Message origin) {
  /** These notes apply to a single hop, and are dropped when a message is sent on. */
  private static final List<String> SINGLE_HOP_NOTES =
      List.of(
          Notes.QUEUES,
          Notes.SHARD,
          Notes.MOVING_QUEUE,
          Notes.PARK_IF_REFUSED,
          Notes.ADMITTED,
          Notes.TRANSACTION,
          Notes.VHOST,
          Notes.VHOST_ID,
          Notes.MOVED);

  public static Letter of(Message message) {
    FieldTable notes = message.notes();
    for (String key : notes.isEmpty() ? List.<String>of() : SINGLE_HOP_NOTES) {
      notes = notes.without(key);
    }
    return new Letter(message.address(), message.content(), notes, message);
  }

  /** Creates a letter from one shard to another, which no consumer will see. */
  public static Letter internal(ByteBuf body, long nowMs) {
    Content content =
        new Content().properties(BasicProperties.EMPTY).body(body, 0, body.readableBytes());
    ByteBuf block = Unpooled.buffer();
    Message.write(
        block, new Blocks(), new Address("", Octets.EMPTY), content, nowMs, FieldTable.EMPTY);
    return of(new Message(block, 0, null));
  }

  /** Marks it as resent by an operator, which exempts it from de-duplication. */
  public Letter resent() {
    return noting(Notes.RESENT, FieldValue.of(true));
  }

  public Letter noting(String key, FieldValue value) {
    return withNotes(notes.with(key, value));
  }

  public Letter withMoreFailures(int more) {
    return withNotes(Notes.withMoreFailures(notes, more));
  }

  public Letter withNotes(FieldTable changed) {
    return new Letter(address, content, changed, origin);
  }

  public Letter withHeaders(FieldTable headers) {
    return withProperties(content.properties().decode().withHeaders(headers));
  }

  public Letter withProperties(BasicProperties changed) {
    return new Letter(address, origin.content().properties(changed), notes, origin);
  }

  public FieldTable headers() {
    return content.properties().headers();
  }

  public List<String> keys() {
    return Notes.routingKeys(address, content.properties(), notes);
  }

  public Message toMessage(long nowMs) {
    long timeMs = notes.get(Notes.MOVED) == null ? nowMs : origin.timeMs();
    ByteBuf block = Unpooled.buffer(Message.sizeOf(address, content) + 128);
    // An erasure covers what was published before it, whenever that was last sent on.
    FieldTable dated =
        timeMs == origin.timeMs() || notes.get(Notes.PUBLISHED) != null
            ? notes
            : notes.with(Notes.PUBLISHED, FieldValue.of(origin.publishedMs()));
    Message.write(block, new Blocks(), address, content, timeMs, dated);
    return new Message(block, 0, origin.largeBody());
  }
}
