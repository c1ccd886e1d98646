package dev.warren.broker.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.KeyHash;
import dev.warren.storage.Blocks;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A session that uses one keyed stream, through a shard's port. */
final class StreamClient implements Mailbox {
  /** A record. An empty body deletes its key. */
  record Item(long offset, String key, String body) {}

  private final SimulatedNode node;
  private final QueueDefinition stream;
  private final List<Item> received = new ArrayList<>();
  private Event.Answer answer;

  StreamClient(SimulatedNode node, QueueDefinition stream) {
    this.node = node;
    this.stream = stream;
  }

  /** Each key is the message id too. */
  PublishBatch batch(List<Item> items) {
    var batch = new PublishBatch(0);
    for (Item item : items) {
      var properties =
          new BasicProperties(
              null,
              null,
              FieldTable.builder().put("id", item.key).build(),
              null,
              null,
              null,
              null,
              null,
              Octets.of(item.key),
              null,
              null,
              null,
              null,
              null);
      byte[] body = item.body.getBytes(UTF_8);
      Content content =
          new Content().properties(properties).body(Unpooled.wrappedBuffer(body), 0, body.length);
      batch.add(
          new Blocks(),
          Sample.ADDRESS,
          content,
          node.nowMs,
          FieldTable.EMPTY,
          new long[] {stream.id()});
    }
    return batch;
  }

  void publish(List<Item> items) {
    ask(stream.shard(), new Request.Publish(1, batch(items), List.of(), true, null));
  }

  List<Item> read(StreamReadSpec.Start start) {
    var spec =
        new ConsumerSpec(1, 1, false, false, 1_000_000, 0, 0, ConsumerSpec.NO_LINK, null)
            .withReadSpec(new StreamReadSpec(start, 0, 0, null, "guest", List.of(), false));
    received.clear();
    ask(stream.shard(), new Request.Subscribe(1, stream.id(), spec));
    ask(
        stream.shard(),
        new Request.Unsubscribe(1, stream.id(), 1, Request.UnsubscribeReason.CLOSED));
    long[] offsets = received.stream().mapToLong(Item::offset).toArray();
    node.port(stream.shard())
        .send(this, List.of(new Request.Settle(stream.id(), 1, Outcome.ACKED, offsets)));
    return List.copyOf(received);
  }

  Event.Erased erase(String shard, String key) {
    return (Event.Erased)
        ask(shard, new Request.Erase(1, stream.id(), KeyHash.of(stream.id(), Octets.of(key))));
  }

  Event.Stream inspect() {
    return (Event.Stream) ask(stream.shard(), new Request.InspectStream(1, stream.id(), List.of()));
  }

  Event.Answer ask(String shard, Request request) {
    answer = null;
    node.port(shard).send(this, List.of(request));
    node.runUntilQuiet();
    return Objects.requireNonNull(answer);
  }

  @Override
  public void post(List<Event> events) {
    for (Event event : events) {
      if (event instanceof Event.Answer given) {
        answer = given;
      } else if (event instanceof Event.Deliveries deliveries) {
        for (Delivery delivery : deliveries.list()) {
          Message message = delivery.message();
          FieldTable headers = message.properties().headers();
          assertThat(headers.number("x-stream-offset")).isEqualTo(delivery.messageId());
          received.add(
              new Item(
                  delivery.messageId(),
                  headers.text("id"),
                  message.body().toString(message.bodyOffset(), message.bodySize(), UTF_8)));
        }
        node.port(stream.shard()).send(this, List.of(new Request.Credit(deliveries.bytes())));
      }
      event.release();
    }
  }
}
