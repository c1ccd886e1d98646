package dev.warren.federation.link;

import dev.warren.broker.Broker;
import dev.warren.broker.login.RemoteRights;
import dev.warren.broker.topology.Parameter;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.Dialer;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.pump.Progress;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.federation.pump.SavedState;
import dev.warren.federation.pump.Spool;
import io.vertx.core.Context;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One try at running a link, on one event loop. It owns the connections and pumps that the link
 * opens, fails when any of them does, and closes them all when it ends.
 */
public final class Attempt {
  private static final long DRAIN_MS = 2_000;
  private static final long AUTHOR_CHECK_MS = 500;
  private static final long OUTSIDE_RIGHTS_CHECK_MS = 5_000;

  /** Bounds a pump's stop, which may wait for a majority to save its stream offset. */
  private static final long PUMP_STOP_MS = 7_000;

  /** Completes when the link has finished or was stopped, and fails with what broke it. */
  final CompletableFuture<Void> outcome = new CompletableFuture<>();

  private final LinkRunner runner;
  private final Dialer dialer;
  private final String identity;
  private final int number;
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final List<Pump> pumps = new ArrayList<>();
  private final List<Supplier<CompletableFuture<Void>>> drains = new ArrayList<>();

  private @Nullable LocalEndpoint ownVhost;
  private @Nullable SourceCleanup sourceCleanup;

  Attempt(LinkRunner runner, String identity, int number) {
    this.runner = runner;
    this.dialer = runner.dialer;
    this.identity = identity;
    this.number = number;
  }

  public Broker broker() {
    return runner.broker;
  }

  public ScheduledExecutorService loop() {
    return dialer.loop();
  }

  /** For Vert.x clients that are to run on the loop. */
  public Context context() {
    return dialer.context();
  }

  /** The name of this broker's cluster. */
  public String site() {
    return dialer.site();
  }

  /** Returns the link's permanent id: sixteen characters that no other link of any broker has. */
  public String identity() {
    return identity;
  }

  /** What the link's status shows. It outlasts attempts. */
  public Progress progress() {
    return runner.progress;
  }

  /** Replaces what the link's status shows of its ends. */
  public void showSource(LinkStatus.End source) {
    runner.source = source;
  }

  public void showDestination(LinkStatus.End destination) {
    runner.destination = destination;
  }

  /**
   * Connects to the first of these that answers. Each attempt begins with another one.
   *
   * @param author whose rights a local URI has: a parameter's author, or the operator
   */
  public CompletableFuture<Endpoint> dial(List<BrokerUri> uris, String author) {
    List<BrokerUri> order = new ArrayList<>(uris);
    Collections.rotate(order, -number);
    if (!author.equals(Parameter.OPERATOR) && dialer.isTrusted(author)) {
      every(
          AUTHOR_CHECK_MS,
          () -> {
            if (!dialer.isTrusted(author)) {
              fail(
                  new IOException(
                      "its author '"
                          + dialer.authorOf(author).name()
                          + "' is no longer an administrator"));
            }
          });
    }
    return dial(order, author, "");
  }

  private CompletableFuture<Endpoint> dial(List<BrokerUri> uris, String author, String errors) {
    if (uris.isEmpty() || isOver()) {
      return CompletableFuture.failedFuture(new IOException(errors));
    }
    return dialer
        .dial(uris.get(0), author, runner.link.id() + " of " + site())
        .thenApply(this::own)
        .exceptionallyCompose(
            failure ->
                dial(
                    uris.subList(1, uris.size()),
                    author,
                    (errors.isEmpty() ? "" : errors + "; ") + Failures.describe(failure)));
  }

  /** Connects to a virtual host of this broker with every permission, or throws why it cannot. */
  public LocalEndpoint local(String vhost) {
    return own(dialer.local(BrokerUri.local(vhost)));
  }

  /** Connects to a virtual host of this broker with an author's rights. */
  public CompletableFuture<LocalEndpoint> localAs(String vhost, String author) {
    return dialer.local(BrokerUri.local(vhost), dialer.authorOf(author)).thenApply(this::own);
  }

  /** The link's own virtual host, for messages that the link stores there itself. */
  public LocalEndpoint ownVhost() {
    if (ownVhost == null) {
      ownVhost = local(runner.link.id().vhost());
      ownVhost.liftSizeLimit();
    }
    return ownVhost;
  }

  /** Returns null if the link's virtual host does not exist, as a static shovel's need not. */
  public @Nullable Spool spool() {
    LinkId id = runner.link.id();
    return broker().topology().vhost(id.vhost()) == null
        ? null
        : new Spool(broker(), ownVhost(), id.queueName(Spool.PREFIX, identity), progress(), loop());
  }

