package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Moves a queue's messages from one open endpoint to another, which may be shared with other pumps:
 * exactly once and in order if both are Warren, and otherwise at least once.
 */
public final class Pump {
  private static final long TICK_MS = 1_000;
  private static final int TICKS_BEFORE_WIDENING = 10;

  /**
   * A message held this long is spooled. That is far less than any consumer timeout, and more than
   * healthy traffic needs.
   */
  private static final int TICKS_BEFORE_SPOOLING = 5;

  /** How long a stop waits for confirms, and then for the spool. */
  private static final long DRAIN_MS = 2_000;

  private static final long SPOOL_MS = 4_000;

  private final Endpoint source;
  private final Endpoint destination;
  private final PumpPlan plan;
  private final Progress progress;
  private final @Nullable Spool spool;
  private final ScheduledExecutorService loop;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final StallTimer sourceTimer;
  private final StallTimer destinationTimer;
  private final ExpiryKeepalive keepalive;
  private SourceQueue sourceQueue;

  /** Null between one consumer's end and the next one's start. */
  private @Nullable PumpConsumer current;

  private @Nullable CompletableFuture<LinkChannel> backlogChannel;
  private @Nullable String lastPublishError;
  private int window;
  private long watchedTag;
  private long sourceAnswers;
  private boolean countingBacklog;
  private int ticks;
  private boolean stopping;

