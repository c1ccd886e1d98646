package dev.warren.federation.migration;

import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.federation.definition.MigrationSpec;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.pump.Pump;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A link that carries one queue or stream over from another broker, with each message as it is. */
final class Migration implements Link {
  private final MigrationSpec spec;
  private volatile boolean wasNumbered;

  Migration(MigrationSpec spec) {
    this.spec = spec;
  }

  @Override
  public LinkId id() {
    return Migrations.idOf(spec);
  }

  /** Leaves out whether it awaits a consumer, which a running link looks up for itself. */
  @Override
  public Object spec() {
    return spec.uri();
  }

  @Override
  public LinkStatus.End source() {
    return new LinkStatus.End(spec.uri().shown(), null, spec.queue(), null);
  }

  @Override
  public LinkStatus.End destination() {
    return LinkStatus.End.local(spec.uri().vhost(), spec.queue());
  }

  @Override
  public CompletableFuture<?> start(Attempt attempt) {
    attempt.progress().restore(attempt.state().read(QueueMover.STATE));
    VirtualHost vhost = attempt.broker().topology().vhost(spec.uri().vhost());
    Queue queue = vhost == null ? null : vhost.queue(spec.queue());
    if (queue == null) {
      return CompletableFuture.failedFuture(
          new IOException("the queue is gone from this broker: run warren migrate again"));
    }
    return dial(attempt)
        .thenCompose(
            source -> {
              if (source.numbersLinks() && source.site().equals(attempt.site())) {
                return CompletableFuture.<Void>failedFuture(
                    new IOException(spec.uri() + " leads to this broker itself"));
              }
              QueueMover mover = new QueueMover(attempt, spec, source, queue);
              wasNumbered = source.numbersLinks() && !mover.polls();
              return mover.start();
            });
  }

  private CompletableFuture<Endpoint> dial(Attempt attempt) {
    return attempt.dial(List.of(spec.uri()), Parameter.OPERATOR);
  }

  /** Tries once to make a Warren give up what it keeps for the link. It may be gone for good. */
  @Override
  public CompletableFuture<?> cleanUp(Attempt attempt, @Nullable Link successor) {
    return successor != null || !wasNumbered
        ? CompletableFuture.completedFuture(null)
        : dial(attempt)
            .thenCompose(
                source -> Pump.release(source, attempt.identity(), spec.queue()).thenRun(() -> {}))
            .exceptionally(unreachable -> null);
  }
}
