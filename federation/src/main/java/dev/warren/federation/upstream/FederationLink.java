package dev.warren.federation.upstream;

import dev.warren.broker.events.EventHeaders;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.Upstream;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.End;
import dev.warren.federation.pump.PumpPlan;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Brings messages from one upstream to one exchange or queue of this broker. */
public abstract sealed class FederationLink implements Link permits ExchangeLink, QueueLink {
  final Upstream upstream;
  final String vhost;

  /** The exchange's or queue's name here, and at the upstream. */
  final String localName;

  final String upstreamName;

  private final Upstreams.Authored from;
  private final LinkId id;

  FederationLink(
      String type,
      String vhost,
      String localName,
      @Nullable String upstreamName,
      Upstreams.Authored from) {
    this.from = from;
    this.upstream = from.upstream();
    this.vhost = vhost;
    this.localName = localName;
    this.upstreamName = Objects.requireNonNullElse(upstreamName, localName);
    this.id =
        new LinkId(
            Federation.KIND,
            vhost,
            Upstream.linkName(type, localName, upstream.name(), this.upstreamName));
  }

  /** The exchange or queue of this name, as a status shows it. */
  abstract End end(String uri, @Nullable String site, String name);

  abstract CompletableFuture<?> run(Attempt attempt, Endpoint source, LocalEndpoint local);

  public final Upstream upstream() {
    return upstream;
  }

  @Override
  public final LinkId id() {
    return id;
  }

  @Override
  public final Object spec() {
    return from;
  }

  @Override
  public final End source() {
    return end(upstream.uris().get(0).shown(), null, upstreamName);
  }

  @Override
  public final End destination() {
    return end(BrokerUri.local(vhost).shown(), null, localName);
  }

  @Override
  public final long reconnectDelayMs() {
    return upstream.reconnectDelayMs();
  }

  @Override
  public final CompletableFuture<?> start(Attempt attempt) {
    // The policy is what entitles the link to publish here.
    LocalEndpoint local = attempt.local(vhost);
    attempt.showDestination(end(local.uri().shown(), local.site(), localName));
    return dial(attempt)
        .thenCompose(
            source -> {
              attempt.showSource(end(source.uri().shown(), source.site(), upstreamName));
              return isItself(source)
                  ? CompletableFuture.failedFuture(
                      new IOException("'" + localName + "' is its own upstream"))
                  : run(attempt, source, local).thenRun(() -> {});
            });
  }

  private boolean isItself(Endpoint source) {
    return source.uri().isLocal()
        && source.uri().vhost().equals(vhost)
        && upstreamName.equals(localName);
  }

  @Override
  public final String author() {
    return from.author();
  }

  final CompletableFuture<Endpoint> dial(Attempt attempt) {
    return attempt.dial(upstream.uris(), from.author());
  }

  final PumpPlan plan(Attempt attempt, String queue) {
    return new PumpPlan(attempt.identity(), queue)
        .consumerTag(upstream.consumerTag())
        .window(upstream.prefetch())
        .ackMode(upstream.ackMode());
  }

  @Override
  public final void describe(LinkStatus status, EventHeaders headers) {
    String type = status.destination().queue() == null ? "exchange" : "queue";
    headers
        .put("type", type)
        .put(type, localName)
        .put("upstream_" + type, upstreamName)
        .put("upstream", upstream.name())
        .put("uri", status.source().uri())
        .put("status", status.state().ofFederation())
        .put("error", status.failure());
  }
}
