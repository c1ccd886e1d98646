package dev.warren.federation.shovel;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.Method;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.link.Attempt;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Repeats a shovel's source bindings each second, since a broker removes them without notice. */
final class BindingRefresher {
  private static final long INTERVAL_MS = 1_000;

  private final Attempt attempt;
  private final Endpoint source;
  private final ShovelDeclarations bindings;
  private CompletableFuture<?> work = completedFuture(null);
  private long seenVersion = -1;

  private BindingRefresher(Attempt attempt, Endpoint source, List<Method> bindings) {
    this.attempt = attempt;
    this.source = source;
    this.bindings = new ShovelDeclarations(bindings, "", List.of());
  }

  /** Goes on until the attempt ends. The link is blocked while a binding cannot be made. */
  static void start(Attempt attempt, Endpoint source, List<Method> bindings) {
    attempt.progress().setSourceError(null);
    if (!bindings.isEmpty()) {
      attempt.every(INTERVAL_MS, new BindingRefresher(attempt, source, bindings)::renew);
    }
  }

  private void renew() {
    long version = attempt.broker().topology().version();
    if (!work.isDone() || (source.uri().isLocal() && version == seenVersion)) {
      return;
    }
    seenVersion = version;
    work =
        Failures.withLocation(source.uri(), bindings.sendTo(source))
            .whenComplete(
                (done, failure) -> {
                  if (!attempt.isOver()) {
                    attempt
                        .progress()
                        .setSourceError(failure == null ? null : Failures.describe(failure));
                  }
                });
  }
}
