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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Posts the messages that a webhook consumes, on its link's event loop. A message that fails is
 * kept until its next try, since a requeue would let others overtake it.
 */
final class WebhookSender implements LinkChannel.Listener {
  static final long TICK_MS = 500;

  /** Once it holds this much, it is given no more. */
  private static final long MAX_BYTES = 16 << 20;

  private final Attempt attempt;
  private final RetryingChannel channel;

  /** Posts a request, and completes if the endpoint has accepted it. */
  private final Function<WebhookRequest, CompletableFuture<Void>> endpoint;

  private final WebhookSpec spec;
  private final @Nullable String keyHeader;
  private final boolean isStream;

  /** Unacknowledged, oldest first. */
  private final Set<WebhookRequest> held = new LinkedHashSet<>();

  /** A lane holds messages that must keep their order. Only its first is under way. */
  private final Map<Object, Deque<WebhookRequest>> lanes = new HashMap<>();

  private final Deque<WebhookRequest> due = new ArrayDeque<>();
  private final Map<WebhookRequest, Future<?>> waiting = new HashMap<>();
  private final Set<WebhookRequest> failing = new HashSet<>();
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private long heldBytes;
  private int accepted;
  private int underWay;
  private boolean failedLately;
  private boolean countingBacklog;

  WebhookSender(
      Attempt attempt,
      RetryingChannel channel,
      Function<WebhookRequest, CompletableFuture<Void>> endpoint,
      WebhookSpec spec,
      @Nullable String keyHeader,
      boolean isStream) {
    this.attempt = attempt;
    this.channel = channel;
    this.endpoint = endpoint;
    this.spec = spec;
    this.keyHeader = keyHeader;
    this.isStream = isStream;
  }

  @Override
  public void delivered(LinkMessage message) {
    if (attempt.isOver()) {
      return;
    }
    WebhookRequest request = new WebhookRequest(message, keyHeader);
    held.add(request);
    heldBytes += request.bytes;
    Deque<WebhookRequest> lane = lanes.computeIfAbsent(laneOf(request), none -> new ArrayDeque<>());
    lane.add(request);
    if (lane.size() == 1) {
      due.add(request);
      sendDue();
    }
  }

  /**
   * Picks a lane: one for all, one for each key, or one for each message. Those that lack their key
   * share one.
   */
  private Object laneOf(WebhookRequest request) {
    if (spec.concurrency() == 1) {
      return this;
    }
    return keyHeader == null ? request : request.key;
  }

  @Override
  public boolean hasRoom() {
    return heldBytes < MAX_BYTES;
  }

  @Override
  public void cancelled() {
    attempt.fail(new IOException("the queue has cancelled its consumer"));
  }

  private void sendDue() {
    while (!attempt.isOver() && underWay < spec.concurrency() && !due.isEmpty()) {
      WebhookRequest request = due.removeFirst();
      underWay++;
      attempt.failWith(
          endpoint
              .apply(request)
              .handle((taken, failure) -> Optional.ofNullable(failure))
              .thenComposeAsync(
                  failure ->
                      failure.isEmpty() ? succeeded(request) : failed(request, failure.get()),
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

  private CompletableFuture<Void> succeeded(WebhookRequest request) {
    attempt.progress().count(1, 0, 0);
    leaveLane(request);
    if (!isStream) {
      acknowledge(request);
      return CompletableFuture.completedFuture(null);
    }

    request.accepted = true;
    accepted++;
    acknowledgeOldest();
    return CompletableFuture.completedFuture(null);
  }

  /**
   * Acknowledges a stream in order. It resumes at its oldest open record, so this bounds its
   * repeats.
   */
  private void acknowledgeOldest() {
    for (WebhookRequest oldest : held.stream().takeWhile(each -> each.accepted).toList()) {
      accepted--;
      acknowledge(oldest);
    }
  }

  private void acknowledge(WebhookRequest request) {
    release(request);
    channel.ack(request.deliveryTag, false);
  }

  private CompletableFuture<Void> failed(WebhookRequest request, Throwable failure) {
    if (attempt.isOver()) {
      // Stopping the link may be what broke the request.
      return CompletableFuture.completedFuture(null);
    }
    request.failures++;
    failing.add(request);
    failedLately = true;
    attempt.progress().setBlockedReason(Failures.describe(failure));
    return channel
        .retry(request.deliveryTag)
        .thenAccept(
            kept -> {
              if (kept) {
                tryLater(request);
              } else {
                attempt.progress().count(0, 1, 0);
                leaveLane(request);
                release(request);
                acknowledgeOldest();
              }
            });
  }

  private void tryLater(WebhookRequest request) {
    Runnable again =
        () -> {
          waiting.remove(request);
          due.add(request);
          sendDue();
        };
    if (!attempt.isOver()) {
      long waitMs = spec.backoffMs(request.failures);
      waiting.put(request, attempt.loop().schedule(again, waitMs, TimeUnit.MILLISECONDS));
    }
  }

  private void leaveLane(WebhookRequest request) {
    failing.remove(request);
    Deque<WebhookRequest> lane = Objects.requireNonNull(lanes.get(laneOf(request)));
    lane.removeFirst();
    if (lane.isEmpty()) {
      lanes.remove(laneOf(request));
    } else {
      due.add(lane.getFirst());
    }
  }

  private void release(WebhookRequest request) {
    held.remove(request);
    heldBytes -= request.bytes;
  }

  /** Brings the link's status up to date. A failure stays in it long enough to be noticed. */
  void tick() {
    if (failing.isEmpty() && !failedLately) {
      attempt.progress().setBlockedReason(null);
    }
    failedLately = false;
    if (!countingBacklog) {
      countingBacklog = true;
      attempt.failWith(
          channel.call(Pump.passiveDeclare(spec.queue())).thenAccept(this::backlogCounted));
    }
  }

  private void backlogCounted(Method answer) {
    countingBacklog = false;
    if (answer instanceof QueueMethod.DeclareOk queue) {
      // A stream counts what has been read too, and so only what is held is known to wait.
      attempt
          .progress()
          .recordBacklog((isStream ? 0 : queue.messageCount()) + held.size() - accepted);
    }
  }

  /** Completes once the requests that are under way are answered, which saves duplicates. */
  CompletableFuture<Void> drain() {
    waiting.values().forEach(timer -> timer.cancel(false));
    attempt.progress().setBlockedReason(null);
    if (underWay == 0) {
      drained.complete(null);
    }
    return drained;
  }
}
