package dev.warren.broker.session;

import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Connects one session to one shard. It batches the session's requests in order, and dispatches the
 * shard's events on the session's thread.
 */
public final class ShardLink implements Mailbox {
  /** Less credit than this waits for the next request, which saves the shard a wake-up. */
  private static final long CREDIT_WORTH_SENDING = 16 << 10;

  private record Sent(long bytes, Consumer<List<Integer>> onReceipt) {}

  private record Hold(CompletableFuture<?> gate, List<Request> requests) {}

  public final String shard;

  private final SessionContext session;
  private final ShardPort port;
  private final Map<Long, CompletableFuture<Event.Answer>> asked = new HashMap<>();
  private final Map<Long, Sent> sent = new HashMap<>();
  private final List<DeliverySource> settling = new ArrayList<>();
  private final Deque<Hold> holds = new ArrayDeque<>(0);
  private List<Request> requests = new ArrayList<>();
  private @Nullable PublishBatch batch;
  private Request.@Nullable Numbering numbering;
  private Confirms.Runs runs = new Confirms.Runs();
  private long lastTicket;
  private long lastBatchBytes;
  private long unsentBytes;
  private long credit;
  private boolean detached;

  ShardLink(SessionContext session, String shard, ShardPort port) {
    this.session = session;
    this.shard = shard;
    this.port = port;
  }

  /** The batch that is being filled. */
  public PublishBatch batch() {
    if (numbering != null) {
      seal();
    }
    return open();
  }

  /** The batch for a link's message of this number. */
  PublishBatch linkBatch(long sender, long number, long seenBelow) {
    if (batch == null
        || numbering == null
        || numbering.sender() != sender
        || numbering.seenBelow() != seenBelow
        || numbering.first() + batch.count() != number) {
      seal();
      numbering = new Request.Numbering(sender, number, seenBelow, true);
    }
    return open();
  }

  private PublishBatch open() {
    if (batch == null) {
      batch = new PublishBatch(lastBatchBytes);
    }
    return batch;
  }

  /** Returns the mapping from the open batch's messages to the publishes that await confirms. */
  public Confirms.Runs runs() {
    return runs;
  }

  void settleLater(DeliverySource source) {
    settling.add(source);
  }

  /** Adds a request behind all buffered publishes and settlements. */
  public void request(Request request) {
    seal();
    requests.add(request);
  }

  public CompletableFuture<Event.Answer> ask(LongFunction<Request.ToQueue> request) {
    CompletableFuture<Event.Answer> answer = new CompletableFuture<>();
    long ticket = ++lastTicket;
    asked.put(ticket, answer);
    request(request.apply(ticket));
    return answer;
  }

  /** Sends a transaction, and completes with its refused messages once it is committed. */
  public CompletableFuture<List<Integer>> transact(
      PublishBatch messages,
      List<Request.Settle> settles,
      Request.@Nullable Transaction transaction) {
    seal();
    CompletableFuture<List<Integer>> done = new CompletableFuture<>();
    publish(messages, settles, true, transaction, done::complete);
    return done;
  }

  /** Completes once all publishes so far have their receipts. */
  CompletableFuture<Void> receipted() {
    seal();
    List<CompletableFuture<?>> receipts = new ArrayList<>();
    sent.replaceAll(
        (ticket, publish) -> {
          CompletableFuture<List<Integer>> receipt = new CompletableFuture<>();
          receipts.add(receipt);
          return new Sent(publish.bytes, publish.onReceipt.andThen(receipt::complete));
        });
    return Futures.all(receipts);
  }

  CompletableFuture<Void> answered() {
    return Futures.all(List.copyOf(asked.values()));
  }

  private void publish(
      PublishBatch messages,
      List<Request.Settle> settles,
      boolean confirmed,
      Request.@Nullable Transaction transaction,
      Consumer<List<Integer>> onReceipt) {
    long ticket = ++lastTicket;
    sent.put(ticket, new Sent(messages.bytes(), onReceipt));
    session.sent(messages.bytes());
    requests.add(new Request.Publish(ticket, messages, settles, confirmed, numbering, transaction));
  }