  /** The other links that this node knows, and that are not paused. */
  public Stream<Link> otherLinks() {
    return runner.known.get().stream()
        .filter(other -> !other.id().equals(runner.link.id()) && !other.id().isPausedAt(broker()));
  }

  /** The URIs of this link and all others that the node's files give. */
  Stream<BrokerUri> urisFromFiles() {
    return Stream.concat(Stream.of(runner.link), runner.known.get().stream())
        .flatMap(link -> link.urisFromFiles().stream());
  }

  public SavedState state() {
    return new LinkState(broker(), runner.link.id(), loop());
  }

  public SourceCleanup sourceCleanup() {
    if (sourceCleanup == null) {
      sourceCleanup = new SourceCleanup(this, runner.link);
    }
    return sourceCleanup;
  }

  private <E extends Endpoint> E own(E endpoint) {
    if (isOver()) {
      endpoint.close();
    } else {
      endpoints.add(endpoint);
      failWith(Failures.withLocation(endpoint.uri(), endpoint.closed()));
      // No provider tells of a user who has left, and a link never logs in again by itself.
      if (endpoint instanceof LocalEndpoint local
          && local.session().context().principal().rights() instanceof RemoteRights) {
        every(OUTSIDE_RIGHTS_CHECK_MS, local.session()::checkRightsAgain);
      }
    }
    return endpoint;
  }

  public Pump pump(Endpoint source, Endpoint destination, PumpPlan plan) {
    return pump(source, destination, plan, progress());
  }

  /** Starts a pump that counts into another {@link Progress} than the link's. */
  public Pump pump(Endpoint source, Endpoint destination, PumpPlan plan, Progress progress) {
    Spool spool = source.numbersLinks() ? null : spool();
    Endpoint here = source.uri().isLocal() ? source : destination;
    plan.skipErased(
        broker().topology().erasures().keys(),
        here.uri().isLocal() ? here.uri().vhost() : runner.link.id().vhost());
    Pump pump = new Pump(source, destination, plan, progress, spool, state(), loop());
    pumps.removeIf(
        earlier -> earlier.ended().isDone() && !earlier.ended().isCompletedExceptionally());
    pumps.add(pump);
    failWith(pump.ended());
    return pump;
  }

  /** Runs a task on the loop until the attempt ends. If it throws, the attempt fails. */
  public void every(long intervalMs, Runnable task) {
    Runnable guarded = () -> failWith(CompletableFuture.runAsync(task, Runnable::run));
    Future<?> timer =
        loop().scheduleWithFixedDelay(guarded, intervalMs, intervalMs, TimeUnit.MILLISECONDS);
    onEnd(() -> timer.cancel(false));
  }

  /** Keeps the endpoints open at the end until this work is done, for a short while. */
  public void drainWith(Supplier<CompletableFuture<Void>> drain) {
    drains.add(drain);
  }

  public void onEnd(Runnable action) {
    Futures.whenDone(outcome, (done, failure) -> action.run());
  }

  /** Fails the attempt if this work fails. */
  public void failWith(CompletableFuture<?> work) {
    Futures.onFailure(work, this::fail);
  }

  /** Ends the attempt, so that the link is tried again. Any thread may call this. */
  public void fail(Throwable reason) {
    loop().execute(() -> outcome.completeExceptionally(Futures.cause(reason)));
  }

  /** Ends the attempt, and the link with it: its work is done. Any thread may call this. */
  public void finish() {
    loop().execute(() -> outcome.complete(null));
  }

  public boolean isOver() {
    return outcome.isDone();
  }

  /** Waits for outstanding confirms, which saves duplicates, and then closes everything. */
  CompletableFuture<Void> close(boolean permanently) {
    outcome.complete(null);
    return CompletableFuture.allOf(
            within(PUMP_STOP_MS, pumps.stream().map(pump -> pump.stop(permanently))),
            within(DRAIN_MS, drains.stream().map(Supplier::get)))
        .thenCompose(
            drained -> {
              endpoints.forEach(Endpoint::close);
              return within(DRAIN_MS, endpoints.stream().map(Endpoint::closed));
            });
  }

  private CompletableFuture<Void> within(long limitMs, Stream<CompletableFuture<Void>> work) {
    return Futures.all(work.toList())
        .completeOnTimeout(null, limitMs, TimeUnit.MILLISECONDS)
        .handleAsync((done, failure) -> null, loop());
  }
}
