package dev.warren.federation.upstream;

import dev.warren.broker.topology.Parameter;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.Upstream;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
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
  final String ours;

  final String theirs;

  private final Upstreams.Authored from;
  private final LinkId id;

  FederationLink(
      String type, String vhost, String ours, @Nullable String theirs, Upstreams.Authored from) {
    this.from = from;
    this.upstream = from.upstream();
    this.vhost = vhost;
    this.ours = ours;
    this.theirs = Objects.requireNonNullElse(theirs, ours);
    String other = this.theirs.equals(ours) ? "" : " (" + theirs + ")";
    this.id =
        new LinkId(Federation.KIND, vhost, type + " " + ours + " from " + upstream.name() + other);
  }

  /** The exchange or queue of this name, as a status shows it. */
  abstract End end(String uri, @Nullable String site, String name);

  abstract CompletableFuture<?> run(Attempt attempt, Endpoint source, LocalEndpoint here);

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
    return end(upstream.uris().get(0).shown(), null, theirs);
  }

  @Override
  public final End destination() {
    return end(BrokerUri.local(vhost).shown(), null, ours);
  }

  @Override
  public final long reconnectDelayMs() {
    return upstream.reconnectDelayMs();
  }

  @Override
  public final CompletableFuture<?> start(Attempt attempt) {
    // The policy is what entitles the link to publish here.
    LocalEndpoint here = attempt.local(vhost, Parameter.OPERATOR);
    attempt.showDestination(end(here.uri().shown(), here.site(), ours));
    return dial(attempt)
        .thenCompose(
            source -> {
              attempt.showSource(end(source.uri().shown(), source.site(), theirs));
              return isItself(source)
                  ? CompletableFuture.failedFuture(
                      new IOException("'" + ours + "' is its own upstream"))
                  : run(attempt, source, here).thenRun(() -> {});
            });
  }

  private boolean isItself(Endpoint source) {
    return source.uri().isLocal() && source.uri().vhost().equals(vhost) && theirs.equals(ours);
  }

  final String author() {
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
}