  /**
   * Turns the open batch and the settlements into requests. Publishes go first, so that an ack
   * never overtakes the message that its consumer published as a result.
   */
  void seal() {
    if (batch != null) {
      lastBatchBytes = batch.bytes();
      publish(batch, List.of(), !runs.isEmpty(), null, runs::finish);
      batch = null;
      numbering = null;
      runs = new Confirms.Runs();
    }
    for (int i = 0; i < settling.size(); i++) {
      requests.add(settling.get(i).takeSettled());
    }
    settling.clear();
  }

  public void flush() {
    seal();
    if (credit > 0 && (!requests.isEmpty() || credit >= CREDIT_WORTH_SENDING)) {
      requests.add(new Request.Credit(credit));
      credit = 0;
    }
    if (!requests.isEmpty() && !detached) {
      if (holds.isEmpty()) {
        port.send(this, requests, session.loop);
      } else {
        holds.getLast().requests.addAll(requests);
      }
      requests = new ArrayList<>(4);
    }
  }

  /** Keeps all later requests back until this future of the session's thread has completed. */
  void holdUntil(CompletableFuture<?> gate) {
    flush();
    holds.add(new Hold(gate, new ArrayList<>()));
    Futures.logFailure(gate.thenRun(this::releaseHolds), "send requests that waited for a move");
  }

  /** Completes once the requests so far are no longer kept back. */
  public CompletableFuture<Void> unheld() {
    return Futures.all(holds.stream().map(Hold::gate).toList());
  }

  private void releaseHolds() {
    while (!holds.isEmpty() && holds.getFirst().gate.isDone()) {
      port.send(this, holds.removeFirst().requests);
    }
  }

  void returnCredit() {
    credit += unsentBytes;
    unsentBytes = 0;
  }

  void detach() {
    request(new Request.Detach());
    flush();
    detached = true;
  }

  @Override
  public void post(List<Event> events) {
    session.executor.execute(() -> events.forEach(this::receive));
  }

  private void receive(Event event) {
    if (event instanceof Event.Deliveries deliveries) {
      deliver(deliveries);
    } else if (event instanceof Event.Receipt receipt) {
      Sent done = Objects.requireNonNull(sent.remove(receipt.ticket()));
      session.received(done.bytes);
      done.onReceipt.accept(receipt.refused());
    } else if (event instanceof Event.Answer answer) {
      Objects.requireNonNull(asked.remove(answer.ticket())).complete(answer);
      if (answer instanceof Event.Got got) {
        unsentBytes += got.deliveries().bytes();
      }
      answer.release();
    } else if (event instanceof Event.Numbered numbered) {
      tell(numbered.consumerId(), consumer -> consumer.numbered(numbered));
    } else if (event instanceof Event.Positioned positioned) {
      tell(positioned.consumerId(), consumer -> consumer.positioned(positioned.readSpec()));
    } else if (event instanceof Event.Moved moved) {
      tell(moved.consumerId(), ConsumerEvents::moved);
    } else if (event instanceof Event.Cancelled cancelled) {
      tell(cancelled.consumerId(), ConsumerEvents::cancelled);
    }
  }

  private void tell(int consumerId, Consumer<ConsumerEvents> event) {
    ConsumerEvents consumer = session.consumers.get(consumerId);
    if (consumer != null) {
      event.accept(consumer);
    }
  }

  private void deliver(Event.Deliveries deliveries) {
    unsentBytes += deliveries.bytes();
    ConsumerEvents consumer = null;
    int consumerId = Delivery.NO_CONSUMER;
    for (Delivery delivery : deliveries.list()) {
      if (consumer == null || consumerId != delivery.consumerId()) {
        consumerId = delivery.consumerId();
        consumer = Objects.requireNonNull(session.consumers.get(consumerId));
      }
      consumer.deliver(delivery);
    }
    deliveries.release();
  }
}
