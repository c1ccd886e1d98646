package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Parameter;
import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.Dialer;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.server.tls.DiallingTls;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this node's share of the cluster's shovels, federation links, mesh connections and webhooks,
 * and reports on them. Each runs on one node. Any thread may use this.
 */
public final class Links {
  private static final Logger LOG = LoggerFactory.getLogger(Links.class);
  private static final long ROUND_MS = 200;
  private static final long STOP_SECONDS = 10;
  private static final String NODE_LINKS = "links.share";
  private static final String STATUSES = "links.statuses";
  private static final String RESTART = "links.restart";
  private static final String AWAIT_STOPPED = "links.settle";
  private static final long AWAIT_STOPPED_MS = 25_000;

  private final Vertx vertx;
  private final Broker broker;
  private final Nodes nodes;
  private final String clusterName;
  private final LoopbackUsers loopbackUsers;
  private final DiallingTls tls;
  private final Supervisor supervisor;
  private final List<Supplier<? extends Collection<? extends Link>>> suppliers =
      new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread daemon = new Thread(task, "warren-links");
            daemon.setDaemon(true);
            return daemon;
          });
  private volatile Map<LinkId, Link> wanted = Map.of();
  private volatile boolean started;
  private volatile boolean hasHadLinks;

  /** The links that have saved state, as of when {@link #wanted} was made. */
  private Set<LinkId> withState = Set.of();

  private long suppliedAt = -1;
  private @Nullable NetClient client;

  /** Runs nothing before {@link #start}. */
  public Links(
      Vertx vertx,
      Broker broker,
      String clusterName,
      LoopbackUsers loopbackUsers,
      DiallingTls tls) {
    this.tls = tls;
    this.loopbackUsers = loopbackUsers;
    this.vertx = vertx;
    this.broker = broker;
    this.nodes = broker.nodes();
    this.clusterName = clusterName;
    this.supervisor = new Supervisor(broker, this::newDialer, () -> wanted.values());
    nodes.serve(NODE_LINKS, request -> completedFuture(OtherNodes.write(nodeLinks())));
    nodes.serve(STATUSES, request -> completedFuture(OtherNodes.write(ownStatuses())));
    nodes.serve(
        AWAIT_STOPPED, request -> awaitStoppedHere().thenApply(done -> OtherNodes.write(true)));
    nodes.serve(
        RESTART, id -> restartHere(OtherNodes.read(id, LinkId.class)).thenApply(OtherNodes::write));
  }

  Dialer newDialer() {
    return new Dialer(vertx, this::client, broker, clusterName, loopbackUsers, tls);
  }

  private synchronized NetClient client() {
    if (client == null) {
      client = vertx.createNetClient();
    }
    return client;
  }

  /**
   * Adds a source of links. It is asked, always on one thread, soon after each change of the
   * topology and after {@link #refresh}. Of two links with one id, the first counts.
   */
  public void supply(Supplier<? extends Collection<? extends Link>> supplier) {
    suppliers.add(supplier);
  }

  public void start() {
    started = true;
    Futures.every(thread, 0, ROUND_MS, this::round);
  }

  /** Asks the suppliers again, and completes once this node has acted on their answers. */
  public CompletableFuture<Void> refresh() {
    return CompletableFuture.runAsync(
        () -> {
          suppliedAt = -1;
          round();
        },
        thread);
  }

  private void round() {
    try {
      if (started) {
        askSuppliers();
      }
      if (started && !(wanted.isEmpty() && withState.isEmpty() && supervisor.isIdle())) {
        Map<String, Optional<Placement.NodeLinks>> others =
            nodes.all().size() == 1
                ? Map.of()
                : OtherNodes.ask(nodes, NODE_LINKS, "", Placement.NodeLinks.class).join();
        Placement placement = new Placement(nodes.self(), others);
        boolean available = unavailableReason() == null;
        supervisor.reconcile(wanted, placement, available);
        if (available && placement.allNodesAvailable(nodes)) {
          supervisor.sweep(withState, wanted, placement);
        }
      }
    } catch (RuntimeException e) {
      LOG.error("Links could not be brought up to date", e);
    }
  }

  private @Nullable String unavailableReason() {
    String refusal = broker.topology().role().refusal();
    return refusal == null ? Placement.unavailableReason(nodes) : refusal;
  }

  private void askSuppliers() {
    long version = broker.topology().version();
    if (version != suppliedAt) {
      suppliedAt = version;
      withState = LinkState.owners(broker.topology());
      Map<LinkId, Link> links = new LinkedHashMap<>();
      suppliers.forEach(each -> each.get().forEach(link -> links.putIfAbsent(link.id(), link)));
      wanted = links;
      hasHadLinks |= !links.isEmpty();
    }
  }

  private Placement.NodeLinks nodeLinks() {
    return new Placement.NodeLinks(
        started && unavailableReason() == null,
        wanted.keySet().stream().map(Placement::hash).collect(toSet()),
        supervisor.runners.keySet().stream().map(Placement::hash).collect(toSet()));
  }

  /** The links that this node knows, wherever they run. */
  public Set<LinkId> ids() {
    return Set.copyOf(wanted.keySet());
  }

  /** Returns a link's definition as this node knows it, wherever it runs. */
  public @Nullable Link find(LinkId id) {
    return wanted.get(id);
  }

  /** Returns a value that a link has saved, wherever it runs, or a missing node. */
  public JsonNode savedState(LinkId id, String name) {
    return new LinkState(broker, id, thread).read(name);
  }

  /** Logs in to a broker as the operator's link would, and completes with its server properties. */
  public CompletableFuture<FieldTable> probe(BrokerUri uri, String connectionName) {
    Dialer dialer = newDialer();
    return completedFuture(uri)
        .thenComposeAsync(to -> dialer.dial(to, Parameter.OPERATOR, connectionName), dialer.loop())
        .thenApplyAsync(
            endpoint -> {
              endpoint.close();
              return endpoint.serverProperties();
            },
            dialer.loop());
  }

  public List<LinkStatus> localStatuses() {
    return supervisor.runners.values().stream().map(LinkRunner::status).toList();
  }

  private List<LinkStatus> ownStatuses() {
    List<LinkStatus> statuses = new ArrayList<>(localStatuses());
    String unavailable = unavailableReason();
    for (Link link : wanted.values()) {
      if (!supervisor.runners.containsKey(link.id())) {
        State waiting = unavailable == null ? State.STARTING : State.RETRYING;
        boolean paused = LinkRecords.isPaused(broker, link.id());
        statuses.add(LinkStatus.unplaced(link, paused ? State.PAUSED : waiting, unavailable));
      }
    }
    return statuses;
  }

  /**
   * Returns one status for every link that any node knows, even one defined just now.
   *
   * @param answeredBy is first told which nodes have answered
   */
  public CompletableFuture<List<LinkStatus>> statuses(Consumer<Set<String>> answeredBy) {
    return CompletableFuture.runAsync(this::askSuppliers, thread)
        .completeOnTimeout(null, ROUND_MS, TimeUnit.MILLISECONDS)
        .thenCompose(current -> OtherNodes.ask(nodes, STATUSES, "", LinkStatus[].class))
        .thenApply(
            answers -> {
              List<LinkStatus> all = new ArrayList<>(ownStatuses());
              answers.values().forEach(each -> each.ifPresent(some -> all.addAll(List.of(some))));
              Set<String> answered = new HashSet<>(Set.of(nodes.self()));
              answers.forEach((node, answer) -> answer.ifPresent(some -> answered.add(node)));
              answeredBy.accept(answered);
              Map<LinkId, LinkStatus> byId = new HashMap<>();
              all.forEach(
                  each -> byId.merge(each.id(), each, (a, b) -> a.node().isEmpty() ? b : a));
              return List.copyOf(byId.values());
            });
  }

  /**
   * Completes once every link that has been deleted has stopped, on whichever node. Fails with a
   * {@link TimeoutException} if a running node does not say so.
   */
  public CompletableFuture<Void> awaitStopped() {
    // A node forgets a link only once it has heard that no other knows it, which takes a second
    // round.
    return hasHadLinks
        ? awaitStoppedEverywhere().thenCompose(stopped -> awaitStoppedEverywhere())
        : completedFuture(null);
  }

  private CompletableFuture<Void> awaitStoppedEverywhere() {
    return OtherNodes.ask(nodes, AWAIT_STOPPED, "", Boolean.class, AWAIT_STOPPED_MS)
        .thenAcceptBoth(
            awaitStoppedHere().orTimeout(AWAIT_STOPPED_MS, TimeUnit.MILLISECONDS),
            (others, local) -> {
              if (others.containsValue(Optional.empty())) {
                throw new CompletionException(
                    new TimeoutException("a node has not stopped its links"));
              }
            });
  }

  private CompletableFuture<Void> awaitStoppedHere() {
    return refresh().thenComposeAsync(matched -> supervisor.stopped(), thread);
  }

  /** Pauses or resumes a link, on every node and across restarts. Completes once it has stopped. */
  public CompletableFuture<Void> setPaused(LinkId id, boolean paused) {
    return LinkRecords.setPaused(broker, id, paused)
        .thenCompose(stored -> awaitStoppedEverywhere());
  }

  /** Makes the link reconnect, and completes with whether any node runs it. */
  public CompletableFuture<Boolean> restart(LinkId id) {
    return restartHere(id)
        .thenCombine(
            OtherNodes.ask(nodes, RESTART, id, Boolean.class),
            (local, others) -> local || others.containsValue(Optional.of(true)));
  }

  private CompletableFuture<Boolean> restartHere(LinkId id) {
    return CompletableFuture.supplyAsync(() -> supervisor.restart(id), thread);
  }

  /** Stops all links, and waits for their outstanding confirms. */
  public void stop() {
    started = false;
    CompletableFuture.completedFuture(supervisor)
        .thenComposeAsync(Supervisor::stopAll, thread)
        .completeOnTimeout(null, STOP_SECONDS, TimeUnit.SECONDS)
        .join();
    thread.shutdown();
  }
}
