package dev.warren.federation.upstream;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.warren.broker.policy.Policies;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.link.Attempt;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.HopLimit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Manages the internal exchanges, A and B, between an upstream exchange and a federation link's
 * queue. AMQP cannot list bindings, so each connect binds a fresh exchange and deletes the other,
 * and with it the bindings that were removed here while the link was down.
 */
final class InternalExchanges {
  private static final String A = "A";
  private static final String B = "B";

  /** Lets messages and bindings that are on their way to the old exchange get through. */
  private static final long OVERLAP_MS = 1_000;

  /** A link with very many bindings counts as running before they are all in place. */
  private static final long MAX_START_WAIT_MS = 10_000;

  private final ExchangeLink link;
  private final Attempt attempt;
  private final Endpoint source;
  private final String queue;
  private final HopLimit limit;

  InternalExchanges(
      ExchangeLink link, Attempt attempt, Endpoint source, String queue, HopLimit limit) {
    this.link = link;
    this.attempt = attempt;
    this.source = source;
    this.queue = queue;
    this.limit = limit;
  }

  static ExchangeMethod.Declare passiveDeclare(String exchange) {
    return new ExchangeMethod.Declare(
        exchange, "direct", true, false, false, false, false, FieldTable.EMPTY);
  }

  /** What cuts a link's queue off from the upstream exchange. */
  static List<Method> deletions(String queue) {
    return Stream.of(A, B)
        .<Method>map(side -> new ExchangeMethod.Delete(name(queue, side), false, false))
        .toList();
  }

  /** Completes once the present bindings are at the upstream, and goes on following them. */
  CompletableFuture<Void> open() {
    CompletableFuture<Void> opened =
        exists(A).thenCompose(a -> exists(B).thenCompose(b -> a && !b ? use(B, false) : use(A, a)));
    attempt.failWith(opened);
    return opened.copy().completeOnTimeout(null, MAX_START_WAIT_MS, MILLISECONDS);
  }

  private CompletableFuture<Boolean> exists(String side) {
    CompletableFuture<Boolean> found =
        source.call(passiveDeclare(name(side))).thenApply(ok -> true);
    return Failures.recover(found, ReplyCode.NOT_FOUND, () -> completedFuture(false));
  }

  /**
   * Binds one of the two exchanges and retires the other.
   *
   * @param stale whether an interrupted change has left this one, which must then be replaced too
   */
  private CompletableFuture<Void> use(String side, boolean stale) {
    String other = side.equals(A) ? B : A;
    BindingCopies copies = new BindingCopies(link, attempt, source, name(side), side);
    return (stale ? CompletableFuture.<Method>completedFuture(null) : declare(side))
        .thenCompose(
            ready ->
                source.call(new QueueMethod.Bind(queue, name(side), "", false, FieldTable.EMPTY)))
        .thenCompose(bound -> copies.start())
        .thenRun(
            () ->
                attempt.failWith(
                    retire(other)
                        .thenCompose(
                            gone ->
                                stale
                                    ? copies.stop().thenCompose(idle -> use(other, false))
                                    : completedFuture(null))));
  }

  private CompletableFuture<Method> retire(String side) {
    CompletableFuture<Void> due = new CompletableFuture<>();
    var timer = attempt.loop().schedule(() -> due.complete(null), OVERLAP_MS, MILLISECONDS);
    attempt.onEnd(() -> timer.cancel(false));
    return due.thenCompose(now -> source.call(new ExchangeMethod.Delete(name(side), false, false)));
  }

  /** A RabbitMQ without the federation plugin lacks the type, and then the link itself filters. */
  private CompletableFuture<Method> declare(String side) {
    return Failures.recover(
        declare(side, ExchangeType.FEDERATION_UPSTREAM, limit.toArguments()),
        ReplyCode.PRECONDITION_FAILED,
        () -> declare(side, ExchangeType.FANOUT, FieldTable.EMPTY));
  }

  private CompletableFuture<Method> declare(String side, ExchangeType type, FieldTable arguments) {
    FieldTable marked = arguments.with(Policies.PURPOSE, FieldValue.of(Federation.KIND));
    return source.call(
        new ExchangeMethod.Declare(
            name(side), type.wireName(), false, true, true, true, false, marked));
  }

  private String name(String side) {
    return name(queue, side);
  }

  private static String name(String queue, String side) {
    return queue + " " + side;
  }
}
