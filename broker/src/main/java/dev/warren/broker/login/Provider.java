package dev.warren.broker.login;

import dev.warren.concurrent.Futures;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An outside service that logins depend on. It limits how long and how many requests wait for it,
 * and tells the log and the health check when it fails and when it is back.
 */
public final class Provider {
  private static final Logger LOG = LoggerFactory.getLogger(Provider.class);
  private static final int MAX_WAITING = 10_000;

  /** One that has let a request time out is {@code silent}. */
  private record Fault(String reason, boolean silent) {}

  private final String name;
  private final Duration timeout;
  private final @Nullable Supplier<CompletableFuture<Boolean>> probe;
  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicReference<@Nullable Fault> fault = new AtomicReference<>();
  private CompletableFuture<?> lastProbe = CompletableFuture.completedFuture(true);

  /**
   * Describes a service, and does not contact it.
   *
   * @param probe a harmless request for the health check. Without one, the last request decides
   */
  public Provider(
      String name, Duration timeout, @Nullable Supplier<CompletableFuture<Boolean>> probe) {
    this.name = name;
    this.timeout = timeout;
    this.probe = probe;
  }

  public String name() {
    return name;
  }

  /**
   * Makes a request, which must not block. Any failure but {@link LoginRefused} counts against the
   * service, and becomes {@link ProviderUnavailable}. At the timeout the request's own future is
   * failed, so work that is still queued can see that nobody waits for it.
   */
  public <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> request) {
    // While it is silent, one request finds out if it is back, and the others go to the next
    // backend.
    Fault known = fault.get();
    if (waiting.incrementAndGet() > (known != null && known.silent ? 1 : MAX_WAITING)) {
      waiting.decrementAndGet();
      return CompletableFuture.failedFuture(new ProviderUnavailable(name));
    }
    CompletableFuture<T> answer;
    try {
      answer = request.get().orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (RuntimeException e) {
      answer = CompletableFuture.failedFuture(e);
    }
    return answer.handle(
        (result, failure) -> {
          waiting.decrementAndGet();
          Throwable cause = failure == null ? null : Futures.cause(failure);
          if (cause != null && !(cause instanceof LoginRefused)) {
            failed(cause);
            throw new ProviderUnavailable(name);
          } else if (fault.getAndSet(null) != null) {
            LOG.info("The login backend '{}' answers again", name);
          }
          if (cause instanceof LoginRefused refusal) {
            throw refusal;
          }
          return result;
        });
  }

  private void failed(Throwable cause) {
    boolean silent = cause instanceof TimeoutException;
    String reason =
        silent
            ? "no answer within " + timeout.toMillis() + " ms"
            : Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    if (fault.getAndSet(new Fault(reason, silent)) == null) {
      LOG.error("The login backend '{}' fails, and lets nobody in: {}", name, reason);
    }
  }

  /** Completes with why it does not work, or with nothing if it does. */
  public synchronized CompletableFuture<Optional<String>> check() {
    if (probe != null && lastProbe.isDone()) {
      lastProbe = call(probe);
    }
    return lastProbe.handle((done, failure) -> Optional.ofNullable(fault.get()).map(Fault::reason));
  }
}
