package dev.warren.cluster.simulation;

import dev.warren.broker.topology.Queue;
import dev.warren.cluster.net.Loop;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.storage.Blocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Publishes and consumes at a node while its site is the primary, and reads queues whole. */
final class SiteClient {
  private static final long TICK_MS = 70;
  private static final int MAX_UNANSWERED = 20;

  private final SiteNode node;
  private final SiteModel model;
  private final Random random;
  private final Loop loop;
  private final List<Use> uses = new ArrayList<>();

  SiteClient(SiteNode node, SimulatedProcess process, SiteModel model) {
    this.node = node;
    this.model = model;
    random = process.random();
    loop = process.newLoop("site client");
    loop.repeat(TICK_MS + random.nextInt(20), this::tick);
  }

  /** As a session would, it counts until the shards have answered all that it sent. */
  int connections() {
    return uses.stream().allMatch(use -> use.asked.isEmpty()) ? 0 : 1;
  }

  private void tick() {
    Queue work = node.topology.queue(SiteModel.WORK);
    Queue relay = node.topology.queue(SiteModel.FIRST_RELAY);
    if (work == null
        || relay == null
        || model.loaded != node.site
        || !node.topology.role().serves()
        || node.runtime.blockReason() != null) {
      return;
    } else if (uses.isEmpty()) {
      uses.addAll(List.of(new Use(work), new Use(relay)));
      uses.get(0).subscribe(1 + random.nextInt(8));
    }
    uses.stream().filter(use -> use.asked.size() < MAX_UNANSWERED).forEach(Use::work);
  }

  /** Gives the numbers of a queue's messages, in their order, as they come. */
  Use read(Queue queue) {
    Use use = new Use(queue);
    use.subscribe(0);
    return use;
  }

  /** A session with one queue. */
  final class Use implements Mailbox {
    final List<Integer> numbers = new ArrayList<>();
    private final List<Long> ids = new ArrayList<>();
    private final Map<Long, Consumer<Event.Answer>> asked = new HashMap<>();
    private final Queue queue;
    private long lastTicket;

    private Use(Queue queue) {
      this.queue = queue;
    }

    private void subscribe(int prefetch) {
      var spec = new ConsumerSpec(1, 1, false, false, prefetch, 0, 0, ConsumerSpec.NO_LINK, null);
      ask(ticket -> new Request.Subscribe(ticket, queue.id(), spec), answer -> {});
    }

    /** Acknowledges some messages and publishes others, whose receipt then covers both. */
    private void work() {
      List<Integer> acknowledged = new ArrayList<>();
      for (int left = random.nextInt(ids.size() + 1); left > 0; left--) {
        acknowledged.add(numbers.remove(0));
        send(new Request.Settle(queue.id(), 1, Outcome.ACKED, new long[] {ids.remove(0)}));
      }
      acknowledged.forEach(model::acknowledging);
      PublishBatch batch = new PublishBatch(0);
      List<Integer> published = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        int number = model.published(this, queue.id());
        Sample sample = Sample.persistent(number, Sample.SMALLEST + random.nextInt(2_000));
        long[] queueIds = {queue.id()};
        batch.add(
            new Blocks(),
            Sample.ADDRESS,
            sample.content(),
            node.site.nowMs(),
            FieldTable.EMPTY,
            queueIds);
        published.add(number);
      }
      ask(
          ticket -> new Request.Publish(ticket, batch, List.of(), true, null),
          answer -> {
            acknowledged.forEach(number -> model.acknowledged(number, node.site.nowMs()));
            if (((Event.Receipt) answer).refused().isEmpty()) {
              published.forEach(number -> model.confirmed(number, node.site.nowMs()));
            }
          });
    }

    void inspect(Consumer<Event.Status> onAnswer) {
      ask(
          ticket -> new Request.Inspect(ticket, queue.id(), false),
          answer -> onAnswer.accept((Event.Status) answer));
    }

    private void ask(LongFunction<Request> request, Consumer<Event.Answer> onAnswer) {
      asked.put(++lastTicket, onAnswer);
      send(request.apply(lastTicket));
    }

    private void send(Request request) {
      node.runtime.shards().port(queue.definition().shard()).send(this, List.of(request));
    }

    @Override
    public void post(List<Event> events) {
      loop.execute(() -> events.forEach(this::take));
    }

    private void take(Event event) {
      if (event instanceof Event.Deliveries deliveries) {
        for (Delivery delivery : deliveries.list()) {
          numbers.add(Sample.numberOf(delivery.message()));
          ids.add(delivery.messageId());
          if (uses.contains(this)) {
            model.delivered(numbers.get(numbers.size() - 1));
          }
        }
        send(new Request.Credit(deliveries.bytes()));
      } else if (event instanceof Event.Answer answer) {
        asked.remove(answer.ticket()).accept(answer);
      }
      event.release();
    }
  }
}
