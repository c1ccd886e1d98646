package dev.warren.management.rest;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.concurrent.Futures;
import dev.warren.federation.http.HttpEnvelope;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A broker session that takes one message for a REST client, and holds it until it is settled. It
 * lives on the event loop.
 */
final class HttpDelivery implements SessionListener, ChannelListener {
  /** A message as HTTP will show it. Its body lies where the broker has it. */
  record HttpMessage(Map<String, String> headers, ByteBuf body) {}

  private static final String TAG = "rest";

  /** A stream has no get, so even a reader that will not wait gives it this long to deliver. */
  private static final Duration MIN_STREAM_WAIT = Duration.ofMillis(250);

  final String vhost;
  final ConsumeRequest options;

  /** Completes when its session closes, and fails with the reason if that was not asked for. */
  final CompletableFuture<Void> ended = new CompletableFuture<>();

  private final ScheduledExecutorService loop;
  private final CompletableFuture<Void> waitIsOver = new CompletableFuture<>();
  private final @Nullable Instant expiry;
  private final Session session;
  private final Channel channel;
  private @Nullable HttpMessage taken;
  private long deliveryTag;

  HttpDelivery(Request request, ConsumeRequest options) {
    this.vhost = request.path("vhost");
    this.options = options;
    this.expiry = request.caller().principal().expiry();
    this.loop = request.runtime().loop();
    this.session = request.caller().connect(request.broker(), vhost, loop, this);
    try {
      this.channel = session.openChannel(1, this);
    } catch (AmqpException tooManyChannels) {
      Futures.logFailure(session.close(true), "close a session");
      throw Quota.exceeded(tooManyChannels.detail());
    }
    // A transaction's commit tells when a settlement has taken effect.
    channel.selectTransactions();
  }

  /** Completes with the next message, if one comes in time. */
  CompletableFuture<Optional<HttpMessage>> take() {
    FieldTable stream = options.streamArguments();
    CompletableFuture<Void> looked =
        stream != null
            // It stays subscribed, so that nobody else reads under its name before the ack.
            ? await(Collections.max(List.of(options.maxWait(), MIN_STREAM_WAIT)), stream)
            : channel
                .get(options.queue(), false)
                .thenCompose(
                    found ->
                        found || options.maxWait().isZero() || ended.isDone()
                            ? CompletableFuture.completedFuture(null)
                            // A message that crosses with the end of the wait is still taken.
                            : await(options.maxWait(), FieldTable.EMPTY)
                                .thenCompose(over -> channel.withdraw(TAG)));
    session.flush();
    return unlessEnded(looked).thenApply(done -> Optional.ofNullable(taken));
  }

  /** Subscribes, and completes with the first delivery or when the time is up. */
  private CompletableFuture<Void> await(Duration maxWait, FieldTable arguments) {
    channel.qos(1, false);
    return channel
        .consume(options.queue(), TAG, false, false, arguments)
        .thenCompose(
            tag -> {
              // Nothing is delivered once the token has expired.
              Duration left = expiry == null ? maxWait : Duration.between(Instant.now(), expiry);
              after(Collections.min(List.of(maxWait, left)), () -> waitIsOver.complete(null));
              return waitIsOver;
            });
  }

  /** Completes once the queue has committed it. */
  CompletableFuture<Void> settle(Settlement how) {
    if (how == Settlement.ACK) {
      channel.ack(deliveryTag, false);
    } else {
      channel.reject(deliveryTag, how == Settlement.REQUEUE);
    }
    CompletableFuture<Void> committed = channel.commit();
    // In the same batch, or a stream would send its next record for nothing.
    Futures.logFailure(channel.withdraw(TAG), "cancel a consumer");
    session.flush();
    return unlessEnded(committed).thenRun(this::close);
  }

  private CompletableFuture<Void> unlessEnded(CompletableFuture<Void> step) {
    CompletableFuture<Void> cutShort =
        ended.thenRun(
            () -> {
              throw HttpError.unavailable("the request was given up");
            });
    return ended.isDone() ? cutShort : step.runAfterEither(cutShort, () -> {});
  }

  /** Runs an action later, unless the session has closed by then. */
  void after(Duration delay, Runnable action) {
    Future<?> timer =
        loop.schedule(
            () -> {
              action.run();
              session.flush();
            },
            delay.toMillis(),
            TimeUnit.MILLISECONDS);
    Futures.whenDone(ended, (done, failure) -> timer.cancel(false));
  }

  /** Ends the session. A message that it still holds goes back, and has not failed. */
  void close() {
    Futures.logFailure(session.close(true), "close a session");
    ended.complete(null);
  }

  /** As {@link #close}, but it counts as a failed delivery. */
  void abandon() {
    Futures.logFailure(session.close(false), "close a session");
    ended.complete(null);
  }

  /** As {@link #close}, and whatever is under way fails for this reason. */
  void fail(Throwable reason) {
    Futures.logFailure(session.close(true), "close a session");
    ended.completeExceptionally(reason);
  }

  void releaseBody() {
    if (taken != null) {
      taken.body.release();
      taken = null;
      session.deliveriesSent();
      session.flush();
    }
  }

  @Override
  public void fetched(long tag, boolean redelivered, Message message, long ready) {
    Map<String, String> headers =
        HttpEnvelope.of(message.address(), message.properties().decode(), options.keyHeader());
    // A stream does not know what a name was given before, and "false" would promise that.
    if (options.streamArguments() == null) {
      headers.put(HttpEnvelope.REDELIVERED, Boolean.toString(redelivered));
    }
    deliveryTag = tag;
    taken =
        new HttpMessage(
            headers, message.body().retainedSlice(message.bodyOffset(), message.bodySize()));
  }

  @Override
  public void deliver(Octets consumerTag, long tag, boolean redelivered, Message message) {
    // More may follow a nack or a move to another shard, and goes back at the close.
    if (deliveryTag == 0) {
      fetched(tag, redelivered, message, 0);
      waitIsOver.complete(null);
    }
  }

  @Override
  public void cancelled(String consumerTag) {
    fail(Refusals.noQueue(vhost, options.queue()));
  }

  @Override
  public void failed(AmqpException reason) {
    // Either the right to read or the queue's consumer timeout has run out.
    Futures.logFailure(session.close(deliveryTag == 0), "close a session");
    ended.completeExceptionally(reason);
  }

  @Override
  public void forcedClose(AmqpException reason) {
    fail(reason);
  }

  @Override
  public void caughtUp() {
    session.flush();
  }

  @Override
  public boolean isConnection() {
    return false;
  }

  // It publishes nothing.

  @Override
  public void confirmed(long first, long last) {}

  @Override
  public void refused(long publish) {}

  @Override
  public void returned(Address address, Content content) {}
}
