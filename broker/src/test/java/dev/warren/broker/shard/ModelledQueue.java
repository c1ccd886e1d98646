package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.ModelQueue.Item;
import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Does everything to both a real queue and its model, and compares them. */
final class ModelledQueue {
  ModelQueue model;
  QueueClient client;
  private final SimulatedNode node;
  private final ModelledQueue deadLetters;
  private final List<Received> unacked = new ArrayList<>();
  private boolean fetchedWithoutAck;

  ModelledQueue(SimulatedNode node, QueueDefinition queue, ModelledQueue deadLetters) {
    this.node = node;
    this.deadLetters = deadLetters;
    begin(queue);
  }

  private void begin(QueueDefinition queue) {
    QueueSettings settings = QueueSettings.of(queue.type(), queue.arguments(), FieldTable.EMPTY);
    model =
        new ModelQueue(settings, deadLetters == null ? null : deadLetters.model, () -> node.nowMs);
    client = new QueueClient(node, queue);
    unacked.clear();
  }

  void subscribe(int prefetch) {
    model.room.put(client.subscribe(prefetch, false), prefetch);
    model.react();
  }

  void cancelOldest() {
    model.room.keySet().stream()
        .findFirst()
        .ifPresent(
            consumer -> {
              client.cancel(consumer);
              model.room.remove(consumer);
            });
  }

  void get(boolean noAck) {
    client.get(noAck);
    model.get();
    fetchedWithoutAck = noAck;
  }

  void settleSome(Outcome outcome, Random random) {
    double share = random.nextBoolean() ? 1 : random.nextDouble();
    List<Received> chosen = new ArrayList<>();
    unacked.removeIf(delivery -> random.nextDouble() < share && chosen.add(delivery));
    client.settle(outcome, chosen);
    for (Received delivery : chosen) {
      Item item = model.held.remove(delivery.number());
      model.room.computeIfPresent(delivery.consumer(), (consumer, room) -> room + 1);
      if (outcome == Outcome.REJECTED) {
        model.deadLetter(item.sample, "rejected");
      } else if (outcome != Outcome.ACKED && outcome != Outcome.RECEIVED) {
        model.requeue(item);
      }
    }
    model.react();
  }

  void purge() {
    assertReadyWas(client.await(ticket -> new Request.Purge(ticket, client.queue.id())));
    model.purge();
  }

  void deleteAndDeclareAgain() {
    QueueDefinition old = client.queue;
    assertReadyWas(
        client.await(ticket -> new Request.Delete(ticket, old.id(), false, false, "guest")));
    // Settling what a deleted queue delivered must not reach its successor.
    QueueDefinition successor = node.declare(old.name(), old.shard(), old.arguments());
    client.settle(Outcome.REJECTED, unacked);
    begin(successor);
  }

  private void assertReadyWas(Event.Answer answer) {
    assertThat(((Event.Status) answer).ready()).isEqualTo(model.ready.size());
  }

  void restarted(boolean crashed) {
    client = new QueueClient(node, client.queue);
    unacked.clear();
    model.restart(crashed);
  }

  void verify() {
    String name = client.queue.name();
    node.runUntilQuiet();
    Event.Status status = client.status();
    List<Received> news = client.news();
    assertThat(news.stream().map(Received::number))
        .as("deliveries of %s", name)
        .containsExactlyElementsOf(model.sent.stream().map(item -> item.sample.number()).toList());
    for (int i = 0; i < news.size(); i++) {
      verify(news.get(i), model.sent.get(i));
    }
    model.sent.clear();
    fetchedWithoutAck = false;
    assertThat(model.room.values()).as("prefetch left in %s", name).allMatch(room -> room >= 0);
    assertThat(status)
        .as(name)
        .isEqualTo(
            new Event.Status(
                status.ticket(), model.ready.size(), model.held.size(), model.room.size()));
  }

  private void verify(Received delivery, Item item) {
    assertThat(delivery.death()).isEqualTo(item.death);
    if (item.delivered || !item.crashed) {
      assertThat(delivery.redelivered()).as("%s", delivery).isEqualTo(item.delivered);
    }
    item.delivered = true;
    model.room.computeIfPresent(delivery.consumer(), (consumer, room) -> room - 1);
    if (!fetchedWithoutAck) {
      model.held.put(delivery.number(), item);
      unacked.add(delivery);
    }
  }
}
