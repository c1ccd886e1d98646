package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.definitions.AckMode;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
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

  /** The tag of the last delivery that it has taken. */
  long lastTag;

  final Feed feed;

  private final PumpPlan plan;
  private final Progress progress;
  private final ScheduledExecutorService loop;
  private final Wakeup wakeup;
  private final boolean numbered;
  private final boolean acksEarly;

  /**
   * After a cut it takes one message, and spools that at once. If that cannot cross, the spool
   * keeps the pump from taking more, so further cuts cost no message a delivery.
   */
  private final boolean cautious;

  private CompletableFuture<Void> stored = completedFuture(null);
  private @Nullable LinkChannel channel;
  private @Nullable CompletableFuture<?> deliveriesEnded;
  private @Nullable String spoolObstacle;
  private Spooling spooling = Spooling.NOT_BEGUN;
  private long sender = Transit.NO_SENDER;
  private long nextNumber;
  private long doneUpTo;
  private long ackedUpTo;
  private long uncounted;
  private boolean taking = true;
  private boolean sending = true;
  private boolean givesUp;
  private boolean savingCount;
  private boolean mayBeEmpty;
  private boolean closing;

  private enum Spooling {
    NOT_BEGUN,
    UNDER_WAY,
    DONE
  }

  Subscription(
      Feed feed,
      Endpoint destination,
      PumpPlan plan,
      Progress progress,
      ScheduledExecutorService loop,
      int window) {
    this.feed = feed;
    this.plan = plan;
    this.progress = progress;
    this.loop = loop;
    this.window = window;
    this.wakeup = new Wakeup(loop, this::advance, this::fail);
    this.numbered = feed.isNumbered() && destination.numbersLinks();
    this.acksEarly = !numbered && plan.ackMode != AckMode.ON_CONFIRM;
    this.cautious = progress.wasCut && feed.spool() != null;
    this.outlet = new Outlet(destination, plan, numbered, progress.precedents, loop, wakeup);
  }

  CompletableFuture<?> start() {
    return outlet
        .open()
        .thenCompose(open -> feed.endpoint.openChannel())
        .thenCompose(this::consume)
        .whenComplete(
            (done, failure) -> {
              if (failure != null && !closing) {
                fail(failure);
              }
              lookForEnd();
            });
  }

  private CompletableFuture<?> consume(LinkChannel opened) {
    channel = opened;
    opened.listen(this);
    Failures.onFailure(opened.closed(), this::fail);
    if (closing) {
      opened.close();
    }
    int prefetch = (int) Math.max(1, Math.min(cautious ? 1 : window, plan.limit - progress.done()));
    return opened.consume(feed.queue, plan.consumerTag, prefetch, feed.arguments());
  }

  @Override
  public void numbered(long from, long first) {
    sender = from;
    nextNumber = first;
  }

  @Override
  public void delivered(Parcel parcel) {
    long number = nextNumber++;
    if (!taking || (plan.limit != Long.MAX_VALUE && progress.done() + uncounted >= plan.limit)) {
      return;
    } else if (!held.hasRoom() && !feed.endpoint.uri().isLocal()) {
      // A prefetch counts messages, and these are too large for this one.
      resize(Holdings.windowFor(Math.max(parcel.bytes(), held.meanBytes())));
      return;
    }
    long mark = feed.receive(parcel);
    boolean crossed = feed.hasCrossed(mark);
    boolean counted =
        feed.isNumbered() && sender == progress.countedSender && number < progress.countedBelow;
    Transit transit = new Transit(parcel, sender, number, mark, crossed || counted);
    lastTag = parcel.deliveryTag();
    largestBytes = Math.max(largestBytes, transit.bytes);
    uncounted += transit.repeat ? 0 : 1;
    held.add(transit);
    if (crossed) {
      transit.done = true;
    } else {
      prepare(transit);
      outlet.add(transit);
    }
    if (cautious) {
      spool();
    }
    wakeup.run();
  }

  private void prepare(Transit transit) {
    try {
      transit.fate = plan.step.apply(transit.parcel) ? Fate.FORWARDED : Fate.SKIPPED;
    } catch (RuntimeException e) {
      transit.fault = "a message cannot be read: " + Failures.describe(e);
    }
  }

  /** Ends, so that a successor can have another prefetch. */
  void resize(int messages) {
    window = Math.min(plan.window, messages);
    if (numbered) {
      close();
    } else if (taking && channel != null) {
      taking = false;
      failWith(channel.call(new BasicMethod.Cancel(plan.consumerTag, false)));
      wakeup.run();
    }
  }

  @Override
  public void cancelled() {
    deliveriesEnded = completedFuture(null);
    taking = false;
    wakeup.run();
  }

  @Override
  public boolean hasRoom() {
    return held.hasRoom();
  }

  /** Has the source stop, and passes on what it has sent. */
  void drain() {
    givesUp = true;
    if (channel == null) {
      stop(true);
    } else {
      failWith(endDeliveries(channel));
    }
  }

  /** A cancel would cost the messages of a Warren their numbers, so that is only throttled. */
  private CompletableFuture<?> endDeliveries(LinkChannel open) {
    if (deliveriesEnded == null) {
      deliveriesEnded =
          open.call(
                  feed.isNumbered()
                      ? new BasicMethod.Qos(0, 1, true)
                      : new BasicMethod.Cancel(plan.consumerTag, false))
              // A quorum queue of RabbitMQ's delivers after its cancel-ok, but not after this.
              .thenCompose(ok -> open.call(Pump.inspection(feed.queue)))
              .thenRun(this::cancelled);
    }
    return deliveriesEnded;
  }

  /** Sends no more, and ends once what is on its way has been answered. */
  void stop(boolean forGood) {
    sending = false;
    givesUp = forGood;
    taking &= !forGood && feed.spool() != null;
    wakeup.run();
  }

  /** Sends and takes no more, and moves what has not crossed into the feed's spool, if any. */
  void spool() {
    Spool spool = feed.spool();
    LinkChannel open = channel;
    if (spool == null || open == null || closing || spooling != Spooling.NOT_BEGUN) {
      return;
    }
    spooling = Spooling.UNDER_WAY;
    sending = false;
    CompletableFuture<?> ending = endDeliveries(open);
    // With a prefetch of one no more can come, so not even a cut keeps that one from being stored.
    stored =
        (cautious ? completedFuture(null) : ending)
            .thenCompose(ended -> spool.store(held.undone(), reason -> spoolObstacle = reason));
    failWith(
        CompletableFuture.allOf(ending, stored)
            .thenRun(
                () -> {
                  progress.wasCut = false;
                  spooling = Spooling.DONE;
                  spoolObstacle = null;
                  doneUpTo = lastTag;
                  wakeup.run();
                }));
  }

  /** Whether all that it has yet to pass on lies in the spool. */
  boolean isOnSpool() {
    return feed.endsWhenEmpty() || spooling == Spooling.DONE;
  }

  /** How many messages that have yet to cross it alone knows of. */
  int backlog() {
    return spooling == Spooling.DONE ? 0 : held.size();
  }

  @Nullable String blockedBecause() {
    if (closing) {
      return null;
    }
    return spoolObstacle == null
        ? outlet.blockedBecause()
        : "what it holds cannot be stored here: " + spoolObstacle;
  }

  /** Has a subscription that ends with its queue ask whether that is empty. */
  void lookForEnd() {
    mayBeEmpty = feed.endsWhenEmpty();
    wakeup.run();
  }

  private void advance() {
    if (closing) {
      return;
    }
    countDone();
    if (sending && channel != null) {
      outlet.advance();
    }
    if (closing) {
      return;
    }
    acknowledge(acksEarly ? Math.max(doneUpTo, outlet.publishedUpTo) : doneUpTo);
    String obstacle = blockedBecause();
    progress.setBlockedBecause(obstacle);
    boolean stuck = sending ? obstacle != null : !givesUp && outlet.isQuiet();
    if (stuck && held.size() > 0) {
      spool();
    }
    if (savingCount || spooling == Spooling.UNDER_WAY) {
      return;
    } else if (plan.limit != Long.MAX_VALUE && progress.done() >= plan.limit) {
      givesUp = true;
      close();
    } else if (sending ? !taking && held.size() == 0 : outlet.isQuiet()) {
      close();
    } else if (mayBeEmpty && held.size() == 0 && channel != null) {
      mayBeEmpty = false;
      failWith(channel.call(Pump.inspection(feed.queue)).thenAccept(this::endIfEmpty));
    }
  }

  private void endIfEmpty(Method answer) {
    if (((QueueMethod.DeclareOk) answer).messageCount() == 0 && held.size() == 0) {
      cancelled();
    }
  }

  private void acknowledge(long upTo) {
    LinkChannel open = channel;
    if (upTo <= ackedUpTo || open == null || savingCount) {
      return;
    }
    ackedUpTo = upTo;
    if (plan.checkpoint == null) {
      open.ack(upTo, true);
      return;
    }
    savingCount = true;
    failWith(
        plan.checkpoint
            .get()
            .thenRun(
                () -> {
                  savingCount = false;
                  open.ack(upTo, true);
                  wakeup.run();
                }));
  }

  /** Lets go of the oldest messages that are done, and of all once the spool has the others. */
  private void countDone() {
    long forwarded = 0;
    long skipped = 0;
    long parked = 0;
    boolean all = spooling == Spooling.DONE && (closing || outlet.isQuiet());
    while (held.isFirstDone() || (all && held.size() > 0)) {
      Transit first = held.removeFirst();
      doneUpTo = Math.max(doneUpTo, first.parcel.deliveryTag());
      mayBeEmpty = feed.endsWhenEmpty();
      if (!first.done) {
        continue;
      }
      feed.passed(first.mark);
      if (first.spoolMark != Feed.UNMARKED) {
        progress.crossedFromMemory.add(first.spoolMark);
      }
      if (!first.repeat) {
        uncounted--;
        switch (first.fate) {
          case FORWARDED -> forwarded++;
          case SKIPPED -> skipped++;
          case PARKED -> parked++;
        }
        progress.countedSender = first.sender;
        progress.countedBelow = first.number + 1;
      }
    }
    if (forwarded + skipped + parked > 0) {
      progress.count(forwarded, skipped, parked);
    }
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
            : completedFuture(null);
    var unused =
        cancelled
            .thenCompose(
                done -> {
                  open.close();
                  return open.closed();
                })
            .thenRun(() -> ended.complete(null));
  }

  private void failWith(CompletableFuture<?> work) {
    Failures.onFailure(
        work,
        failure -> {
          if (!closing) {
            fail(failure);
          }
        });
  }

  void fail(Throwable reason) {
    progress.wasCut |= feed.spool() != null && held.size() > 0;
    letGo();
    if (channel != null) {
      channel.close();
    }
    var unused =
        stored.whenComplete(
            (done, failure) ->
                ended.completeExceptionally(Failures.at(feed.endpoint.uri(), reason)));
  }

  private void letGo() {
    closing = true;
    taking = false;
    outlet.close();
    // Later, since a publish of one of them may be what has led here.
    loop.execute(
        () -> {
          if (spooling == Spooling.DONE) {
            countDone();
          }
          held.clear();
        });
  }
}
