package dev.warren.federation.pump;

import dev.warren.broker.message.Address;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.Parcel;
import dev.warren.federation.pump.Transit.Fate;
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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A pump's publishing side. What the destination does not take is kept and sent again, and never
 * given back to the source, which would count that against the message.
 */
final class Outlet implements LinkChannel.Listener {
  private static final long FIRST_RETRY_MS = 20;
  private static final long LONGEST_RETRY_MS = 1_000;
  private static final long UNNUMBERED = -1;

  private final Endpoint destination;
  private final PumpPlan plan;
  private final boolean numbered;
  private final Precedents precedents;
  private final ScheduledExecutorService loop;
  private final Runnable wake;
  private final Deque<Transit> waiting = new ArrayDeque<>();
  private final Map<Long, Transit> unanswered = new LinkedHashMap<>();
  private final List<Transit> refused = new ArrayList<>();

  /** The delivery tag of the last message that has left. */
  long publishedUpTo;

  /** How often the destination has confirmed or refused something. */
  long answers;

  /** Why the last try failed, until a message is confirmed. */
  @Nullable String obstacle;

  private @Nullable LinkChannel channel;
  private long added;
  private long lastTag;
  private long sender;
  private long nextNumber = UNNUMBERED;

  /** One after a refusal, and grows with each confirm, so that little is sent in vain. */
  private int mostUnanswered;

  private long retryMs = FIRST_RETRY_MS;
  private boolean busy;
  private boolean parking;
  private boolean resting;
  private boolean closed;

