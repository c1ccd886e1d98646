package dev.warren.federation.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.policy.Policies;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkStatus.End;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.routing.HopLimit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Federates an exchange: the upstream collects what its bindings ask for in a durable queue, which
 * the link consumes.
 */
final class ExchangeLink extends FederationLink {
  private static final String PREFIX = "federation: ";

  private final ExchangeDefinition exchange;

  ExchangeLink(ExchangeDefinition exchange, Upstreams.Authored from) {
    super("exchange", exchange.vhost(), exchange.name(), from.upstream().exchange(), from);
    this.exchange = exchange;
  }

  @Override
  End end(String uri, @Nullable String site, String name) {
    return new End(uri, site, null, name);
  }

  @Override
  CompletableFuture<?> run(Attempt attempt, Endpoint source, LocalEndpoint local) {
    String queue = queueName(attempt, source);
    HopLimit limit = new HopLimit(upstream.maxHops(), attempt.site(), vhost);
    PumpPlan plan =
        plan(attempt, queue).transform(new ExchangeHop(this, source, limit)).dropUnroutable();
    // The link of a transient exchange vanishes at a restart, until that is declared again.
    CompletableFuture<Void> noted =
        upstream.keepsQueue()
            ? attempt.sourceCleanup().leaveAll()
            : attempt
                .sourceCleanup()
                .use(
                    source,
                    upstream.uris(),
                    author(),
                    Map.of(queue, InternalExchanges.deletions(queue)),
                    true);
    return noted
        .thenCompose(done -> source.ensure(Pump.passiveDeclare(queue), queueDeclaration(queue)))
        .thenCompose(
            ready ->
                source.ensure(
                    InternalExchanges.passiveDeclare(upstreamName), exchangeDeclaration()))
        .thenCompose(ready -> attempt.pump(source, local, plan).started())
        .thenCompose(consuming -> new InternalExchanges(this, attempt, source, queue, limit).open())
        .thenRunAsync(attempt.sourceCleanup()::retireOthers, attempt.loop());
  }

  /**
   * Names the queue as RabbitMQ does, so that Warren takes over the backlog of one that it
   * replaces.
   */
  private String queueName(Attempt attempt, Endpoint source) {
    String name = PREFIX + upstreamName + " -> " + attempt.site();
    if (!source.uri().vhost().equals(vhost)) {
      name += ":" + vhost + ":" + localName;
    } else if (!upstreamName.equals(localName)) {
      name += ":" + localName;
    }
    return Octets.fitsShortString(name + " A")
        ? name
        : PREFIX + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }

  private QueueMethod.Declare queueDeclaration(String queue) {
    FieldTable.Builder arguments =
        FieldTable.builder()
            .put(Policies.PURPOSE, Federation.KIND)
            .put("x-queue-type", upstream.quorum() ? "quorum" : "classic");
    if (upstream.quorum()) {
      // By default it would drop what was under way at twenty cuts.
      arguments.put("x-delivery-limit", Integer.MAX_VALUE);
    }
    if (upstream.expiresMs() != null) {
      arguments.put("x-expires", upstream.expiresMs());
    }
    if (upstream.messageTtlMs() != null) {
      arguments.put("x-message-ttl", upstream.messageTtlMs());
    }
    return new QueueMethod.Declare(queue, false, true, false, false, false, arguments.build());
  }

  private ExchangeMethod.Declare exchangeDeclaration() {
    return new ExchangeMethod.Declare(
        upstreamName,
        exchange.type(),
        false,
        exchange.durable(),
        exchange.autoDelete(),
        false,
        false,
        exchange.arguments());
  }

  /** Deletes the queue, and with it the internal exchanges, unless a successor takes them over. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
  public CompletableFuture<?> cleanUp(Attempt attempt, @Nullable Link successor) {
    if (upstream.keepsQueue()) {
      return attempt.sourceCleanup().leaveAll();
    } else if (successor instanceof ExchangeLink next) {
      return handOver(attempt, next);
    }
    return dial(attempt)
        .handle(
            (source, failure) ->
                failure == null ? deleteQueue(attempt, source) : Failures.ignoreNotAllowed(failure))
        .thenCompose(deleted -> deleted);
  }

  private CompletableFuture<?> handOver(Attempt attempt, ExchangeLink next) {
    if (next.shownUris().stream().anyMatch(shownUris()::contains)) {
      return completedFuture(null);
    }
    // Other URIs may well lead to the same broker, so in any doubt the queue stays.
    return dial(attempt)
        .thenCompose(
            old ->
                next.dial(attempt)
                    .thenCompose(
                        now ->
                            isSame(old, now) ? completedFuture(null) : deleteQueue(attempt, old)))
        .exceptionally(unreachable -> null);
  }

  private List<String> shownUris() {
    return upstream.uris().stream().map(BrokerUri::shown).toList();
  }

  private static boolean isSame(Endpoint one, Endpoint other) {
    return one.site().equals(other.site()) && one.uri().vhost().equals(other.uri().vhost());
  }

  private CompletableFuture<Void> deleteQueue(Attempt attempt, Endpoint source) {
    return source
        .call(new QueueMethod.Delete(queueName(attempt, source), false, false, false))
        .thenRun(() -> {});
  }
}
