package dev.warren.federation.pump;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.pump.HeldMessage.Outcome;
import dev.warren.queues.message.Address;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * A pump's publishing side, which tracks confirms. It keeps and resends what the destination does
 * not take, since a requeue at the source would count as a failed delivery.
 */
final class PumpPublisher implements LinkChannel.Listener {
  private static final long FIRST_RETRY_MS = 20;
  private static final long MAX_RETRY_MS = 1_000;
  private static final long UNNUMBERED = -1;

  private final Endpoint destination;
  private final PumpPlan plan;
  private final boolean numbered;
  private final AcceptedKinds acceptedKinds;
  private final ScheduledExecutorService loop;
  private final Runnable wake;
  private final Deque<HeldMessage> waiting = new ArrayDeque<>();
  private final Map<Long, HeldMessage> unconfirmed = new LinkedHashMap<>();
  private final List<HeldMessage> refused = new ArrayList<>();

  /** The delivery tag of the last message that has left. */
  long publishedUpTo;

  /** How often the destination has confirmed or refused something. */
  long answers;

  /** Why the last try failed, until a message is confirmed. */
  @Nullable String lastError;

  private @Nullable LinkChannel channel;
  private long added;
  private long lastTag;
  private long sender;
  private long nextNumber = UNNUMBERED;

  /**
   * The window. It drops to one after a refusal and grows with each confirm, so that little is sent
   * in vain.
   */
  private int maxUnconfirmed;

  private long retryMs = FIRST_RETRY_MS;
  private boolean busy;
  private boolean parking;
  private boolean backingOff;
  private boolean closed;

  PumpPublisher(
      Endpoint destination,
      PumpPlan plan,
      boolean numbered,
      AcceptedKinds acceptedKinds,
      ScheduledExecutorService loop,
      Runnable wake) {
    this.destination = destination;
    this.plan = plan;
    this.numbered = numbered;
    this.acceptedKinds = acceptedKinds;
    this.loop = loop;
    this.wake = wake;
    this.maxUnconfirmed = plan.window;
  }

  CompletableFuture<?> open() {
    return destination
        .openChannel()
        .thenCompose(
            opened -> {
              channel = opened;
              lastTag = 0;
              nextNumber = UNNUMBERED;
              opened.listen(this);
              Futures.onFailure(opened.closed(), this::channelFailed);
              if (closed) {
                opened.close();
              }
              return opened.call(new ConfirmMethod.Select(false));
            });
  }

  /** Handles a closed channel. A message is blamed only if it was the only unconfirmed one. */
  private void channelFailed(Throwable reason) {
    channel = null;
    String error = Failures.describe(reason);
    ReplyCode code = Futures.cause(reason) instanceof AmqpException close ? close.code() : null;
    boolean ofKey = code == ReplyCode.ACCESS_REFUSED && error.contains("access to topic");
    boolean ofMessage = ofKey || code == ReplyCode.PRECONDITION_FAILED;
    answers += code == null ? 0 : 1;
    acceptedKinds.forget(ofKey);
    if (ofMessage && unconfirmed.size() == 1) {
      unconfirmed.values().forEach(only -> only.refusal = error);
    } else if (!ofMessage || unconfirmed.isEmpty()) {
      lastError = error;
    }
    refused.addAll(unconfirmed.values());
    unconfirmed.clear();
    wake.run();
  }

  void add(HeldMessage held) {
    held.position = added++;
    if (held.outcome == Outcome.SKIPPED && !numbered) {
      held.done = true;
    } else {
      waiting.add(held);
    }
  }

  /** Whether no confirm is outstanding. Messages may still wait to be sent. */
  boolean isIdle() {
    return unconfirmed.isEmpty() && !parking;
  }

  /** Whether it is waiting for the destination, and not for a timer or for messages. */
  boolean awaitsAnswer() {
    return !closed
        && (!unconfirmed.isEmpty()
            || channel == null
            || (!waiting.isEmpty() && !channel.isWritable())
            || (busy && !backingOff && !parking));
  }

  @Nullable String blockedReason() {
    String alarm =
        channel != null && waiting.isEmpty() && isIdle() ? null : destination.blockedReason();
    return alarm == null ? lastError : "the destination blocks publishers: " + alarm;
  }

  void advance() {
    LinkChannel open = channel;
    if (busy) {
      return;
    } else if (open == null || !refused.isEmpty()) {
      if (isIdle()) {
        recover();
      }
      return;
    }
    while (!waiting.isEmpty()
        && !busy
        && refused.isEmpty()
        && unconfirmed.size() < maxUnconfirmed
        && open.isWritable()) {
      HeldMessage next = waiting.getFirst();
      if (next.outcome == Outcome.FORWARDED && plan.isErased(next)) {
        skipFirst(next);
        continue;
      }
      boolean forwarded = next.outcome == Outcome.FORWARDED;
      String holdReason =
          next.transformError == null && forwarded
              ? plan.holdCheck.reasonToHold(next.message)
              : next.transformError;
      if (holdReason != null) {
        if (isIdle()) {
          lastError = holdReason;
          await(backOff());
        }
        return;
      } else if (!numbered && forwarded && !acceptedKinds.covers(next.message)) {
        if (!isIdle()) {
          return;
        }
        acceptedKinds.add(next.message);
        send(open, waiting.removeFirst());
      } else if (numbered && (next.number != nextNumber || next.sender != sender)) {
        if (plan.numbersItself && !isIdle()) {
          // A new numbering declares all lower numbers done, and one of those may yet be refused.
          return;
        }
        sender = next.sender;
        nextNumber = next.number;
        await(
            open.number(
                new LinkMethod.Numbering(
                    sender, nextNumber, plan.onlyQueue, plan.dropsUnroutable)));
      } else {
        send(open, waiting.removeFirst());
      }
    }
  }

