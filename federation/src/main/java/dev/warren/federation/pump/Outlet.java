package dev.warren.federation.pump;

import dev.warren.broker.message.Address;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.LinkMethod;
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
  private final ScheduledExecutorService loop;
  private final Runnable wake;
  private final Deque<Transit> waiting = new ArrayDeque<>();
  private final Map<Long, Transit> unanswered = new LinkedHashMap<>();
  private final List<Transit> refused = new ArrayList<>();

  /** The delivery tag of the last message that has left. */
  long publishedUpTo;

  private @Nullable LinkChannel channel;
  private long lastTag;
  private long sender;
  private long nextNumber = UNNUMBERED;

  /** One after a refusal, and grows with each confirm, so that little is sent in vain. */
  private int mostUnanswered;

  private long retryMs = FIRST_RETRY_MS;
  private @Nullable String obstacle;
  private boolean busy;
  private boolean closed;

  Outlet(
      Endpoint destination,
      PumpPlan plan,
      boolean numbered,
      ScheduledExecutorService loop,
      Runnable wake) {
    this.destination = destination;
    this.plan = plan;
    this.numbered = numbered;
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

  private @Nullable Void channelFailed(Throwable reason) {
    channel = null;
    obstacle = Failures.describe(reason);
    refused.addAll(unanswered.values());
    unanswered.clear();
    wake.run();
    return null;
  }

  void add(Transit transit) {
    if (transit.fate == Fate.SKIPPED && !numbered) {
      transit.done = true;
    } else {
      waiting.add(transit);
    }
  }

  /** Whether nothing is on its way. Messages may still wait here. */
  boolean isQuiet() {
    return unanswered.isEmpty();
  }

  @Nullable String blockedBecause() {
    String alarm = waiting.isEmpty() && isQuiet() ? null : destination.blockedBecause();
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
      if (numbered && (next.number != nextNumber || next.sender != sender)) {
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
    refused.sort(Comparator.comparingLong((Transit each) -> -each.parcel.deliveryTag()));
    refused.forEach(waiting::addFirst);
    refused.clear();
    nextNumber = UNNUMBERED;
    mostUnanswered = 1;
    Transit first = waiting.peekFirst();
    if (first != null && first.returned && plan.parking != null && channel != null) {
      await(
          plan.parking
              .apply(first.parcel)
              .thenRun(() -> parked(first))
              .exceptionallyCompose(
                  e -> backOff().thenCompose(now -> CompletableFuture.failedFuture(e))));
      return;
    }
    if (first != null && channel != null) {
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
    var unused = loop.schedule(() -> waited.complete(null), retryMs, TimeUnit.MILLISECONDS);
    retryMs = Math.min(LONGEST_RETRY_MS, retryMs * 2);
    return waited;
  }

  private void parked(Transit transit) {
    transit.fate = Fate.PARKED;
    if (!numbered) {
      transit.done = waiting.remove(transit);
    }
  }

  private static String noRoute(Transit transit) {
    Address to = transit.parcel.address();
    return "no queue takes messages for exchange '%s' with key '%s'"
        .formatted(to.exchange(), to.routingKey().text().replaceAll("\\p{Cntrl}", " "));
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
