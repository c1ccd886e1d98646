package dev.warren.broker.erasure;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.broker.session.Services;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.state.Erasure;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;

/**
 * Starts erasures, and says what each still waits for. Any thread may use it.
 *
 * <p>An erasure is committed twice. From the first commit on, no node makes another copy of its
 * messages. The second sets its cutoff to the latest of all nodes' clocks, which covers the copies
 * made meanwhile. It counts as begun once every clock has passed that, so nothing published later
 * is taken for older.
 */
public final class ErasureService implements Closeable {
  /** A site that is away keeps each erasure running, so this many must be possible. */
  public static final int MAX_RUNNING = 10_000;

  private static final String CLOCK = "erasure.clock";
  private static final long NODE_WAIT_MS = 2_000;
  private static final long MAX_CLOCK_DIFFERENCE_MS = 5_000;

  /** Something outside the shards in which a node may keep messages. */
  public interface Place {
    /**
     * Completes with how many messages it has found, once they are gone. It is called after this
     * node's shards are done, and again after a failure or a restart. A dry run must only count.
     */
    CompletableFuture<Long> erase(Erasure erasure);
  }

  /**
   * A part that an erasure waits for.
   *
   * @param by a node or, for {@link ErasureRecord#SITE}, a mesh peer
   * @param away whether that is a node which cannot be reached
   */
  public record Outstanding(String by, String place, boolean away) {
    public boolean isOfAPeer() {
      return place.equals(ErasureRecord.SITE);
    }
  }

  private final Services services;
  private final Nodes nodes;
  private final Map<String, Place> places = new ConcurrentSkipListMap<>();
  private final ScheduledExecutorService thread;

  /** It takes over the thread, which must be a single one. */
  public ErasureService(Services services, ScheduledExecutorService thread) {
    this.thread = thread;
    this.services = services;
    this.nodes = services.runtime().nodes();
    nodes.serve(CLOCK, request -> CompletableFuture.completedFuture(ReportCodec.pack(nowMs())));
  }

  /** Every node must add the same places, before {@link #start}. The name is stored. */
  public void addPlace(String name, Place place) {
    places.put(name, place);
  }

  /** Starts to do this node's part, also of the erasures that it has missed. */
  public void start() {
    ErasureWorker worker =
        new ErasureWorker(services, places, record -> outstanding(record).isEmpty(), thread);
    services.topology().listen(worker);
    if (!services.topology().erasures().all().isEmpty()) {
      worker.erasuresChanged();
    }
  }

  /** Completes once the erasure will be carried out, and no later publish can be covered by it. */
  public CompletableFuture<Erasure> begin(
      String vhost, String header, String key, boolean dryRun, String user) {
    if (services.topology().erasures().running().size() >= MAX_RUNNING) {
      throw new AmqpException(
          ReplyCode.RESOURCE_ERROR,
          MAX_RUNNING + " erasures are running already; their receipts say what they wait for");
    }
    long hash = Erasure.hashOf(Octets.of(key));
    return clocks()
        .thenCompose(
            first -> {
              Erasure erasure =
                  new Erasure(
                      QueueDefinition.newId(),
                      vhost,
                      header,
                      hash,
                      first.getMax(),
                      null,
                      List.of(),
                      dryRun);
              CompletableFuture<Void> known =
                  commit(new ErasureRecord(erasure, dryRun, user, 0, List.of()));
              return dryRun
                  ? known.thenApply(done -> erasure)
                  : known.thenCompose(done -> settle(erasure, user));
            });
  }

  private CompletableFuture<Erasure> settle(Erasure known, String user) {
    return clocks()
        .thenCompose(
            clocks -> {
              Erasure erasure = known.upTo(Math.max(known.cutoffMs(), clocks.getMax()));
              CompletableFuture<Erasure> passed = new CompletableFuture<>();
              Futures.after(
                  thread, erasure.cutoffMs() - clocks.getMin() + 2, () -> passed.complete(erasure));
              return commit(ErasureRecord.of(erasure, user)).thenCompose(done -> passed);
            });
  }

  private CompletableFuture<Void> commit(ErasureRecord record) {
    return services.commitAs(record.user(), List.of(new Change.PutErasure(record)));
  }

  /** Reads the clock of each node that answers. */
  private CompletableFuture<LongSummaryStatistics> clocks() {
    long ownMs = nowMs();
    return ClusterCalls.<Long>fromOthers(
            nodes,
            NODE_WAIT_MS,
            node ->
                nodes
                    .call(node, CLOCK, new byte[0])
                    .thenApply(bytes -> List.of(ReportCodec.unpack(bytes, Long.class))))
        .thenApply(
            others -> {
              LongSummaryStatistics all =
                  others.stream().mapToLong(Long::longValue).summaryStatistics();
              all.accept(ownMs);
              long differenceMs = all.getMax() - all.getMin();
              if (differenceMs > MAX_CLOCK_DIFFERENCE_MS) {
                throw new AmqpException(
                    ReplyCode.RESOURCE_ERROR,
                    "the nodes' clocks differ by %d s, so older messages cannot be told from newer ones"
                        .formatted(differenceMs / 1_000));
              }
              return all;
            });
  }

  private long nowMs() {
    return services.topology().erasures().keys().publishTime(services.clock().millis());
  }

  /**
   * Returns the first missing part of each node, and each mesh peer that has not answered. A dry
   * run waits for no node that is away.
   */
  public List<Outstanding> outstanding(ErasureRecord record) {
    List<Outstanding> missing = new ArrayList<>();
    if (record.isDone()) {
      return missing;
    }
    for (Nodes.Status node : nodes.all()) {
      Stream.concat(Stream.of(ErasureRecord.QUEUES, ErasureRecord.FILES), places.keySet().stream())
          .filter(
              place ->
                  record.part(node.name(), place) == null
                      && (node.running() || !record.erasure().dryRun()))
          .findFirst()
          .ifPresent(place -> missing.add(new Outstanding(node.name(), place, !node.running())));
    }
    VirtualHost vhost = services.topology().vhost(record.erasure().vhost());
    if (vhost != null && record.erasure().origin() == null) {
      vhost.meshPeers().stream()
          .filter(peer -> record.part(peer.site(), ErasureRecord.SITE) == null)
          .forEach(peer -> missing.add(new Outstanding(peer.site(), ErasureRecord.SITE, false)));
    }
    return missing;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
