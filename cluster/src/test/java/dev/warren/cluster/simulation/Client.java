package dev.warren.cluster.simulation;

import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.raft.Replica;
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
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailQuery;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** A session that publishes to every queue and consumes from it. It dies with its node. */
final class Client {
  static final int KEYS = 8;

  private static final long TICK_MS = 60;
  private static final int MAX_UNANSWERED = 40;

  private record Held(ShardLink link, long queueId, int consumerId, long id, int number) {}

  /** The client's state for one queue. */
  private static final class Use {
    final long queueId;
    String publishingTo;
    int awaitedReceipts;
    boolean awaitsBarrier;
    boolean consumes;

    Use(long queueId) {
      this.queueId = queueId;
    }
  }

  private final Simulation simulation;
  private final Model model;
  private final Random random;
  private final Loop loop;
  private final NodeRuntime runtime;
  private final Topology topology;
  private final Supplier<Map<String, Replica>> replicas;
  private final List<Use> uses = Simulation.QUEUE_IDS.stream().map(Use::new).toList();
  private final Map<String, ShardLink> links = new HashMap<>();
  private final Map<Integer, Use> consumers = new HashMap<>();
  private final Map<Long, Consumer<Event.Answer>> asked = new HashMap<>();
  private final Deque<Held> held = new ArrayDeque<>();
  private final int prefetch;
  private final boolean noAck;
  private long lastTicket;
  private int receipts;

  Client(
      Simulation simulation,
      SimulatedProcess process,
      NodeRuntime runtime,
      Topology topology,
      Supplier<Map<String, Replica>> replicas) {
    this.replicas = replicas;
    this.simulation = simulation;
    this.runtime = runtime;
    this.topology = topology;
    model = simulation.model;
    random = process.random();
    prefetch = 1 + random.nextInt(simulation.maxPrefetch);
    noAck = random.nextInt(4) == 0;
    loop = process.newLoop("client");
    loop.repeat(TICK_MS + random.nextInt(20), this::tick);
  }

  private void tick() {
    for (Use use : uses) {
      Queue queue = topology.queue(use.queueId);
      if (queue != null && runtime.blockReason() == null) {
        if (!use.consumes) {
          subscribe(use, queue.definition());
        }
        if (simulation.isLoaded() && asked.size() < MAX_UNANSWERED && random.nextBoolean()) {
          publish(use, queue.definition(), () -> 1 + random.nextInt(5));
        }
      }
    }
    settle(simulation.isLoaded() ? random.nextInt(held.size() + 1) : held.size());
  }

  /** Publishes this many messages to the first queue, in one batch. */
  void flood(int messages) {
    Use use = uses.get(0);
    publish(use, topology.queue(use.queueId).definition(), () -> messages);
  }

  private void subscribe(Use use, QueueDefinition queue) {
    int id = consumers.size() + 1;
    consumers.put(id, use);
    use.consumes = true;
    var spec = new ConsumerSpec(id, 1, noAck, false, prefetch, 0, 0, ConsumerSpec.NO_LINK, null);
    linkTo(queue.shard())
        .ask(
            ticket -> new Request.Subscribe(ticket, use.queueId, spec),
            answer -> use.consumes &= answer instanceof Event.Status);
  }

  private void publish(Use use, QueueDefinition queue, IntSupplier messages) {
    String shard = queue.intakeShard();
    // As a session does, it changes shards only behind a barrier and its earlier receipts.
    if (use.awaitsBarrier || (use.publishingTo == null && use.awaitedReceipts > 0)) {
      return;
    } else if (use.publishingTo != null && !use.publishingTo.equals(shard)) {
      use.awaitsBarrier = true;
      linkTo(use.publishingTo)
          .ask(
              ticket -> new Request.Barrier(ticket, use.queueId),
              answer -> use.awaitsBarrier = false);
      use.publishingTo = null;
      return;
    }
    use.publishingTo = shard;
    use.awaitedReceipts++;
    PublishBatch batch = new PublishBatch(0);
    List<Integer> numbers = new ArrayList<>();
    for (int left = messages.getAsInt(); left > 0; left--) {
      int number = model.published(use);
      Sample sample = Sample.persistent(number, Sample.SMALLEST + random.nextInt(9_000));
      long[] queueIds = {use.queueId};
      long nowMs = topology.erasures().keys().publishTime(simulation.nowMs());
      FieldTable notes =
          simulation.stamps ? sample.stamp(People.keyOf(number), nowMs) : FieldTable.EMPTY;
      batch.add(
          new Blocks(),
          Sample.ADDRESS,
          simulation.erases ? simulation.people.publish(sample, nowMs) : sample.content(),
          nowMs,
          notes,
          queueIds);
      numbers.add(number);
    }
    linkTo(shard)
        .ask(
            ticket -> new Request.Publish(ticket, batch, List.of(), true, null),
            answer -> {
              use.awaitedReceipts--;
              receipts++;
              for (int i = 0; i < numbers.size(); i++) {
                if (!((Event.Receipt) answer).refused().contains(i)) {
                  model.confirmed(numbers.get(i));
                }
              }
            });
  }

