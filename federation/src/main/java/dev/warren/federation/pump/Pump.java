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
  private static final long LOOK_INTERVAL_MS = 1_000;
  private static final int LOOKS_BEFORE_WIDENING = 10;

  /** Far less than any consumer timeout, and more than a message is held in healthy traffic. */
  private static final int LOOKS_BEFORE_SPOOLING = 5;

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
  private final StallTimer sourceSilence;
  private final StallTimer destinationSilence;
  private final ExpiryKeepalive keepalive;
  private SourceQueue sourceQueue;

  /** Null between two subscriptions. */
  private @Nullable PumpConsumer current;

  private @Nullable CompletableFuture<LinkChannel> lookout;
  private @Nullable String lastObstacle;
  private int window;
  private long watchedTag;
  private long sourceAnswers;
  private boolean looking;
  private int looks;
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
    this.sourceSilence = new StallTimer(source, "answered", progress.stalls);
    this.destinationSilence = new StallTimer(destination, "confirmed", progress.stalls);
    this.sourceQueue =
        plan.mayBeStream && !source.numbersLinks()
            ? new SourceStream(source, plan, spool, state)
            : queueFeed(spool);
    this.keepalive = new ExpiryKeepalive(source, plan.queue);
    progress.setExactlyOnce(source.numbersLinks() && destination.numbersLinks());
    Future<?> timer =
        loop.scheduleWithFixedDelay(this::look, 0, LOOK_INTERVAL_MS, TimeUnit.MILLISECONDS);
    Futures.whenDone(
        ended,
        (done, failure) -> {
          timer.cancel(false);
          keepalive.stop();
          progress.setBlockedBecause(null);
          if (failure == null) {
            started.complete(null);
          } else {
            started.completeExceptionally(failure);
          }
          if (lookout != null) {
            Futures.onSuccess(lookout, LinkChannel::close);
          }
        });
    subscribe();
  }

  private SourceQueue queueFeed(@Nullable Spool keeping) {
    FieldTable arguments =
        source.numbersLinks()
            ? plan.consumerArguments.with(LinkMethod.CONSUMER_ARGUMENT, FieldValue.of(plan.name))
            : plan.consumerArguments.without(LinkMethod.CONSUMER_ARGUMENT);
    return new SourceQueue(source, plan.queue, arguments, keeping);
  }

  /**
   * Returns whether this failure only says that the queue is no stream. A classic queue needs no
   * spool: it has no delivery limit, and may be one that deletes itself when its consumer cancels.
   */
  private boolean learnType(Throwable failure) {
    if (sourceQueue instanceof SourceStream stream && stream.isNoStream(failure)) {
      sourceQueue =
          queueFeed(Failures.describe(failure).endsWith("rabbit_classic_queue") ? null : spool);
      return true;
    }
    return false;
  }

  /** A passive declare, whose answer counts the queue's ready messages. */
  public static QueueMethod.Declare inspection(String queue) {
    return new QueueMethod.Declare(queue, true, false, false, false, false, FieldTable.EMPTY);
  }

  /** Has a Warren give up what it keeps for a pump that is away, and will not come back. */
  public static CompletableFuture<?> release(Endpoint source, String name, String queue) {
    FieldTable link = FieldTable.builder().put(LinkMethod.CONSUMER_ARGUMENT, name).build();
    return source.onOwnChannel(
        channel ->
            channel
                .consume(queue, name, 1, link)
                .thenCompose(ok -> channel.call(new BasicMethod.Cancel(name, false))));
  }

  /** What the spool holds is older than anything at the source. */
  private void subscribe() {
    if (stopping || ended.isDone() || progress.done() >= plan.limit) {
      ended.complete(null);
      return;
    }
    SourceQueue next = spool != null && spool.exists() ? spool.sourceQueue() : sourceQueue;
    String alarm = spool != null && next.spool() != null ? spool.alarm() : null;
    if (alarm != null) {
      // What it took now could not be stored if the destination refused it.
      progress.setBlockedBecause("this broker blocks publishers: " + alarm);
      started.complete(null);
      subscribeLater();
      return;
    }
    PumpConsumer subscription = new PumpConsumer(next, destination, plan, progress, loop, window);
    subscription.publisher.obstacle = next == sourceQueue ? null : lastObstacle;
    current = subscription;
    watchedTag = 0;
    Futures.whenDone(subscription.ended, (done, failure) -> follow(subscription, failure));
    // If the start fails, so does the subscription.
    Futures.onSuccess(subscription.start(), done -> subscribed(next));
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
    Futures.after(loop, LOOK_INTERVAL_MS, this::subscribe);
  }

  private void follow(PumpConsumer last, @Nullable Throwable failure) {
    current = null;
    window = last.window;
    lastObstacle = last.publisher.obstacle;
    if (last.publisher.answers > 0 && !ended.isDone()) {
      progress.clearStall();
    }
    if (failure != null && learnType(failure)) {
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
   * @param forGood whether the source should stop keeping the rest for this pump's return
   */
  public CompletableFuture<Void> stop(boolean forGood) {
    stopping = true;
    keepalive.stop();
    PumpConsumer last = current;
    CompletableFuture<Void> idle = completedFuture(null);
    if (last == null) {
      ended.complete(null);
    } else {
      last.stop(forGood);
      boolean spools = !forGood && last.sourceQueue.spool() != null;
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

  /** Ends for good once all that it has been sent has crossed, so little or nothing is requeued. */
  public CompletableFuture<Void> drain() {
    stopping = true;
    if (current == null) {
      ended.complete(null);
    } else {
      current.drain();
    }
    return ended.copy();
  }

  private void look() {
    looks++;
    PumpConsumer now = current;
    if (sourceQueue.spool() != null && !stopping && (now == null || now.isOnSpool())) {
      keepalive.look();
    }
    String stall = sourceSilence.look(looking, sourceAnswers + (now == null ? 0 : now.lastTag));
    if (now != null) {
      review(now);
      String unconfirmed =
          destinationSilence.look(now.publisher.awaitsAnswer(), now.publisher.answers);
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
    if (!looking) {
      countBacklog();
    }
  }

  private void review(PumpConsumer now) {
    now.lookForEnd();
    if (looks % LOOKS_BEFORE_SPOOLING == 0) {
      if (now.heldMessages.holdsUpTo(watchedTag)) {
        now.spool();
      }
      watchedTag = now.lastTag;
    }
    if (looks % LOOKS_BEFORE_WIDENING == 0 && now.largestBytes > 0) {
      int fitting = Math.min(plan.window, HeldMessages.windowFor(now.largestBytes));
      now.largestBytes = 0;
      if (fitting > 2 * now.window) {
        now.resize(fitting);
      }
    }
  }

  private void countBacklog() {
    looking = true;
    if (lookout == null) {
      lookout = source.openChannel();
    }
    CompletableFuture<Long> spooled = spool == null ? completedFuture(0L) : spool.ready();
    Futures.whenDone(
        lookout
            .thenCompose(channel -> channel.call(inspection(plan.queue)))
            .thenAcceptBoth(spooled, this::sawBacklog),
        (done, failure) -> {
          looking = false;
          sourceAnswers++;
          if (failure != null && lookout != null) {
            Futures.onSuccess(lookout, LinkChannel::close);
            lookout = null;
          }
        });
  }

  private void sawBacklog(Method atSource, long spooled) {
    PumpConsumer now = current;
    // RabbitMQ counts all of a stream, whatever has been read of it.
    long ready =
        sourceQueue instanceof SourceStream stream && stream.isConfirmed()
            ? 0
            : ((QueueMethod.DeclareOk) atSource).messageCount();
    long backlog = ready + spooled + (now == null ? 0 : now.backlog());
    progress.sawBacklog(backlog);
    if (now == null || ended.isDone()) {
      return;
    } else if (now.publisher.answers > 0 || (backlog == 0 && looks > 1)) {
      progress.clearStall();
    }
    if (now.isOnSpool()) {
      return;
    }
    boolean replaced = sourceQueue instanceof SourceStream stream && stream.rewindIfReplaced();
    // Another node that ran the link may have filled the spool only now.
    if (replaced || (spooled > 0 && now.heldMessages.size() == 0)) {
      now.resize(now.window);
    }
  }
}
