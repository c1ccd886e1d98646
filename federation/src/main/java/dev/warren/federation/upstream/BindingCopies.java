package dev.warren.federation.upstream;

import static dev.warren.routing.HopLimit.BOUND_FROM;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Method;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.routing.HopLimit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Copies a federated exchange's bindings to the upstream, where they bind the link's internal
 * exchange to the upstream exchange.
 */
final class BindingCopies {
  private static final long TICK_MS = 50;

  /** Nothing tells a link that the upstream exchange was replaced, so it binds again at times. */
  private static final int TICKS_BETWEEN_RENEWALS = 20;

  /** A channel takes one request in a round trip, so many bindings are spread over several. */
  private static final int MAX_CHANNELS = 16;

  private record Copy(String key, FieldTable arguments) {}

  private final ExchangeLink link;
  private final Attempt attempt;
  private final Topology topology;
  private final Endpoint source;
  private final String internalExchange;
  private final FieldTable origin;
  private Set<Copy> bound = Set.of();
  private CompletableFuture<Void> work = completedFuture(null);
  private long seenVersion;
  private int ticks;
  private boolean stopped;

  BindingCopies(
      ExchangeLink link, Attempt attempt, Endpoint source, String internalExchange, String side) {
    this.link = link;
    this.attempt = attempt;
    this.topology = attempt.broker().topology();
    this.source = source;
    this.internalExchange = internalExchange;
    this.origin =
        FieldTable.builder()
            .put("cluster-name", attempt.site())
            .put("vhost", link.vhost)
            .put("exchange", link.vhost + ":" + link.localName + " " + side)
            .build();
  }

  /** Completes once the present bindings are copied. */
  CompletableFuture<Void> start() {
    attempt.every(TICK_MS, this::tick);
    return update(true);
  }

  CompletableFuture<Void> stop() {
    stopped = true;
    return work;
  }

  private void tick() {
    boolean renewal = ++ticks > TICKS_BETWEEN_RENEWALS + bound.size();
    if (!stopped && work.isDone() && (renewal || topology.version() != seenVersion)) {
      attempt.failWith(update(renewal));
    }
  }

  /** Binds before it unbinds, since one binding may be taking another's place. */
  private CompletableFuture<Void> update(boolean all) {
    ticks = all ? 0 : ticks;
    seenVersion = topology.version();
    Set<Copy> before = bound;
    Set<Copy> wanted = wanted();
    bound = wanted;
    List<Method> binds =
        wanted.stream()
            .filter(copy -> all || !before.contains(copy))
            .<Method>map(
                c ->
                    new ExchangeMethod.Bind(
                        internalExchange, link.upstreamName, c.key, false, withOrigin(c)))
            .toList();
    List<Method> unbinds =
        before.stream()
            .filter(copy -> !wanted.contains(copy))
            .<Method>map(
                c ->
                    new ExchangeMethod.Unbind(
                        internalExchange, link.upstreamName, c.key, false, withOrigin(c)))
            .toList();
    work = send(binds).thenCompose(done -> send(unbinds));
    return work;
  }

  private Set<Copy> wanted() {
    VirtualHost vhost = topology.vhost(link.vhost);
    Exchange exchange = vhost == null ? null : vhost.exchange(link.localName);
    Set<Copy> wanted = new HashSet<>();
    for (Binding binding : exchange == null ? Set.<Binding>of() : exchange.bindings()) {
      if (hopsLeft(binding.arguments()) > 0) {
        wanted.add(new Copy(binding.key(), binding.arguments()));
      }
    }
    return wanted;
  }

  /**
   * Counts how much further a binding may go: as far as a message could come for it, and never back
   * where it has been.
   */
  private long hopsLeft(FieldTable arguments) {
    List<FieldValue> origins = HopLists.in(arguments.get(BOUND_FROM));
    long max = link.upstream.maxHops();
    if (origins.isEmpty() || !(origins.get(0) instanceof FieldValue.Table nearest)) {
      return max;
    }
    return HopLimit.names(origins, source.site(), source.uri().vhost())
        ? 0
        : Math.min(max, Objects.requireNonNullElse(nearest.value().number("hops"), 0L) - 1);
  }

  private FieldTable withOrigin(Copy copy) {
    FieldValue hops = new FieldValue.Int16((short) hopsLeft(copy.arguments));
    Stream<FieldValue> earlier = HopLists.in(copy.arguments.get(BOUND_FROM)).stream();
    return copy.arguments.with(BOUND_FROM, HopLists.of(origin.with("hops", hops), earlier));
  }

  private CompletableFuture<Void> send(List<Method> requests) {
    int size = requests.size();
    int channels = Math.min(MAX_CHANNELS, (size + MAX_CHANNELS - 1) / MAX_CHANNELS);
    return Futures.all(
        IntStream.range(0, channels)
            .mapToObj(
                i -> sendInTurn(requests.subList(i * size / channels, (i + 1) * size / channels)))
            .toList());
  }

  private CompletableFuture<?> sendInTurn(List<Method> requests) {
    return source.onOwnChannel(
        channel -> {
          CompletableFuture<Void> sent = completedFuture(null);
          for (Method request : requests) {
            sent = sent.thenCompose(before -> channel.call(request)).thenRun(() -> {});
          }
          return sent;
        });
  }
}
