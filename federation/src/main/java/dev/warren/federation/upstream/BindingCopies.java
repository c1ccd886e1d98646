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

/** Keeps a gate bound to the upstream exchange as others are bound to the federated one. */
final class BindingCopies {
  private static final long LOOK_INTERVAL_MS = 50;

  /** Nothing tells a link that the upstream exchange was replaced, so it binds again at times. */
  private static final int LOOKS_BETWEEN_RENEWALS = 20;

  /** A channel takes one request in a round trip, so many bindings share several. */
  private static final int MOST_CHANNELS = 16;

  private record Copy(String key, FieldTable arguments) {}

  private final ExchangeLink link;
  private final Attempt attempt;
  private final Topology topology;
  private final Endpoint source;
  private final String gate;
  private final FieldTable place;
  private Set<Copy> bound = Set.of();
  private CompletableFuture<Void> work = completedFuture(null);
  private long seenVersion;
  private int looks;
  private boolean stopped;

  BindingCopies(ExchangeLink link, Attempt attempt, Endpoint source, String gate, String side) {
    this.link = link;
    this.attempt = attempt;
    this.topology = attempt.broker().topology();
    this.source = source;
    this.gate = gate;
    this.place =
        FieldTable.builder()
            .put("cluster-name", attempt.site())
            .put("vhost", link.vhost)
            .put("exchange", link.vhost + ":" + link.ours + " " + side)
            .build();
  }

  /** Completes once the present bindings are copied. */
  CompletableFuture<Void> start() {
    attempt.every(LOOK_INTERVAL_MS, this::look);
    return update(true);
  }

  CompletableFuture<Void> stop() {
    stopped = true;
    return work;
  }

  private void look() {
    boolean renewal = ++looks > LOOKS_BETWEEN_RENEWALS + bound.size();
    if (!stopped && work.isDone() && (renewal || topology.version() != seenVersion)) {
      attempt.failWith(update(renewal));
    }
  }

  /** Binds before it unbinds, since one binding may be taking another's place. */
  private CompletableFuture<Void> update(boolean all) {
    looks = all ? 0 : looks;
    seenVersion = topology.version();
    Set<Copy> before = bound;
    Set<Copy> wanted = wanted();
    bound = wanted;
    List<Method> binds =
        wanted.stream()
            .filter(copy -> all || !before.contains(copy))
            .<Method>map(
                c -> new ExchangeMethod.Bind(gate, link.theirs, c.key, false, withPlace(c)))
            .toList();
    List<Method> unbinds =
        before.stream()
            .filter(copy -> !wanted.contains(copy))
            .<Method>map(
                c -> new ExchangeMethod.Unbind(gate, link.theirs, c.key, false, withPlace(c)))
            .toList();
    work = send(binds).thenCompose(done -> send(unbinds));
    return work;
  }

  private Set<Copy> wanted() {
    VirtualHost vhost = topology.vhost(link.vhost);
    Exchange exchange = vhost == null ? null : vhost.exchange(link.ours);
    Set<Copy> wanted = new HashSet<>();
    for (Binding binding : exchange == null ? Set.<Binding>of() : exchange.bindings()) {
      if (hopsLeft(binding.arguments()) > 0) {
        wanted.add(new Copy(binding.key(), binding.arguments()));
      }
    }
    return wanted;
  }

  /** A binding goes as far as a message could come for it, and never back where it has been. */
  private long hopsLeft(FieldTable arguments) {
    List<FieldValue> places = HopLists.in(arguments.get(BOUND_FROM));
    long most = link.upstream.maxHops();
    if (places.isEmpty() || !(places.get(0) instanceof FieldValue.Table nearest)) {
      return most;
    }
    return HopLimit.names(places, source.site(), source.uri().vhost())
        ? 0
        : Math.min(most, Objects.requireNonNullElse(nearest.value().number("hops"), 0L) - 1);
  }

  private FieldTable withPlace(Copy copy) {
    FieldValue hops = new FieldValue.Int16((short) hopsLeft(copy.arguments));
    Stream<FieldValue> earlier = HopLists.in(copy.arguments.get(BOUND_FROM)).stream();
    return copy.arguments.with(BOUND_FROM, HopLists.of(place.with("hops", hops), earlier));
  }

  private CompletableFuture<Void> send(List<Method> requests) {
    int size = requests.size();
    int channels = Math.min(MOST_CHANNELS, (size + MOST_CHANNELS - 1) / MOST_CHANNELS);
    return CompletableFuture.allOf(
        IntStream.range(0, channels)
            .mapToObj(
                i -> sendInTurn(requests.subList(i * size / channels, (i + 1) * size / channels)))
            .toArray(CompletableFuture<?>[]::new));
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