  private void skipFirst(HeldMessage first) {
    first.outcome = Outcome.SKIPPED;
    first.transformError = null;
    lastError = null;
    if (!numbered) {
      waiting.removeFirst().done = true;
      wake.run();
    }
  }

  private void send(LinkChannel open, HeldMessage held) {
    nextNumber++;
    held.returned = false;
    held.refusal = null;
    unconfirmed.put(++lastTag, held);
    publishedUpTo = Math.max(publishedUpTo, held.message.deliveryTag());
    if (held.outcome == Outcome.FORWARDED) {
      open.publish(held.message, true);
    } else {
      open.skipNumber();
    }
  }

  /** Queues the refused messages again in order, then parks the first or backs off. */
  private void recover() {
    refused.sort(Comparator.comparingLong((HeldMessage each) -> -each.position));
    refused.forEach(waiting::addFirst);
    refused.clear();
    nextNumber = UNNUMBERED;
    maxUnconfirmed = 1;
    HeldMessage first = waiting.peekFirst();
    Parking parkedQueue = plan.parking;
    if (first != null
        && parkedQueue != null
        && first.outcome == Outcome.FORWARDED
        && (first.refusal != null || (first.returned && channel != null))) {
      parking = true;
      await(
          parkedQueue
              .park(first)
              .thenRun(() -> parked(first))
              .whenComplete((done, failure) -> parking = false)
              .exceptionallyCompose(
                  e -> backOff().thenCompose(now -> CompletableFuture.failedFuture(e))));
      return;
    }
    if (first != null && first.refusal != null) {
      lastError = "the destination refuses %s: %s".formatted(describe(first), first.refusal);
    } else if (first != null && channel != null) {
      lastError =
          first.returned ? noRoute(first) : "the destination refuses messages: a queue is full";
    }
    CompletableFuture<Void> waited = backOff();
    await(
        waited.thenCompose(
            now ->
                closed
                    ? waited
                    : plan.beforeRetry
                        .get()
                        .thenCompose(done -> channel == null ? open().thenRun(() -> {}) : waited)));
  }

  private CompletableFuture<Void> backOff() {
    CompletableFuture<Void> waited = new CompletableFuture<>();
    backingOff = true;
    Runnable resume =
        () -> {
          backingOff = false;
          waited.complete(null);
        };
    Futures.after(loop, retryMs, resume);
    retryMs = Math.min(MAX_RETRY_MS, retryMs * 2);
    return waited;
  }

  private void parked(HeldMessage held) {
    held.outcome = Outcome.PARKED;
    held.refusal = null;
    lastError = null;
    retryMs = FIRST_RETRY_MS;
    if (!numbered) {
      held.done = waiting.remove(held);
    }
  }

  private static String noRoute(HeldMessage held) {
    return "no queue takes messages for " + addressOf(held);
  }

  private static String describe(HeldMessage held) {
    String id = held.message.properties().messageId();
    return (id == null ? "a message" : "message '" + printable(id) + "'")
        + " for "
        + addressOf(held);
  }

  private static String addressOf(HeldMessage held) {
    Address to = held.message.address();
    return printable(
        "exchange '%s' with key '%s'".formatted(to.exchange(), to.routingKey().text()));
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cntrl}", " ");
  }

  private void await(CompletableFuture<?> work) {
    busy = true;
    Futures.whenDone(
        work,
        (done, failure) -> {
          busy = false;
          if (failure != null) {
            lastError = Failures.describe(failure);
          }
          wake.run();
        });
  }

  @Override
  public void answered(long tag, boolean multiple, boolean acked) {
    answers++;
    if (multiple) {
      Iterator<Map.Entry<Long, HeldMessage>> oldest = unconfirmed.entrySet().iterator();
      while (oldest.hasNext()) {
        Map.Entry<Long, HeldMessage> entry = oldest.next();
        if (entry.getKey() > tag) {
          break;
        }
        settle(entry.getValue(), acked);
        oldest.remove();
      }
    } else if (unconfirmed.containsKey(tag)) {
      settle(unconfirmed.remove(tag), acked);
    }
    wake.run();
  }

  private void settle(HeldMessage held, boolean acked) {
    if (!acked || (held.returned && !plan.dropsUnroutable)) {
      refused.add(held);
      return;
    } else if (held.returned) {
      held.outcome = Outcome.SKIPPED;
    }
    held.done = true;
    lastError = null;
    retryMs = FIRST_RETRY_MS;
    maxUnconfirmed = Math.min(plan.window, maxUnconfirmed + 1);
  }

  /** A return does not say which publish it answers, so that is found by its content. */
  @Override
  public void returned(LinkMessage back) {
    List<HeldMessage> alike = new ArrayList<>(0);
    for (HeldMessage held : unconfirmed.values()) {
      if (!held.returned
          && held.outcome == Outcome.FORWARDED
          && held.message.hasAddressAndBodyOf(back)) {
        if (held.message.hasPropertiesOf(back)) {
          held.returned = true;
          return;
        }
        alike.add(held);
      }
    }
    // The broker has changed the properties. Sending one too many again is better than losing one.
    alike.stream()
        .limit(numbered || plan.dropsUnroutable ? 1 : alike.size())
        .forEach(held -> held.returned = true);
  }

  @Override
  public void writable() {
    if (!waiting.isEmpty()) {
      wake.run();
    }
  }

  void close() {
    closed = true;
    if (channel != null) {
      channel.close();
    }
  }
}
