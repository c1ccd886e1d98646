package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.SimulatedDisk;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Clients work while a node's threads take turns at random, until it is killed or loses power. Then
 * what it recovers is held against its {@link Promises}.
 */
final class CrashSimulation {
  /** One queue's client and what it holds. */
  private final class Reader {
    final QueueDefinition queue;
    final Promises promises;
    final List<Received> unacked = new ArrayList<>();
    QueueClient client;

    Reader(QueueDefinition queue, Promises promises) {
      this.queue = queue;
      this.promises = promises;
    }

    void connect() {
      client = new QueueClient(node, queue);
      unacked.clear();
    }

    void read() {
      List<Received> news = client.news();
      news.forEach(promises::delivered);
      unacked.addAll(news);
    }

    /** Leaves a few behind, which keeps old segments sparse. */
    List<Received> letGoOfMost() {
      List<Received> chosen = new ArrayList<>();
      unacked.removeIf(delivery -> delivery.number() % 97 != 0 && chosen.add(delivery));
      return chosen;
    }
  }

  private record Pair(Reader source, Reader grave) {}

  private record Transaction(
      List<Sample> samples, List<Reader> targets, Reader acker, List<Integer> promisedAcks) {}

  private final SimulatedNode node;
  private final Random random;
  private final IntSupplier bodySize;
  private final int largestBatch;
  private final List<Pair> pairs = new ArrayList<>();
  private final List<Reader> readers = new ArrayList<>();
  private final List<Transaction> transactions = new ArrayList<>();
  private int published;
  int confirmed;

  CrashSimulation(SimulatedNode node, Random random, IntSupplier bodySize, int largestBatch) {
    this.node = node;
    this.random = random;
    this.bodySize = bodySize;
    this.largestBatch = largestBatch;
    for (String shard : List.of(HOME, AWAY)) {
      Promises promises = new Promises();
      FieldTable arguments = SimulatedNode.deadLetteringTo("dead-" + shard).build();
      Reader source = new Reader(node.declare("to-" + shard, HOME, arguments), promises);
      Reader grave = new Reader(node.declare("dead-" + shard, shard, FieldTable.EMPTY), promises);
      pairs.add(new Pair(source, grave));
      readers.addAll(List.of(source, grave));
    }
    readers.forEach(Reader::connect);
  }

  void workCrashAndAudit(int mostActions) throws IOException {
    node.disk.crashAfter(random.nextInt(mostActions / 4));
    try {
      for (Reader reader : readers) {
        if (random.nextInt(4) > 0) {
          reader.client.subscribe(50 + random.nextInt(500), false);
        }
      }
      for (int left = random.nextInt(mostActions); left > 0; left--) {
        act();
        readers.forEach(Reader::read);
      }
    } catch (SimulatedDisk.Crash midway) {
      readers.forEach(Reader::read);
    }
    while (!crashAndRecover()) {}
    audit();
  }

  private void act() {
    Reader reader = pick(readers);
    switch (random.nextInt(16)) {
      case 0, 1 -> transact();
      case 2 -> {
        List<Received> chosen = reader.letGoOfMost();
        chosen.forEach(delivery -> reader.promises.acked(delivery.number()));
        reader.client.settle(Outcome.ACKED, chosen);
      }
      case 3 -> {
        Reader source = pick(pairs).source;
        List<Received> chosen = source.letGoOfMost();
        chosen.forEach(delivery -> source.promises.rejected(delivery.number()));
        source.client.settle(Outcome.REJECTED, chosen);
      }
      case 4 -> reader.client.settle(Outcome.REQUEUED, reader.letGoOfMost());
      case 5 -> reader.client.get(false);
      case 6 -> node.nowMs += random.nextInt(1_000);
      default -> node.runOne(random);
    }
  }

  private void transact() {
    List<Reader> sources = pairs.stream().map(Pair::source).toList();
    List<Reader> targets = random.nextBoolean() ? sources : List.of(pick(sources));
    List<Sample> samples =
        Stream.generate(() -> Sample.persistent(published++, bodySize.getAsInt()))
            .limit(1 + random.nextInt(largestBatch))
            .toList();
    Reader acker = pick(sources);
    List<Received> acks = random.nextBoolean() ? acker.letGoOfMost() : List.of();
    List<Integer> numbers = acks.stream().map(Received::number).toList();
    transactions.add(
        new Transaction(
            samples, targets, acker, numbers.stream().filter(acker.promises::isRequired).toList()));
    numbers.forEach(acker.promises::acked);
    targets.forEach(to -> samples.forEach(sample -> to.promises.published(sample.number())));
    List<QueueDefinition> queues = targets.stream().map(target -> target.queue).toList();
    acker.client.ask(
        acker.client.publishing(samples, queues, acker.client.settling(Outcome.ACKED, acks)),
        receipt -> {
          confirmed += samples.size();
          targets.forEach(to -> samples.forEach(sample -> to.promises.confirmed(sample.number())));
          numbers.forEach(acker.promises::ackConfirmed);
        });
  }

  /** Returns false if it crashed again while it recovered. */
  private boolean crashAndRecover() throws IOException {
    if (random.nextInt(4) == 0) {
      node.kill();
    } else {
      node.cutPower(random);
    }
    node.disk.crashAfter(random.nextInt(40));
    try {
      node.start();
    } catch (SimulatedDisk.Crash again) {
      return false;
    }
    node.disk.neverCrash();
    return true;
  }

  private void audit() {
    readers.forEach(Reader::connect);
    node.runUntilQuiet();
    for (Pair pair : pairs) {
      pair.source.promises.audit(browse(pair.source), browse(pair.grave));
    }
    transactions.forEach(CrashSimulation::assertWholeOrAbsent);
    transactions.clear();
    pairs.forEach(pair -> pair.source.promises.startAfresh());
  }

  private static List<Received> browse(Reader reader) {
    List<Received> all = reader.client.takeAll();
    reader.client.settle(Outcome.RETURNED, all);
    return all;
  }

  private static void assertWholeOrAbsent(Transaction transaction) {
    Stream<Boolean> publishes =
        transaction.targets.stream()
            .flatMap(
                target ->
                    transaction.samples.stream()
                        .map(Sample::number)
                        .filter(number -> !target.promises.wasAcked(number))
                        .map(target.promises::wasFound));
    Stream<Boolean> acks =
        transaction.promisedAcks.stream().map(n -> !transaction.acker.promises.wasFound(n));
    assertThat(Stream.concat(publishes, acks).distinct())
        .as("whether the parts of a transaction took effect")
        .hasSizeLessThan(2);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
