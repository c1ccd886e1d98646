package dev.warren.federation.pump;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.endpoint.Endpoint;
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

  private final Endpoint source;
  private final Endpoint destination;
  private final PumpPlan plan;
  private final Progress progress;
  private final ScheduledExecutorService loop;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final CompletableFuture<Void> started;
  private Subscription current;
  private @Nullable CompletableFuture<LinkChannel> lookout;
  private boolean looking;
  private int looks;
  private boolean stopping;

  /** Starts at once. Call it on the endpoints' loop. */
  public Pump(
      Endpoint source,
      Endpoint destination,
      PumpPlan plan,
      Progress progress,
      ScheduledExecutorService loop) {
    this.source = source;
    this.destination = destination;
    this.plan = plan;
    this.progress = progress;
    this.loop = loop;
    progress.setExactlyOnce(source.numbersLinks() && destination.numbersLinks());
    current = new Subscription(source, destination, plan, progress, loop, plan.window);
    started = follow(current).thenRun(() -> {});
    Future<?> timer =
        loop.scheduleWithFixedDelay(this::look, 0, LOOK_INTERVAL_MS, TimeUnit.MILLISECONDS);
    var unused =
        ended.whenComplete(
            (done, failure) -> {
              timer.cancel(false);
              if (lookout != null) {
                var unusedClose = lookout.thenAccept(LinkChannel::close);
              }
            });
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

  private CompletableFuture<?> follow(Subscription subscription) {
    var unused =
        subscription.ended.whenComplete(
            (done, failure) -> {
              if (failure != null) {
                ended.completeExceptionally(failure);
              } else if (stopping || progress.done() >= plan.limit) {
                ended.complete(null);
              } else {
                current =
                    new Subscription(
                        source, destination, plan, progress, loop, subscription.window);
                var unusedEnd = follow(current);
              }
            });
    return subscription.start();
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
   * Takes no more, and ends once what is on its way is confirmed and acknowledged.
   *
   * @param forGood whether the source should stop keeping the rest for this pump's return
   */
  public CompletableFuture<Void> stop(boolean forGood) {
    stopping = true;
    current.stop(forGood);
    return ended;
  }

  /** Ends for good once all that it has been sent has crossed, so little or nothing is requeued. */
  public CompletableFuture<Void> drain() {
    stopping = true;
    current.drain();
    return ended;
  }

  private void look() {
    progress.setBlockedBecause(current.outlet.blockedBecause());
    if (++looks % LOOKS_BEFORE_WIDENING == 0 && current.largestBytes > 0) {
      int fitting = Math.min(plan.window, Holdings.windowFor(current.largestBytes));
      current.largestBytes = 0;
      if (fitting > 2 * current.window) {
        current.resize(fitting);
      }
    }
    if (looking) {
      return;
    }
    looking = true;
    if (lookout == null) {
      lookout = source.openChannel();
    }
    var unused =
        lookout
            .thenCompose(channel -> channel.call(inspection(plan.queue)))
            .whenComplete(
                (answer, failure) -> {
                  looking = false;
                  if (answer instanceof QueueMethod.DeclareOk queue) {
                    // RabbitMQ counts all of a stream, whatever has been read of it.
                    boolean counts =
                        source.numbersLinks()
                            || plan.consumerArguments.get("x-stream-offset") == null;
                    progress.sawBacklog((counts ? queue.messageCount() : 0) + current.held.size());
                  } else {
                    lookout = null;
                  }
                });
  }
}
