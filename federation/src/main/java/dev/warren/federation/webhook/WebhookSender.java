package dev.warren.federation.webhook;

import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.endpoint.RetryingChannel;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.pump.Pump;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Posts what one consumer is given, on its link's loop. A message that fails is kept while it waits
 * for its next try, since a requeue would let others overtake it.
 */
final class WebhookSender implements LinkChannel.Listener {
  static final long LOOK_INTERVAL_MS = 500;

  /** Once it holds this much, it is given no more. */
  private static final long MOST_BYTES = 16 << 20;

  private final Attempt attempt;
  private final RetryingChannel channel;
  private final WebhookEndpoint receiver;
  private final WebhookSpec spec;
  private final @Nullable String keyHeader;
  private final boolean isStream;

  /** Unacknowledged, oldest first. */
  private final Set<WebhookRequest> held = new LinkedHashSet<>();

  /** Of each lane only the first is under way. */
  private final Map<Object, Deque<WebhookRequest>> lanes = new HashMap<>();

  private final Deque<WebhookRequest> due = new ArrayDeque<>();
  private final Map<WebhookRequest, Future<?>> waiting = new HashMap<>();
  private final Set<WebhookRequest> failing = new HashSet<>();
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private long heldBytes;
  private int accepted;
  private int underWay;
  private boolean failedLately;
  private boolean looking;

  WebhookSender(
      Attempt attempt,
      RetryingChannel channel,
      WebhookEndpoint receiver,
      WebhookSpec spec,
      @Nullable String keyHeader,
      boolean isStream) {
    this.attempt = attempt;
    this.channel = channel;
    this.receiver = receiver;
    this.spec = spec;
    this.keyHeader = keyHeader;
    this.isStream = isStream;
  }

  @Override
  public void delivered(LinkMessage message) {
    if (attempt.isOver()) {
      return;
    }
    WebhookRequest post = new WebhookRequest(message, keyHeader);
    held.add(post);
    heldBytes += post.bytes;
    Deque<WebhookRequest> lane = lanes.computeIfAbsent(laneOf(post), none -> new ArrayDeque<>());
    lane.add(post);
    if (lane.size() == 1) {
      due.add(post);
      sendDue();
    }
  }

  /** Messages of one lane keep their order. Those that lack their key share a lane. */
  private Object laneOf(WebhookRequest post) {
    if (spec.concurrency() == 1) {
      return this;
    }
    return keyHeader == null ? post : post.key;
  }

  @Override
  public boolean hasRoom() {
    return heldBytes < MOST_BYTES;
  }

  @Override
  public void cancelled() {
    attempt.fail(new IOException("the queue has cancelled its consumer"));
  }

  private void sendDue() {
    while (!attempt.isOver() && underWay < spec.concurrency() && !due.isEmpty()) {
      WebhookRequest post = due.removeFirst();
      underWay++;
      attempt.failWith(
          receiver
              .send(post)
              .handle((taken, failure) -> Optional.ofNullable(failure))
              .thenComposeAsync(
                  failure -> failure.isEmpty() ? succeeded(post) : failed(post, failure.get()),
                  attempt.loop())
              .whenComplete((done, failure) -> requestEnded()));
    }
  }

  private void requestEnded() {
    underWay--;
    if (attempt.isOver() && underWay == 0) {
      drained.complete(null);
    }
    sendDue();
  }

  private CompletableFuture<Void> succeeded(WebhookRequest post) {
    attempt.progress().count(1, 0, 0);
    leaveLane(post);
    if (!isStream) {
      acknowledge(post);
      return CompletableFuture.completedFuture(null);
    }

    post.accepted = true;
    accepted++;
    acknowledgeOldest();
    return CompletableFuture.completedFuture(null);
  }

  /** A stream resumes at its oldest open record. Acks in order bound what it then repeats. */
  private void acknowledgeOldest() {
    for (WebhookRequest oldest : held.stream().takeWhile(each -> each.accepted).toList()) {
      accepted--;
      acknowledge(oldest);
    }
  }

  private void acknowledge(WebhookRequest post) {
    letGo(post);
    channel.ack(post.deliveryTag, false);
  }

  private CompletableFuture<Void> failed(WebhookRequest post, Throwable failure) {
    if (attempt.isOver()) {
      // Stopping the link may be what broke the request.
      return CompletableFuture.completedFuture(null);
    }
    post.failures++;
    failing.add(post);
    failedLately = true;
    attempt.progress().setBlockedBecause(Failures.describe(failure));
    return channel
        .retry(post.deliveryTag)
        .thenAccept(
            kept -> {
              if (kept) {
                tryLater(post);
              } else {
                attempt.progress().count(0, 1, 0);
                leaveLane(post);
                letGo(post);
                acknowledgeOldest();
              }
            });
  }

  private void tryLater(WebhookRequest post) {
    Runnable again =
        () -> {
          waiting.remove(post);
          due.add(post);
          sendDue();
        };
    if (!attempt.isOver()) {
      long waitMs = spec.backoffMs(post.failures);
      waiting.put(post, attempt.loop().schedule(again, waitMs, TimeUnit.MILLISECONDS));
    }
  }

  private void leaveLane(WebhookRequest post) {
    failing.remove(post);
    Deque<WebhookRequest> lane = Objects.requireNonNull(lanes.get(laneOf(post)));
    lane.removeFirst();
    if (lane.isEmpty()) {
      lanes.remove(laneOf(post));
    } else {
      due.add(lane.getFirst());
    }
  }

  private void letGo(WebhookRequest post) {
    held.remove(post);
    heldBytes -= post.bytes;
  }

  /** Brings the link's status up to date. A failure stays in it long enough to be noticed. */
  void look() {
    if (failing.isEmpty() && !failedLately) {
      attempt.progress().setBlockedBecause(null);
    }
    failedLately = false;
    if (!looking) {
      looking = true;
      attempt.failWith(channel.call(Pump.inspection(spec.queue())).thenAccept(this::saw));
    }
  }

  private void saw(Method answer) {
    looking = false;
    if (answer instanceof QueueMethod.DeclareOk queue) {
      // A stream counts what has been read too, and so only what is held is known to wait.
      attempt.progress().sawBacklog((isStream ? 0 : queue.messageCount()) + held.size() - accepted);
    }
  }

  /** Completes once the requests that are under way are answered, which saves duplicates. */
  CompletableFuture<Void> drain() {
    waiting.values().forEach(timer -> timer.cancel(false));
    attempt.progress().setBlockedBecause(null);
    if (underWay == 0) {
      drained.complete(null);
    }
    return drained;
  }
}
