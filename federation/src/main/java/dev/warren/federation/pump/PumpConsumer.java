package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.AckMode;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.pump.HeldMessage.Outcome;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * A pump's consuming side: one consumer at the source, from its first delivery to its last ack. It
 * hands each message to a {@link PumpPublisher}, and acknowledges in order.
 */
final class PumpConsumer implements LinkChannel.Listener {
  /** Completes once its channels are closed, or fails with what broke it. */
  final CompletableFuture<Void> ended = new CompletableFuture<>();

  final HeldMessages heldMessages = new HeldMessages();
  final PumpPublisher publisher;

  /** The prefetch that the pump's next consumer should have. */
  int window;

  /** The size of the largest message since the pump last reset this. */
  long largestBytes;

  /** The tag of the last delivery that it has taken. */
  long lastTag;

  final SourceQueue sourceQueue;

  private final PumpPlan plan;
  private final Progress progress;
  private final ScheduledExecutorService loop;
  private final CoalescedTask wakeup;
  private final Tally tally;
  private final boolean numbered;
  private final boolean numbersItself;
  private final boolean acksEarly;

  /**
   * After a lost connection it takes one message and spools it at once. If that cannot be passed
   * on, the pump takes no more, so further losses raise no message's delivery count.
   */
  private final boolean spoolsAtOnce;

  private CompletableFuture<Void> stored = completedFuture(null);
  private @Nullable LinkChannel channel;
  private Acks acks = Acks.NONE;
  private @Nullable Poller poller;

  /** What has broken the source, while the confirms of what was taken from it are awaited. */
  private @Nullable Throwable sourceFailure;

  private @Nullable CompletableFuture<?> deliveriesEnded;
  private @Nullable String spoolBlockedReason;
  private Spooling spooling = Spooling.NOT_BEGUN;
  private long sender = HeldMessage.NO_SENDER;
  private long nextNumber;
  private long doneUpTo;
  private boolean taking = true;
  private boolean sending = true;
  private boolean cancelsOnClose;
  private boolean mayBeEmpty;
  private boolean closing;

  private enum Spooling {
    NOT_BEGUN,
    UNDER_WAY,
    DONE
  }

  PumpConsumer(
      SourceQueue sourceQueue,
      Endpoint destination,
      PumpPlan plan,
      Progress progress,
      ScheduledExecutorService loop,
      int window) {
    this.sourceQueue = sourceQueue;
    this.plan = plan;
    this.progress = progress;
    this.loop = loop;
    this.window = window;
    this.wakeup = new CoalescedTask(loop, this::advance, this::fail);
    this.tally = new Tally(progress, plan.limit);
    this.numbered = sourceQueue.isNumbered() && destination.numbersLinks();
    this.acksEarly = !numbered && plan.ackMode != AckMode.ON_CONFIRM;
    this.numbersItself = !numbered && plan.numbersItself;
    this.spoolsAtOnce =
        progress.wasInterrupted && sourceQueue.spool() != null && !plan.skipsRepeats;
    this.publisher =
        new PumpPublisher(
            destination, plan, numbered || numbersItself, progress.acceptedKinds, loop, wakeup);
  }

  CompletableFuture<?> start() {
    return publisher
        .open()
        .thenCompose(open -> sourceQueue.endpoint.openChannel())
        .thenCompose(this::consume)
        .whenComplete(
            (done, failure) -> {
              if (failure != null && !closing) {
                fail(failure);
              }
              checkForEnd();
            });
  }

  private CompletableFuture<?> consume(LinkChannel opened) {
    channel = opened;
    opened.listen(this);
    Futures.onFailure(opened.closed(), this::fail);
    if (closing) {
      opened.close();
      return CompletableFuture.failedFuture(new CancellationException("the consumer has ended"));
    }
    boolean readsSpool = sourceQueue.endsWhenEmpty();
    acks =
        plan.skipsRepeats && !numbered && !readsSpool
            ? new TrackedAcks(progress.repeats(plan), progress, opened, sourceQueue.queue)
            : new PlainAcks(opened, plan, this::advanceAfter);
    if (plan.polls() && !readsSpool) {
      poller =
          new Poller(opened, sourceQueue.queue, plan.getsAtOnce, this::room, this::advanceAfter);
      return completedFuture(null);
    }
    int prefetch =
        (int) Math.max(1, Math.min(spoolsAtOnce ? 1 : window, plan.limit - progress.done()));
    return opened.consume(sourceQueue.queue, plan.consumerTag, prefetch, sourceQueue.arguments());
  }

