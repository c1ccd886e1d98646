package dev.warren.federation.upstream;

import dev.warren.codec.FieldTable;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkStatus.End;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.queues.definition.QueueDefinition;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Federates a queue: it consumes from the upstream's queue on behalf of idle consumers here. */
final class QueueLink extends FederationLink {
  /** The upstream's own consumers come first, and its links do not pull for this one. */
  private static final FieldTable LOW_PRIORITY = FieldTable.builder().put("x-priority", -1).build();

  private final QueueDefinition queue;

  QueueLink(QueueDefinition queue, Upstreams.Authored from) {
    super("queue", queue.vhost(), queue.name(), from.upstream().queue(), from);
    this.queue = queue;
  }

  @Override
  End end(String uri, @Nullable String site, String name) {
    return new End(uri, site, name, null);
  }

  /** Frees what the upstream keeps for it. That is tried once, since the upstream may be gone. */
  @Override
  public CompletableFuture<?> cleanUp(Attempt attempt, @Nullable Link successor) {
    if (successor != null) {
      return CompletableFuture.completedFuture(null);
    }
    return dial(attempt)
        .thenCompose(
            source ->
                source.numbersLinks()
                    ? Pump.release(source, attempt.identity(), upstreamName).thenRun(() -> {})
                    : CompletableFuture.completedFuture(null))
        .exceptionally(unreachable -> null);
  }

  @Override
  CompletableFuture<?> run(Attempt attempt, Endpoint source, LocalEndpoint local) {
    PumpPlan plan =
        plan(attempt, upstreamName)
            .transform(new QueueHop(this, source))
            .consumerArguments(LOW_PRIORITY)
            .onlyQueue(localName);
    QueueMethod.Declare likeLocal =
        new QueueMethod.Declare(
            upstreamName,
            false,
            queue.durable(),
            false,
            queue.autoDelete(),
            false,
            queue.arguments());
    OnDemandPump onDemand =
        new OnDemandPump(attempt, local, localName, () -> attempt.pump(source, local, plan));
    return source.ensure(Pump.passiveDeclare(upstreamName), likeLocal).thenRun(onDemand::poll);
  }
}