  /**
   * Starts at once. Call it on the endpoints' loop.
   *
   * @param spool for a source that is not a Warren
   */
  public Pump(
      Endpoint source,
      Endpoint destination,
      PumpPlan plan,
      Progress progress,
      @Nullable Spool spool,
      SavedState state,
      ScheduledExecutorService loop) {
    this.source = source;
    this.destination = destination;
    this.plan = plan;
    this.progress = progress;
    this.spool = spool;
    this.loop = loop;
    this.window = plan.window;
    this.sourceTimer = new StallTimer(source, "answered", progress.stalls);
    this.destinationTimer = new StallTimer(destination, "confirmed", progress.stalls);
    this.sourceQueue =
        plan.mayBeStream && !source.numbersLinks()
            ? new SourceStream(source, plan, spool, state)
            : plainQueue(spool);
    this.keepalive = new ExpiryKeepalive(source, plan.queue);
    progress.setExactlyOnce(sourceQueue.isNumbered() && destination.numbersLinks());
    Future<?> timer = loop.scheduleWithFixedDelay(this::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
    Futures.whenDone(
        ended,
        (done, failure) -> {
          timer.cancel(false);
          keepalive.stop();
          progress.setBlockedReason(null);
          if (failure == null) {
            started.complete(null);
          } else {
            started.completeExceptionally(failure);
          }
          if (backlogChannel != null) {
            Futures.onSuccess(backlogChannel, LinkChannel::close);
          }
        });
    subscribe();
  }

  private SourceQueue plainQueue(@Nullable Spool queueSpool) {
    FieldTable arguments =
        source.numbersLinks() && !plan.polls()
            ? plan.consumerArguments.with(LinkMethod.CONSUMER_ARGUMENT, FieldValue.of(plan.name))
            : plan.consumerArguments.without(LinkMethod.CONSUMER_ARGUMENT);
    return new SourceQueue(source, plan.queue, arguments, queueSpool);
  }

  /**
   * Switches to reading a plain queue if the failure only says that it is no stream. A classic
   * queue gets no spool: it has no delivery limit, and may delete itself when its consumer cancels.
   */
  private boolean fallBackToQueue(Throwable failure) {
    if (sourceQueue instanceof SourceStream stream && stream.isNoStream(failure)) {
      sourceQueue =
          plainQueue(Failures.describe(failure).endsWith("rabbit_classic_queue") ? null : spool);
      return true;
    }
    return false;
  }

  /** The answer to this counts the queue's ready messages. */
  public static QueueMethod.Declare passiveDeclare(String queue) {
    return new QueueMethod.Declare(queue, true, false, false, false, false, FieldTable.EMPTY);
  }

  /** Makes a Warren source requeue what it keeps for a pump that will not come back. */
  public static CompletableFuture<?> release(Endpoint source, String name, String queue) {
    // A message that it took meanwhile would be overtaken, and come again as redelivered.
    FieldTable link =
        FieldTable.builder()
            .put(LinkMethod.CONSUMER_ARGUMENT, name)
            .put(LinkMethod.NOTHING_NEW_ARGUMENT, true)
            .build();
    return source.onOwnChannel(
        channel ->
            channel
                .consume(queue, name, 1, link)
                .thenCompose(ok -> channel.call(new BasicMethod.Cancel(name, false))));
  }

  /** Starts the next consumer: on the spool if there is one, since its messages are the oldest. */
  private void subscribe() {
    if (stopping || ended.isDone() || progress.done() >= plan.limit) {
      ended.complete(null);
      return;
    }
    SourceQueue next = spool != null && spool.exists() ? spool.sourceQueue() : sourceQueue;
    String alarm = spool != null && next.spool() != null ? spool.alarm() : null;
    if (alarm != null) {
      // What it took now could not be stored if the destination refused it.
      progress.setBlockedReason("this broker blocks publishers: " + alarm);
      started.complete(null);
      subscribeLater();
      return;
    }
    PumpConsumer consumer = new PumpConsumer(next, destination, plan, progress, loop, window);
    consumer.publisher.lastError = next == sourceQueue ? null : lastPublishError;
    current = consumer;
    watchedTag = 0;
    Futures.whenDone(consumer.ended, (done, failure) -> consumerEnded(consumer, failure));
    // If the start fails, so does the consumer.
    Futures.onSuccess(consumer.start(), done -> subscribed(next));
  }

  private void subscribed(SourceQueue from) {
    if (from == sourceQueue) {
      keepalive.stop();
    }
    CompletableFuture<?> saved =
        from instanceof SourceStream stream ? stream.subscribed() : completedFuture(null);
    failWith(saved.thenRun(() -> started.complete(null)));
  }

  private void subscribeLater() {
    Futures.after(loop, TICK_MS, this::subscribe);
  }

  private void consumerEnded(PumpConsumer last, @Nullable Throwable failure) {
    current = null;
    window = last.window;
    lastPublishError = last.publisher.lastError;
    if (last.publisher.answers > 0 && !ended.isDone()) {
      progress.clearStall();
    }
    if (failure != null && fallBackToQueue(failure)) {
      subscribe();
    } else if (failure != null) {
      ended.completeExceptionally(failure);
    } else if (spool != null && last.sourceQueue.endsWhenEmpty()) {
      Spool emptied = spool;
      failWith(emptied.deleteIfEmpty().thenRun(() -> resumeAfter(emptied)));
    } else {
      subscribe();
    }
  }

  private void resumeAfter(Spool emptied) {
    if (emptied.exists() && !stopping) {
      subscribeLater();
    } else {
      subscribe();
    }
  }

  private void failWith(CompletableFuture<?> work) {
    Futures.onFailure(work, ended::completeExceptionally);
  }

  /** Completes once it consumes. */
  public CompletableFuture<Void> started() {
    return started;
  }

  /** Completes when it has stopped or reached its limit, and fails if the source does. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /**
   * Takes no more, and completes once what is on its way is confirmed and acknowledged, or after a
   * few seconds.
   *
   * @param permanently whether the source should stop keeping the rest for this pump's return
   */
  public CompletableFuture<Void> stop(boolean permanently) {
    stopping = true;
    keepalive.stop();
    PumpConsumer last = current;
    CompletableFuture<Void> idle = completedFuture(null);
    if (last == null) {
      ended.complete(null);
    } else {
      last.stop(permanently);
      boolean spools = !permanently && last.sourceQueue.spool() != null;
      if (spools) {
        Futures.after(loop, DRAIN_MS, last::spool);
      }
      idle =
          last.ended
              .copy()
              .completeOnTimeout(null, DRAIN_MS + (spools ? SPOOL_MS : 0), TimeUnit.MILLISECONDS);
    }
    return idle.handleAsync((done, failure) -> sourceQueue, loop)
        .thenCompose(
            read -> read instanceof SourceStream stream ? stream.save() : completedFuture(null));
  }

  /** Stops permanently once all that it has been sent is passed on, so that little is requeued. */
  public CompletableFuture<Void> drain() {
    stopping = true;
    if (current == null) {
      ended.complete(null);
    } else {
      current.drain();
    }
    return ended.copy();
  }

  private void tick() {
    ticks++;
    PumpConsumer consumer = current;
    if (sourceQueue.spool() != null && !stopping && (consumer == null || consumer.isOnSpool())) {
      keepalive.tick();
    }
    String stall =
        sourceTimer.tick(
            countingBacklog, sourceAnswers + (consumer == null ? 0 : consumer.lastTag));
    if (consumer != null) {
      checkConsumer(consumer);
      String unconfirmed =
          destinationTimer.tick(consumer.publisher.awaitsAnswer(), consumer.publisher.answers);
      stall = unconfirmed == null ? stall : unconfirmed;
    }
    if (stall != null) {
      progress.stalled(stall);
      ended.completeExceptionally(new StallException(stall));
      return;
    }
    if (sourceQueue instanceof SourceStream stream && !stream.isSaving()) {
      failWith(stream.save());
    }
    if (!countingBacklog) {
      countBacklog();
    }
  }

  private void checkConsumer(PumpConsumer consumer) {
    consumer.checkForEnd();
    if (ticks % TICKS_BEFORE_SPOOLING == 0) {
      if (consumer.heldMessages.holdsUpTo(watchedTag)) {
        consumer.spool();
      }
      watchedTag = consumer.lastTag;
    }
    if (ticks % TICKS_BEFORE_WIDENING == 0 && consumer.largestBytes > 0) {
      int fitting = Math.min(plan.window, HeldMessages.windowFor(consumer.largestBytes));
      consumer.largestBytes = 0;
      if (fitting > 2 * consumer.window) {
        consumer.resize(fitting);
      }
    }
  }

  private void countBacklog() {
    countingBacklog = true;
    if (backlogChannel == null) {
      backlogChannel = source.openChannel();
    }
    CompletableFuture<Long> spooled = spool == null ? completedFuture(0L) : spool.ready();
    Futures.whenDone(
        backlogChannel
            .thenCompose(channel -> channel.call(passiveDeclare(plan.queue)))
            .thenAcceptBoth(spooled, this::recordBacklog),
        (done, failure) -> {
          countingBacklog = false;
          sourceAnswers++;
          if (failure != null && backlogChannel != null) {
            Futures.onSuccess(backlogChannel, LinkChannel::close);
            backlogChannel = null;
          }
        });
  }

  private void recordBacklog(Method atSource, long spooled) {
    PumpConsumer consumer = current;
    // RabbitMQ counts all of a stream, whatever has been read of it.
    long ready =
        sourceQueue instanceof SourceStream stream && stream.isKnownStream()
            ? 0
            : ((QueueMethod.DeclareOk) atSource).messageCount();
    long backlog = ready + spooled + (consumer == null ? 0 : consumer.backlog());
    progress.recordBacklog(backlog);
    if (consumer == null || ended.isDone()) {
      return;
    } else if (consumer.publisher.answers > 0 || (backlog == 0 && ticks > 1)) {
      progress.clearStall();
    }
    if (consumer.isOnSpool()) {
      return;
    }
    boolean replaced = sourceQueue instanceof SourceStream stream && stream.rewindIfReplaced();
    // Another node that ran the link may have filled the spool only now.
    if (replaced || (spooled > 0 && consumer.heldMessages.size() == 0)) {
      consumer.resize(consumer.window);
    }
  }
}