  @Override
  public void numbered(long from, long first) {
    sender = from;
    nextNumber = first;
  }

  @Override
  public void delivered(LinkMessage message) {
    long number = nextNumber++;
    if (!taking || tally.hasTakenAll()) {
      return;
    } else if (!heldMessages.hasRoom() && !sourceQueue.endpoint.uri().isLocal()) {
      // A prefetch counts messages, and these are too large for this one.
      resize(HeldMessages.windowFor(Math.max(message.bytes(), heldMessages.meanBytes())));
      return;
    }
    long mark = sourceQueue.receive(message);
    boolean handled = acks.isRepeat(message) || sourceQueue.isHandled(mark);
    if (numbersItself && !handled) {
      sender = sourceQueue.sender(progress);
      number = sourceQueue.number(mark, progress);
    }
    boolean counted =
        (sourceQueue.isNumbered() || numbersItself) && tally.wasCounted(sender, number);
    HeldMessage held =
        new HeldMessage(message, sender, number, mark, handled || counted, plan.takenMs());
    lastTag = message.deliveryTag();
    largestBytes = Math.max(largestBytes, held.bytes);
    tally.taken(held);
    heldMessages.add(held);
    if (handled) {
      held.done = true;
    } else {
      prepare(held);
      publisher.add(held);
    }
    if (spoolsAtOnce) {
      spool();
    }
    wakeup.run();
  }

  private void prepare(HeldMessage held) {
    try {
      held.outcome = plan.transform.apply(held.message) ? Outcome.FORWARDED : Outcome.SKIPPED;
    } catch (RuntimeException e) {
      held.transformError = "a message cannot be read: " + Failures.describe(e);
    }
  }