  Outlet(
      Endpoint destination,
      PumpPlan plan,
      boolean numbered,
      Precedents precedents,
      ScheduledExecutorService loop,
      Runnable wake) {
    this.destination = destination;
    this.plan = plan;
    this.numbered = numbered;
    this.precedents = precedents;
    this.loop = loop;
    this.wake = wake;
    this.mostUnanswered = plan.window;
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
              var unused = opened.closed().exceptionally(this::channelFailed);
              if (closed) {
                opened.close();
              }
              return opened.call(new ConfirmMethod.Select(false));
            });
  }

  /** Only a message that was alone on its way is known to be the cause. */
  private @Nullable Void channelFailed(Throwable reason) {
    channel = null;
    String said = Failures.describe(reason);
    ReplyCode code = Failures.unwrap(reason) instanceof AmqpException close ? close.code() : null;
    boolean ofKey = code == ReplyCode.ACCESS_REFUSED && said.contains("access to topic");
    boolean ofMessage = ofKey || code == ReplyCode.PRECONDITION_FAILED;
    answers += code == null ? 0 : 1;
    precedents.forget(ofKey);
    if (ofMessage && unanswered.size() == 1) {
      unanswered.values().forEach(only -> only.refusal = said);
    } else if (!ofMessage || unanswered.isEmpty()) {
      obstacle = said;
    }
    refused.addAll(unanswered.values());
    unanswered.clear();
    wake.run();
    return null;
  }

  void add(Transit transit) {
    transit.position = added++;
    if (transit.fate == Fate.SKIPPED && !numbered) {
      transit.done = true;
    } else {
      waiting.add(transit);
    }
  }

  /** Whether nothing is on its way. Messages may still wait here. */
  boolean isQuiet() {
    return unanswered.isEmpty() && !parking;
  }

  /** Whether it is up to the destination to make the next move. */
  boolean awaitsAnswer() {
    return !closed
        && (!unanswered.isEmpty()
            || channel == null
            || (!waiting.isEmpty() && !channel.isWritable())
            || (busy && !resting && !parking));
  }

  @Nullable String blockedBecause() {
    String alarm =
        channel != null && waiting.isEmpty() && isQuiet() ? null : destination.blockedBecause();
    return alarm == null ? obstacle : "the destination blocks publishers: " + alarm;
  }

  /** Sends what can be sent. */
  void advance() {
    LinkChannel open = channel;
    if (busy) {
      return;
    } else if (open == null || !refused.isEmpty()) {
      if (isQuiet()) {
        recover();
      }
      return;
    }
    while (!waiting.isEmpty()
        && !busy
        && refused.isEmpty()
        && unanswered.size() < mostUnanswered
        && open.isWritable()) {
      Transit next = waiting.getFirst();
      boolean forwarded = next.fate == Fate.FORWARDED;
      String objection =
          next.fault == null && forwarded ? plan.objection.to(next.parcel) : next.fault;
      if (objection != null) {
        if (isQuiet()) {
          obstacle = objection;
          await(backOff());
        }
        return;
      } else if (!numbered && forwarded && !precedents.covers(next.parcel)) {
        if (!isQuiet()) {
          return;
        }
        precedents.add(next.parcel);
        send(open, waiting.removeFirst());
      } else if (numbered && (next.number != nextNumber || next.sender != sender)) {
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

  private void send(LinkChannel open, Transit transit) {
    nextNumber++;
    transit.returned = false;
    transit.refusal = null;
    unanswered.put(++lastTag, transit);
    publishedUpTo = Math.max(publishedUpTo, transit.parcel.deliveryTag());
    if (transit.fate == Fate.FORWARDED) {
      open.publish(transit.parcel, true);
    } else {
      open.skipNumber();
    }
  }

  /** Once all answers are in, lines up what was refused, and deals with the first of it. */
  private void recover() {
    refused.sort(Comparator.comparingLong((Transit each) -> -each.position));
    refused.forEach(waiting::addFirst);
    refused.clear();
    nextNumber = UNNUMBERED;
    mostUnanswered = 1;
    Transit first = waiting.peekFirst();
    Parking place = plan.parking;
    if (first != null
        && place != null
        && first.fate == Fate.FORWARDED
        && (first.refusal != null || (first.returned && channel != null))) {
      parking = true;
      await(
          place
              .park(first)
              .thenRun(() -> parked(first))
              .whenComplete((done, failure) -> parking = false)
              .exceptionallyCompose(
                  e -> backOff().thenCompose(now -> CompletableFuture.failedFuture(e))));
      return;
    }
    if (first != null && first.refusal != null) {
      obstacle = "the destination refuses %s: %s".formatted(describe(first), first.refusal);
    } else if (first != null && channel != null) {
      obstacle =
          first.returned ? noRoute(first) : "the destination refuses messages: a queue is full";
    }
    CompletableFuture<Void> waited = backOff();
    await(
        waited.thenCompose(
            now ->
                closed
                    ? waited
                    : plan.repair
                        .get()
                        .thenCompose(done -> channel == null ? open().thenRun(() -> {}) : waited)));
  }

  private CompletableFuture<Void> backOff() {
    CompletableFuture<Void> waited = new CompletableFuture<>();
    resting = true;
    Runnable goOn =
        () -> {
          resting = false;
          waited.complete(null);
        };
    var unused = loop.schedule(goOn, retryMs, TimeUnit.MILLISECONDS);
    retryMs = Math.min(LONGEST_RETRY_MS, retryMs * 2);
    return waited;
  }

  private void parked(Transit transit) {
    transit.fate = Fate.PARKED;
    transit.refusal = null;
    obstacle = null;
    retryMs = FIRST_RETRY_MS;
    if (!numbered) {
      transit.done = waiting.remove(transit);
    }
  }

  private static String noRoute(Transit transit) {
    return "no queue takes messages for " + addressOf(transit);
  }

  private static String describe(Transit transit) {
    String id = transit.parcel.properties().messageId();
    return (id == null ? "a message" : "message '" + printable(id) + "'")
        + " for "
        + addressOf(transit);
  }

  private static String addressOf(Transit transit) {
    Address to = transit.parcel.address();
    return printable(
        "exchange '%s' with key '%s'".formatted(to.exchange(), to.routingKey().text()));
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cntrl}", " ");
  }

  private void await(CompletableFuture<?> work) {
    busy = true;
    var unused =
        work.whenComplete(
            (done, failure) -> {
              busy = false;
              if (failure != null) {
                obstacle = Failures.describe(failure);
              }
              wake.run();
            });
  }

  @Override
  public void answered(long tag, boolean multiple, boolean taken) {
    answers++;
    if (multiple) {
      Iterator<Map.Entry<Long, Transit>> oldest = unanswered.entrySet().iterator();
      while (oldest.hasNext()) {
        Map.Entry<Long, Transit> entry = oldest.next();
        if (entry.getKey() > tag) {
          break;
        }
        settle(entry.getValue(), taken);
        oldest.remove();
      }
    } else if (unanswered.containsKey(tag)) {
      settle(unanswered.remove(tag), taken);
    }
    wake.run();
  }

  private void settle(Transit transit, boolean taken) {
    if (!taken || (transit.returned && !plan.dropsUnroutable)) {
      refused.add(transit);
      return;
    } else if (transit.returned) {
      transit.fate = Fate.SKIPPED;
    }
    transit.done = true;
    obstacle = null;
    retryMs = FIRST_RETRY_MS;
    mostUnanswered = Math.min(plan.window, mostUnanswered + 1);
  }

  /** A return does not say which publish it answers, so that is found by its content. */
  @Override
  public void returned(Parcel back) {
    List<Transit> alike = new ArrayList<>(0);
    for (Transit transit : unanswered.values()) {
      if (!transit.returned
          && transit.fate == Fate.FORWARDED
          && transit.parcel.hasAddressAndBodyOf(back)) {
        if (transit.parcel.hasPropertiesOf(back)) {
          transit.returned = true;
          return;
        }
        alike.add(transit);
      }
    }
    // The broker has changed the properties. Sending one too many again is better than losing one.
    alike.stream()
        .limit(numbered || plan.dropsUnroutable ? 1 : alike.size())
        .forEach(transit -> transit.returned = true);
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
