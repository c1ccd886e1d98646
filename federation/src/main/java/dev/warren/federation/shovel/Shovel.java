package dev.warren.federation.shovel;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.events.EventHeaders;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.definition.ShovelSpec.Destination;
import dev.warren.federation.definition.ShovelSpec.Source;
import dev.warren.federation.definition.Unroutable;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.End;
import dev.warren.federation.pump.Parking;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.federation.pump.Spool;
import dev.warren.queues.definition.QueueDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A link that moves messages from a queue, or from an exchange by way of a buffer queue, to a queue
 * or exchange.
 */
public final class Shovel implements Link {
  private final LinkId id;
  private final ShovelSpec spec;
  private final Source from;
  private final Destination to;
  private final String author;
  private final boolean isStatic;

  private volatile boolean reachedSource;

  Shovel(LinkId id, ShovelSpec spec, String author, boolean isStatic) {
    this.id = id;
    this.spec = spec;
    this.from = spec.source();
    this.to = spec.destination();
    this.author = author;
    this.isStatic = isStatic;
  }

  @Override
  public LinkId id() {
    return id;
  }

  @Override
  public String author() {
    return author;
  }

  @Override
  public Object spec() {
    return List.of(spec, author, isStatic);
  }

  public ShovelSpec definition() {
    return spec;
  }

  /** Whether a file defines it, and not a parameter. */
  public boolean isStatic() {
    return isStatic;
  }

  @Override
  public boolean readsLocally() {
    return from.uris().stream().allMatch(uri -> uri.isLocal() && id.vhost().equals(uri.vhost()));
  }

  @Override
  public End source() {
    String queue = from.queue().isEmpty() ? null : from.queue();
    return new End(from.uris().get(0).shown(), null, queue, from.exchange());
  }

  @Override
  public End destination() {
    return new End(to.uris().get(0).shown(), null, to.queue(), to.exchange());
  }

  @Override
  public List<BrokerUri> urisFromFiles() {
    return isStatic ? Stream.concat(from.uris().stream(), to.uris().stream()).toList() : List.of();
  }

  @Override
  public long reconnectDelayMs() {
    return spec.reconnectDelayMs();
  }

  /**
   * Connects to the source first, so that its buffer fills and is counted while the destination is
   * away.
   */
  @Override
  public CompletableFuture<?> start(Attempt attempt) {
    Map<String, ShovelSpec> others = new HashMap<>();
    attempt
        .otherLinks()
        .filter(Shovel.class::isInstance)
        .forEach(other -> others.put(other.id().name(), ((Shovel) other).spec));
    LoopDetector.refuse(spec, others);
    ShovelDeclarations declared = sourceDeclarations(attempt);
    String queue = queueOf(declared);
    PumpPlan plan = new PumpPlan(attempt.identity(), queue);
    return attempt
        .dial(from.uris(), author)
        .thenCompose(
            source ->
                at(source, prepareSource(attempt, source, declared, plan))
                    .thenCompose(ready -> attempt.dial(to.uris(), author))
                    .thenCompose(
                        destination ->
                            at(destination, prepareDestination(attempt, destination))
                                .thenCompose(
                                    ready ->
                                        from.deleteAfter() == Source.NEVER
                                            ? LoopGuard.addTo(
                                                plan, attempt, source, destination, queue, from)
                                            : completedFuture(null))
                                .thenCompose(ready -> pump(attempt, source, destination, plan))));
  }

  private static CompletableFuture<Void> at(Endpoint endpoint, CompletableFuture<?> work) {
    return Failures.withLocation(endpoint.uri(), work.thenRun(() -> {}));
  }

  private ShovelDeclarations sourceDeclarations(Attempt attempt) {
    return ShovelDeclarations.ofSource(from, id, attempt.identity());
  }

  private ShovelDeclarations destinationDeclarations(Attempt attempt) {
    return ShovelDeclarations.of(to.declarations(), id, attempt.identity() + ".out");
  }

  private CompletableFuture<?> prepareSource(
      Attempt attempt, Endpoint source, ShovelDeclarations declared, PumpPlan plan) {
    String queue = queueOf(declared);
    reachedSource = true;
    attempt.showSource(new End(source.uri().shown(), source.site(), queue, from.exchange()));
    return attempt
        .sourceCleanup()
        .use(source, from.uris(), author, declared.unbindingsOfBuffers(), false)
        .thenCompose(done -> declared.sendTo(source))
        .thenCompose(sent -> ShovelDeclarations.ensureQueue(source, queue, from.queueArguments()))
        .thenCompose(
            answer -> {
              BindingRefresher.start(attempt, source, declared.bindings());
              Spool spool = source.numbersLinks() ? null : attempt.spool();
              long ready = ((QueueMethod.DeclareOk) answer).messageCount();
              return spool == null
                  ? completedFuture(ready)
                  : spool.ready().thenApply(held -> held + ready);
            })
        .thenCompose(waiting -> count(attempt, queue, waiting, plan));
  }

  private CompletableFuture<?> count(Attempt attempt, String queue, long waiting, PumpPlan plan) {
    CompletableFuture<?> saved = completedFuture(null);
    if (from.deleteAfter() != Source.NEVER) {
      DeleteAfter deleteAfter = new DeleteAfter(attempt, queue, from.deleteAfter(), waiting);
      plan.limit(deleteAfter.limit(), deleteAfter::save);
      saved = deleteAfter.save();
    }
    attempt.progress().recordBacklog(waiting);
    return saved;
  }

