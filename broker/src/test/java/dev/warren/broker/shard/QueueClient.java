package dev.warren.broker.shard;

import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.storage.Blocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** A session that uses one queue, through its shard's port. It does not outlive a restart. */
final class QueueClient implements Mailbox {
  /**
   * A delivery.
   *
   * @param death why it was last dead-lettered, or null
   * @param note what {@link #annotate} last added, or null
   */
  record Received(
      int number, long id, int consumer, boolean redelivered, String death, String note) {}

  final QueueDefinition queue;
  private final SimulatedNode node;
  private final Map<Long, Consumer<Event.Answer>> asked = new HashMap<>();
  private final List<Received> received = new ArrayList<>();
  private long lastTicket;
  private int lastConsumer;

  QueueClient(SimulatedNode node, QueueDefinition queue) {
    this.node = node;
    this.queue = queue;
  }

  /** Publishes to this queue and to these others of its shard, and waits for the receipt. */
  Event.Receipt publish(List<Sample> samples, QueueDefinition... others) {
    List<QueueDefinition> queues = new ArrayList<>(List.of(queue));
    queues.addAll(Arrays.asList(others));
    return (Event.Receipt) await(publishing(samples, queues, List.of()));
  }

  LongFunction<Request> publishing(
      List<Sample> samples, List<QueueDefinition> queues, List<Request.Settle> settles) {
    PublishBatch batch = batch(samples, queues);
    return ticket -> new Request.Publish(ticket, batch, settles, true, null);
  }

  PublishBatch batch(List<Sample> samples, List<QueueDefinition> queues) {
    long[] ids = queues.stream().mapToLong(QueueDefinition::id).toArray();
    PublishBatch batch = new PublishBatch(0);
    for (Sample sample : samples) {
      batch.add(new Blocks(), Sample.ADDRESS, sample.content(), node.nowMs, FieldTable.EMPTY, ids);
    }
    return batch;
  }

  /** Returns the consumer's id. */
  int subscribe(int prefetch, boolean noAck) {
    return subscribe(prefetch, noAck, ConsumerSpec.NO_LINK);
  }

  int subscribe(int prefetch, boolean noAck, long link) {
    ConsumerSpec spec =
        new ConsumerSpec(++lastConsumer, 1, noAck, false, prefetch, 0, 0, link, null);
    ask(ticket -> new Request.Subscribe(ticket, queue.id(), spec), answer -> {});
    return spec.id();
  }

  void cancel(int consumer) {
    ask(
        ticket ->
            new Request.Unsubscribe(
                ticket, queue.id(), consumer, Request.UnsubscribeReason.CANCELLED),
        answer -> {});
  }

  void get(boolean noAck) {
    ask(ticket -> new Request.Get(ticket, queue.id(), noAck), answer -> {});
  }

  void annotate(Received delivery, String note) {
    FieldTable headers = FieldTable.builder().put("x-note", note).build();
    await(ticket -> new Request.Annotate(ticket, queue.id(), delivery.id, headers));
  }

  void settle(Outcome outcome, List<Received> deliveries) {
    send(List.copyOf(settling(outcome, deliveries)));
  }

  /** One request for each run of deliveries to the same consumer. */
  List<Request.Settle> settling(Outcome outcome, List<Received> deliveries) {
    List<Request.Settle> settles = new ArrayList<>();
    for (int first = 0, end = 0; first < deliveries.size(); first = end) {
      int consumer = deliveries.get(first).consumer;
      while (end < deliveries.size() && deliveries.get(end).consumer == consumer) {
        end++;
      }
      long[] ids = deliveries.subList(first, end).stream().mapToLong(Received::id).toArray();
      settles.add(new Request.Settle(queue.id(), consumer, outcome, ids));
    }
    return settles;
  }

  Event.Status status() {
    return (Event.Status) await(ticket -> new Request.Inspect(ticket, queue.id(), false));
  }

  /** Takes every ready message, unacknowledged. */
  List<Received> takeAll() {
    int consumer = subscribe(0, false);
    node.runUntilQuiet();
    cancel(consumer);
    node.runUntilQuiet();
    return news();
  }

  /** The deliveries since the last call. */
  List<Received> news() {
    List<Received> news = List.copyOf(received);
    received.clear();
    return news;
  }

  Event.Answer await(LongFunction<Request> request) {
    List<Event.Answer> answers = new ArrayList<>();
    ask(request, answers::add);
    node.runUntilQuiet();
    return answers.get(0);
  }

  void ask(LongFunction<Request> request, Consumer<Event.Answer> onAnswer) {
    asked.put(++lastTicket, onAnswer);
    send(List.of(request.apply(lastTicket)));
  }

  void send(List<Request> requests) {
    node.port(queue.shard()).send(this, requests);
  }

  @Override
  public void post(List<Event> events) {
    for (Event event : events) {
      if (event instanceof Event.Deliveries deliveries) {
        receive(deliveries);
      } else if (event instanceof Event.Answer answer) {
        if (answer instanceof Event.Got got) {
          receive(got.deliveries());
        }
        asked.remove(answer.ticket()).accept(answer);
      }
    }
  }

  private void receive(Event.Deliveries deliveries) {
    for (Delivery delivery : deliveries.list()) {
      received.add(
          new Received(
              Sample.numberOf(delivery.message()),
              delivery.messageId(),
              delivery.consumerId(),
              delivery.redelivered(),
              delivery.message().properties().headers().text("x-last-death-reason"),
              delivery.message().properties().headers().text("x-note")));
    }
    deliveries.release();
    send(List.of(new Request.Credit(deliveries.bytes())));
  }
}