  private void settle(int count) {
    for (int i = 0; i < count; i++) {
      Held next = held.remove();
      Outcome outcome = random.nextInt(20) == 0 ? Outcome.RETURNED : Outcome.ACKED;
      if (outcome == Outcome.ACKED) {
        model.acknowledged(next.number);
      }
      next.link.send(
          new Request.Settle(next.queueId, next.consumerId, outcome, new long[] {next.id}));
    }
  }

  /** Asks for the counts of every queue. */
  void inspect(Consumer<Event.Answer> onAnswer) {
    for (Use use : uses) {
      linkTo(topology.queue(use.queueId).definition().shard())
          .ask(ticket -> new Request.Inspect(ticket, use.queueId, false), onAnswer);
    }
  }

  /** Asks each shard that has had a queue for a key's trail. */
  void findTrail(int key, Consumer<Trail> onAnswer) {
    List<Trail> parts = new ArrayList<>();
    Set<String> shards = new TreeSet<>();
    for (Use use : uses) {
      shards.addAll(topology.queue(use.queueId).definition().shards());
      shards.addAll(topology.queue(use.queueId).formerShards());
    }
    TrailQuery query =
        new TrailQuery(
            "/", topology.vhost("/").id(), "k" + key, Long.MAX_VALUE, TrailQuery.MAX_LIMIT);
    for (String shard : shards) {
      linkTo(shard)
          .ask(
              ticket -> new Request.FindTrail(ticket, query),
              answer -> {
                parts.add(((Event.TrailFound) answer).trail());
                if (parts.size() == shards.size()) {
                  onAnswer.accept(Trail.join(parts, TrailQuery.MAX_LIMIT));
                }
              });
    }
  }

  /** How many of its batches have been confirmed. */
  int receipts() {
    return receipts;
  }

  boolean awaitsAnswers() {
    return !asked.isEmpty();
  }

  private ShardLink linkTo(String shard) {
    return links.computeIfAbsent(shard, ShardLink::new);
  }

  private final class ShardLink implements Mailbox {
    private final String shard;

    ShardLink(String shard) {
      this.shard = shard;
    }

    void ask(LongFunction<Request> request, Consumer<Event.Answer> onAnswer) {
      asked.put(++lastTicket, onAnswer);
      send(request.apply(lastTicket));
    }

    void send(Request request) {
      runtime.shards().port(shard).send(this, List.of(request));
    }

    @Override
    public void post(List<Event> events) {
      long postedNs = simulation.scheduler.nowNs();
      for (Event event : events) {
        if (event instanceof Event.Deliveries deliveries) {
          checkOwnLeader(deliveries, postedNs);
        }
        if (noAck && event instanceof Event.Deliveries deliveries) {
          // Once it is at the client's node, it may be lost with that node.
          deliveries.list().forEach(each -> model.acknowledged(Sample.numberOf(each.message())));
        }
      }
      loop.execute(() -> events.forEach(event -> take(event, postedNs)));
    }

    private void checkOwnLeader(Event.Deliveries deliveries, long nowNs) {
      Replica own = replicas.get().get(shard);
      ByteBuf first = deliveries.list().get(0).message().bytes();
      if (own != null && own.isLeader() && simulation.network.originNs(first) == nowNs) {
        model.deliveredAs(shard, own.leader());
      }
    }

    private void take(Event event, long postedNs) {
      if (event instanceof Event.Deliveries deliveries) {
        for (Delivery delivery : deliveries.list()) {
          Use use = consumers.get(delivery.consumerId());
          long sentNs = Math.min(postedNs, simulation.network.originNs(delivery.message().bytes()));
          int number = model.delivered(use, use.queueId, shard, delivery, sentNs);
          simulation.people.delivered(number, sentNs);
          if (!noAck) {
            held.add(
                new Held(this, use.queueId, delivery.consumerId(), delivery.messageId(), number));
          }
        }
        send(new Request.Credit(deliveries.bytes()));
        if (!simulation.isLoaded()) {
          settle(held.size());
        }
      } else if (event instanceof Event.Answer answer) {
        asked.remove(answer.ticket()).accept(answer);
      } else if (event instanceof Event.Moved moved) {
        consumers.get(moved.consumerId()).consumes = false;
      } else {
        throw new AssertionError("a client of a queue that was never deleted heard " + event);
      }
      event.release();
    }
  }
}