  private CompletableFuture<?> prepareDestination(Attempt attempt, Endpoint destination) {
    attempt.showDestination(
        new End(destination.uri().shown(), destination.site(), to.queue(), to.exchange()));
    return destinationDeclarations(attempt)
        .sendTo(destination)
        .thenCompose(
            sent ->
                to.queue() == null
                    ? completedFuture(null)
                    : ShovelDeclarations.ensureQueue(destination, to.queue(), to.queueArguments()));
  }

  private CompletableFuture<Void> pump(
      Attempt attempt, Endpoint source, Endpoint destination, PumpPlan plan) {
    plan.transform(new Rewrite(to, hop(attempt, source, destination)))
        .consumerArguments(from.consumerArguments())
        .window(from.prefetch())
        .ackMode(spec.ackMode())
        .onlyQueue(Objects.requireNonNullElse(to.queue(), ""))
        .beforeRetry(() -> prepareDestination(attempt, destination));
    if (sourceDeclarations(attempt).mayBeStream(queueOf(sourceDeclarations(attempt)))) {
      plan.mayBeStream();
    }
    Unroutable choice = onUnroutable();
    if (choice == Unroutable.DROP) {
      plan.dropUnroutable();
    } else if (choice == Unroutable.PARK && !readsParked()) {
      plan.park(new Parking(attempt.ownVhost(), id.name()));
    }
    Pump pump = attempt.pump(source, destination, plan);
    attempt.failWith(
        pump.ended().thenCompose(done -> attempt.isOver() ? completedFuture(null) : end(attempt)));
    return pump.started().thenRun(attempt.sourceCleanup()::retireOthers);
  }

  /** Whether it reads the parked queue, so that what it parked would come straight back. */
  private boolean readsParked() {
    return readsLocally() && from.queue().equals(QueueDefinition.PARKED_QUEUE);
  }

  /**
   * By default it drops when it copies an exchange with the keys kept, where a key may well have no
   * subscriber. Otherwise it holds.
   */
  private Unroutable onUnroutable() {
    boolean subscribes = from.exchange() != null && to.queue() == null && to.exchangeKey() == null;
    return Objects.requireNonNullElse(
        spec.onUnroutable(), subscribes ? Unroutable.DROP : Unroutable.HOLD);
  }

  private CompletableFuture<Void> end(Attempt attempt) {
    CompletableFuture<Void> deleted =
        isStatic
            ? completedFuture(null)
            : attempt
                .broker()
                .topologyLog()
                .commit(new Change.RemoveParameter(id.vhost(), ShovelJson.COMPONENT, id.name()));
    return deleted.thenRun(attempt::finish);
  }

  private FieldTable hop(Attempt attempt, Endpoint source, Endpoint destination) {
    FieldTable.Builder hop =
        FieldTable.builder()
            .put("shovelled-by", attempt.site())
            .put("shovel-type", isStatic ? "static" : "dynamic")
            .put("shovel-name", id.name())
            .put("src-uri", source.uri().shown())
            .put("dest-uri", destination.uri().shown());
    if (!isStatic) {
      hop.put("shovel-vhost", id.vhost());
      putGiven(hop, "src-queue", from.queue().isEmpty() ? null : from.queue());
      putGiven(hop, "src-exchange", from.exchange());
      putGiven(hop, "src-exchange-key", from.exchange() == null ? null : from.exchangeKey());
      putGiven(hop, "dest-queue", to.queue());
      putGiven(hop, "dest-exchange", to.exchange());
      putGiven(hop, "dest-exchange-key", to.exchangeKey());
    }
    return hop.build();
  }

  private static void putGiven(FieldTable.Builder table, String key, @Nullable String value) {
    if (value != null) {
      table.put(key, value);
    }
  }

  /**
   * A successor that has a buffer takes this one over, with its messages. A source that this node
   * has never reached is tried only once, since its URI may be wrong.
   */
  @Override
  public CompletableFuture<?> cleanUp(Attempt attempt, @Nullable Link successor) {
    ShovelDeclarations own = sourceDeclarations(attempt);
    Shovel next = successor instanceof Shovel shovel ? shovel : null;
    ShovelDeclarations undoing =
        own.undoneFor(
            next == null
                ? ShovelDeclarations.of(List.of(), id, "")
                : next.sourceDeclarations(attempt));
    String queue = queueOf(own);
    boolean leavesQueue =
        next == null || !next.queueOf(next.sourceDeclarations(attempt)).equals(queue);
    if (undoing.methods().isEmpty() && !leavesQueue) {
      return completedFuture(null);
    }
    return attempt
        .dial(from.uris(), author)
        .thenCompose(
            source ->
                at(source, undoing.sendTo(source))
                    .thenCompose(
                        undone ->
                            leavesQueue && own.buffers().isEmpty() && source.numbersLinks()
                                ? Pump.release(source, attempt.identity(), queue).thenRun(() -> {})
                                : completedFuture(null)))
        .exceptionallyCompose(
            failure ->
                reachedSource && !undoing.methods().isEmpty() && !isVhostGone(attempt)
                    ? CompletableFuture.failedFuture(failure)
                    : completedFuture(null));
  }

  private boolean isVhostGone(Attempt attempt) {
    return from.uris().stream()
        .allMatch(uri -> uri.isLocal() && attempt.broker().topology().vhost(uri.vhost()) == null);
  }

  private String queueOf(ShovelDeclarations declared) {
    return from.queue().isEmpty() ? declared.lastQueue() : from.queue();
  }

  @Override
  public String eventPrefix() {
    return "shovel.worker";
  }

  @Override
  public void describe(LinkStatus status, EventHeaders headers) {
    headers
        .put("name", id().name())
        .put("status", status.state().ofShovel())
        .put("reason", status.failure());
  }
}