  /** Ends this consumer, so that the next can have another prefetch. */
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
    return heldMessages.hasRoom();
  }

  /** Stops the source's deliveries, and passes on what it has already sent. */
  void drain() {
    cancelsOnClose = true;
    if (channel == null) {
      stop(true);
    } else {
      failWith(endDeliveries(channel));
    }
  }

  /** Stops deliveries. A Warren is only throttled, since a cancel would drop its numbering. */
  private CompletableFuture<?> endDeliveries(LinkChannel open) {
    if (deliveriesEnded == null) {
      deliveriesEnded =
          open.call(
                  sourceQueue.isNumbered()
                      ? new BasicMethod.Qos(0, 1, true)
                      : new BasicMethod.Cancel(plan.consumerTag, false))
              // A quorum queue of RabbitMQ's delivers after its cancel-ok, but not after this.
              .thenCompose(ok -> open.call(Pump.passiveDeclare(sourceQueue.queue)))
              .thenRun(this::cancelled);
    }
    return deliveriesEnded;
  }

  /** Sends no more, and ends once what is on its way has been answered. */
  void stop(boolean permanently) {
    sending = false;
    cancelsOnClose = permanently;
    taking &= !permanently && sourceQueue.spool() != null;
    wakeup.run();
  }

  /** Stops, and moves the unconfirmed messages into the source's spool, if it has one. */
  void spool() {
    Spool spool = sourceQueue.spool();
    LinkChannel open = channel;
    if (spool == null || open == null || closing || spooling != Spooling.NOT_BEGUN) {
      return;
    }
    spooling = Spooling.UNDER_WAY;
    sending = false;
    CompletableFuture<?> ending = endDeliveries(open);
    // With a prefetch of one no more can come, so it is stored even if the connection is lost.
    stored =
        (spoolsAtOnce ? completedFuture(null) : ending)
            .thenCompose(
                ended ->
                    spool.store(
                        heldMessages.pending().stream()
                            .filter(held -> !plan.isErased(held))
                            .toList(),
                        reason -> spoolBlockedReason = reason));
    failWith(
        CompletableFuture.allOf(ending, stored)
            .thenRun(
                () -> {
                  progress.wasInterrupted = false;
                  spooling = Spooling.DONE;
                  spoolBlockedReason = null;
                  doneUpTo = lastTag;
                  wakeup.run();
                }));
  }

  /** Whether all that it has yet to pass on lies in the spool. */
  boolean isOnSpool() {
    return sourceQueue.endsWhenEmpty() || spooling == Spooling.DONE;
  }

  /** Counts the messages still to be passed on that are in neither the source nor the spool. */
  int backlog() {
    return spooling == Spooling.DONE ? 0 : heldMessages.size();
  }

  @Nullable String blockedReason() {
    if (closing) {
      return null;
    }
    return spoolBlockedReason == null
        ? publisher.blockedReason()
        : "what it holds cannot be stored here: " + spoolBlockedReason;
  }

  /** Makes a consumer that ends with its queue check whether that is empty. */
  void checkForEnd() {
    if (poller != null) {
      poller.retry();
    }
    mayBeEmpty = sourceQueue.endsWhenEmpty();
    wakeup.run();
  }

  private void advance() {
    if (closing) {
      return;
    }
    countDone();
    if (sending && channel != null) {
      publisher.advance();
    }
    if (closing) {
      return;
    } else if (sourceFailure != null) {
      fail(sourceFailure);
      return;
    }
    if (poller != null) {
      poller.poll();
    }
    acks.ack(acksEarly ? Math.max(doneUpTo, publisher.publishedUpTo) : doneUpTo);
    String blocked = blockedReason();
    progress.setBlockedReason(blocked);
    boolean stuck = sending ? blocked != null : !cancelsOnClose && publisher.isIdle();
    if (stuck && heldMessages.size() > 0) {
      spool();
    }
    if (acks.isBusy() || spooling == Spooling.UNDER_WAY) {
      return;
    } else if (tally.hasDoneAll()) {
      cancelsOnClose = true;
      close();
    } else if (sending ? !taking && heldMessages.size() == 0 : publisher.isIdle()) {
      close();
    } else if (mayBeEmpty && heldMessages.size() == 0 && channel != null) {
      mayBeEmpty = false;
      failWith(channel.call(Pump.passiveDeclare(sourceQueue.queue)).thenAccept(this::endIfEmpty));
    }
  }

  /** How many more messages it would take now. */
  private int room() {
    return taking && sending && sourceFailure == null && hasRoom()
        ? window - heldMessages.size()
        : 0;
  }

  private void endIfEmpty(Method answer) {
    if (((QueueMethod.DeclareOk) answer).messageCount() == 0 && heldMessages.size() == 0) {
      cancelled();
    }
  }

  /** Counts and releases the oldest messages that are done, or all once the rest are spooled. */
  private void countDone() {
    boolean all = spooling == Spooling.DONE && (closing || publisher.isIdle());
    while (heldMessages.isFirstDone() || (all && heldMessages.size() > 0)) {
      HeldMessage first = heldMessages.removeFirst();
      doneUpTo = Math.max(doneUpTo, first.message.deliveryTag());
      mayBeEmpty = sourceQueue.endsWhenEmpty();
      if (first.done) {
        sourceQueue.markHandled(first.mark);
        tally.done(first);
      }
    }
    tally.report();
  }

  private void close() {
    LinkChannel open = channel;
    if (closing) {
      return;
    }
    releaseAll();
    if (open == null) {
      ended.complete(null);
      return;
    }
    acks.flush();
    CompletableFuture<?> cancelled =
        cancelsOnClose
            ? open.call(new BasicMethod.Cancel(plan.consumerTag, false))
            : completedFuture(null);
    Futures.onFailure(
        cancelled
            .thenCompose(
                done -> {
                  open.close();
                  return open.closed();
                })
            .thenRun(() -> ended.complete(null)),
        this::fail);
  }

  private void advanceAfter(CompletableFuture<?> work) {
    failWith(work.thenRun(wakeup));
  }

  private void failWith(CompletableFuture<?> work) {
    Futures.onFailure(
        work,
        failure -> {
          if (!closing) {
            fail(failure);
          }
        });
  }

  void fail(Throwable reason) {
    if (acks.needsConfirms() && !closing) {
      countDone();
      // Only with its confirms does it know which messages to skip when they come again.
      if (!publisher.isIdle() || (sending && heldMessages.size() > 0 && blockedReason() == null)) {
        sourceFailure = Objects.requireNonNullElse(sourceFailure, reason);
        taking = false;
        return;
      }
    }
    progress.wasInterrupted |= sourceQueue.spool() != null && heldMessages.size() > 0;
    releaseAll();
    if (channel != null) {
      channel.close();
    }
    Futures.whenDone(
        stored,
        (done, failure) -> {
          boolean spooled = spooling != Spooling.NOT_BEGUN;
          acks.abandon(
              spooled && failure == null ? lastTag : doneUpTo,
              spooled ? lastTag : publisher.publishedUpTo);
          ended.completeExceptionally(Failures.at(sourceQueue.endpoint.uri(), reason));
        });
  }

  private void releaseAll() {
    closing = true;
    taking = false;
    publisher.close();
    // Later, since a publish of one of them may be what has led here.
    loop.execute(
        () -> {
          if (spooling == Spooling.DONE) {
            countDone();
          }
          heldMessages.clear();
        });
  }
}
