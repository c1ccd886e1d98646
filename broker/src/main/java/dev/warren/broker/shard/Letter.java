package dev.warren.broker.shard;

import dev.warren.broker.message.Address;
import dev.warren.broker.message.Content;
import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * A message that the broker itself sends on. It borrows its body from the message that it was made
 * of, and must not outlive that one.
 */
record Letter(Address address, Content content, FieldTable notes, Message origin) {
  static Letter of(Message message) {
    FieldTable notes = message.notes().without(Notes.QUEUES).without(Notes.SHARD);
    return new Letter(
        message.address(),
        message.content(),
        notes.without(Notes.PARK_IF_REFUSED).without(Notes.VHOST).without(Notes.MOVED),
        message);
  }

  /** For one that an operator sends again. */
  Letter resent() {
    return noting(Notes.RESENT, FieldValue.of(true));
  }

  Letter noting(String key, FieldValue value) {
    return new Letter(address, content, notes.with(key, value), origin);
  }

  Letter withHeaders(FieldTable headers) {
    Content changed =
        origin.content().properties(content.properties().decode().withHeaders(headers));
    return new Letter(address, changed, notes, origin);
  }

  FieldTable headers() {
    return content.properties().headers();
  }

  /** Its routing key, then its CC and BCC keys. */
  List<String> keys() {
    List<String> keys = new ArrayList<>(List.of(address.routingKey().text()));
    keys.addAll(copyKeys());
    keys.addAll(Notes.texts(notes.get(Notes.BCC)));
    return keys;
  }

  /** The keys in its CC header, as long as they route it. */
  List<String> copyKeys() {
    return notes.get(Notes.REKEYED) == null
        ? Notes.texts(content.properties().header("CC"))
        : List.of();
  }

  Message toMessage(long nowMs) {
    long timeMs = notes.get(Notes.MOVED) == null ? nowMs : origin.timeMs();
    ByteBuf block = Unpooled.buffer(Message.sizeOf(address, content) + 128);
    Message.write(block, new Blocks(), address, content, timeMs, notes);
    return new Message(block, 0, origin.largeBody());
  }
}
