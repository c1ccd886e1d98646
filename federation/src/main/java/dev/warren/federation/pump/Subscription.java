package dev.warren.federation.pump;

import dev.warren.broker.definitions.AckMode;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.Parcel;
import dev.warren.federation.pump.Transit.Fate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** One consumer at a pump's source, from its first delivery to its last ack. */
final class Subscription implements LinkChannel.Listener {
  /** Completes once its channels are closed, or fails with what broke it. */
  final CompletableFuture<Void> ended = new CompletableFuture<>();

  final Holdings held = new Holdings();
  final Outlet outlet;

  /** The prefetch that a successor should have. */
  int window;

  /** Of the messages since this was last reset. */
  long largestBytes;

  private final Endpoint source;
  private final PumpPlan plan;
  private final Progress progress;
  private final ScheduledExecutorService loop;
  private final boolean acksEarly;
  private @Nullable LinkChannel channel;
  private long sender;
  private long nextNumber;
  private long ackedUpTo;
  private long uncounted;
  private boolean taking = true;
  private boolean sending = true;
  private boolean givesUp;
  private boolean advanceDue;
  private boolean closing;

  Subscription(
      Endpoint source,
      Endpoint destination,
      PumpPlan plan,
      Progress progress,
      ScheduledExecutorService loop,
      int window) {
    this.source = source;
    this.plan = plan;
    this.progress = progress;
    this.loop = loop;
    this.window = window;
    this.acksEarly = !progress.exactlyOnce() && plan.ackMode != AckMode.ON_CONFIRM;
    this.outlet = new Outlet(destination, plan, progress.exactlyOnce(), loop, this::wake);
  }

  CompletableFuture<?> start() {
    return outlet
        .open()
        .thenCompose(open -> source.openChannel())
        .thenCompose(this::consume)
        .whenComplete(
            (done, failure) -> {
              if (failure != null && !closing) {
                fail(failure);
              }
              wake();
            });
  }

  private CompletableFuture<?> consume(LinkChannel opened) {
    channel = opened;
    opened.listen(this);
    var unused =
        opened
            .closed()
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    fail(failure);
                  }
                });
    if (closing) {
      opened.close();
    }
    FieldTable arguments =
        source.numbersLinks()
            ? plan.consumerArguments.with(LinkMethod.CONSUMER_ARGUMENT, FieldValue.of(plan.name))
            : plan.consumerArguments;
    int prefetch = (int) Math.max(1, Math.min(window, plan.limit - progress.done()));
    return opened.consume(plan.queue, plan.consumerTag, prefetch, arguments);
  }

  @Override
  public void numbered(long from, long first) {
    sender = from;
    nextNumber = first;
  }

  @Override
  public void delivered(Parcel parcel) {
    long number = nextNumber++;
    boolean repeat =
        source.numbersLinks() && sender == progress.countedSender && number < progress.countedBelow;
    if (!taking || (plan.limit != Long.MAX_VALUE && progress.done() + uncounted >= plan.limit)) {
      return;
    } else if (!held.hasRoom() && !source.uri().isLocal()) {
      // A prefetch counts messages, and these are too large for this one.
      resize(Holdings.windowFor(Math.max(parcel.bytes(), held.meanBytes())));
      return;
    }
    boolean wanted;
    try {
      wanted = plan.step.apply(parcel);
    } catch (RuntimeException e) {
      fail(e);
      return;
    }
    Transit transit = new Transit(parcel, sender, number, repeat);
    transit.fate = wanted ? Fate.FORWARDED : Fate.SKIPPED;
    largestBytes = Math.max(largestBytes, transit.bytes);
    uncounted += repeat ? 0 : 1;
    held.add(transit);
    outlet.add(transit);
    wake();
  }

  /** Ends, so that a successor can have another prefetch. */
  void resize(int messages) {
    window = Math.min(plan.window, messages);
    if (progress.exactlyOnce()) {
      close();
    } else if (taking && channel != null) {
      taking = false;
      var unused = channel.call(new BasicMethod.Cancel(plan.consumerTag, false));
      wake();
    }
  }

  @Override
  public void cancelled() {
    taking = false;
    wake();
  }

  @Override
  public boolean hasRoom() {
    return held.hasRoom();
  }

  /**
   * Has the source stop, and passes on what it has sent. A cancel would cost the messages of a
   * Warren their numbers, so that is first only throttled.
   */
  void drain() {
    givesUp = true;
    LinkChannel open = channel;
    if (open == null) {
      stop(true);
    } else {
      var unused =
          open.call(
                  source.numbersLinks()
                      ? new BasicMethod.Qos(0, 1, true)
                      : new BasicMethod.Cancel(plan.consumerTag, false))
              // A quorum queue of RabbitMQ's delivers after its cancel-ok, but not after this.
              .thenCompose(ok -> open.call(Pump.inspection(plan.queue)))
              .thenRun(this::cancelled);
    }
  }

  /** Sends no more, and ends once what is on its way has been answered. */
  void stop(boolean forGood) {
    taking = false;
    sending = false;
    givesUp = forGood;
    wake();
  }

  private void wake() {
    if (!advanceDue) {
      advanceDue = true;
      loop.execute(
          () -> {
            advanceDue = false;
            try {
              advance();
            } catch (RuntimeException e) {
              fail(e);
            }
          });
    }
  }

  private void advance() {
    if (closing) {
      return;
    }
    long doneUpTo = countDone();
    if (sending && channel != null) {
      outlet.advance();
    }
    long upTo = acksEarly ? Math.max(doneUpTo, outlet.publishedUpTo) : doneUpTo;
    if (upTo > ackedUpTo && channel != null && !closing) {
      ackedUpTo = upTo;
      channel.ack(upTo, true);
    }
    progress.setBlockedBecause(closing ? null : outlet.blockedBecause());
    if (plan.limit != Long.MAX_VALUE && progress.done() >= plan.limit) {
      givesUp = true;
      close();
    } else if (sending ? !taking && held.size() == 0 : outlet.isQuiet()) {
      close();
    }
  }

  /** Lets go of the oldest messages that are done, and returns the last one's delivery tag. */
  private long countDone() {
    long forwarded = 0;
    long skipped = 0;
    long parked = 0;
    long tag = 0;
    while (held.isFirstDone()) {
      Transit done = held.removeFirst();
      tag = done.parcel.deliveryTag();
      if (!done.repeat) {
        uncounted--;
        switch (done.fate) {
          case FORWARDED -> forwarded++;
          case SKIPPED -> skipped++;
          case PARKED -> parked++;
        }
        progress.countedSender = done.sender;
        progress.countedBelow = done.number + 1;
      }
    }
    if (tag > 0) {
      progress.count(forwarded, skipped, parked);
    }
    return tag;
  }

  private void close() {
    LinkChannel open = channel;
    if (closing) {
      return;
    }
    letGo();
    if (open == null) {
      ended.complete(null);
      return;
    }
    CompletableFuture<?> cancelled =
        givesUp
            ? open.call(new BasicMethod.Cancel(plan.consumerTag, false))
            : CompletableFuture.completedFuture(null);
    var unused =
        cancelled
            .thenCompose(
                done -> {
                  open.close();
                  return open.closed();
                })
            .thenRun(() -> ended.complete(null));
  }

  void fail(Throwable reason) {
    letGo();
    if (channel != null) {
      channel.close();
    }
    ended.completeExceptionally(Failures.at(source.uri(), reason));
  }

  private void letGo() {
    closing = true;
    taking = false;
    outlet.close();
    // Later, since a publish of one of them may be what has led here.
    loop.execute(held::clear);
    progress.setBlockedBecause(null);
  }
}
