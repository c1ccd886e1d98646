package dev.warren.broker.monitoring;

import dev.warren.broker.client.Sessions;
import dev.warren.broker.contract.ContractCounts;
import dev.warren.broker.counting.ConsumerTimeout;
import dev.warren.broker.counting.LoginCounts;
import dev.warren.broker.login.Authenticator;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.broker.report.ContractReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ScrubReport;
import dev.warren.broker.session.Services;
import dev.warren.concurrent.Futures;
import dev.warren.queues.report.QueueReport;
import java.io.Closeable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects reports from every node of the cluster, and closes connections on any of them. Futures
 * complete on any thread.
 */
public final class Monitoring implements Closeable {
  /** The RabbitMQ version that Warren reports. Clients and tools choose features by it. */
  public static final String RABBITMQ_VERSION = "4.2.0";

  /** The plugins of RabbitMQ whose work is built into Warren. */
  public static final List<String> RABBITMQ_PLUGINS =
      List.of(
          "rabbitmq_auth_backend_cache",
          "rabbitmq_auth_backend_http",
          "rabbitmq_auth_backend_ldap",
          "rabbitmq_auth_backend_oauth2",
          "rabbitmq_auth_mechanism_ssl",
          "rabbitmq_consistent_hash_exchange",
          "rabbitmq_delayed_message_exchange",
          "rabbitmq_event_exchange",
          "rabbitmq_federation",
          "rabbitmq_federation_management",
          "rabbitmq_management",
          "rabbitmq_management_agent",
          "rabbitmq_peer_discovery_common",
          "rabbitmq_peer_discovery_k8s",
          "rabbitmq_prometheus",
          "rabbitmq_random_exchange",
          "rabbitmq_recent_history_exchange",
          "rabbitmq_shovel",
          "rabbitmq_shovel_management",
          "rabbitmq_web_dispatch");

  /** The time between two samples of the history. */
  public static final long SAMPLE_INTERVAL_MS = History.INTERVAL_MS;

  // Nodes of other versions call these services by name, so the names must not change.
  private static final String REPORT = "monitoring.report";
  private static final String SCRUBBING = "monitoring.scrubbing";
  private static final String TIMEOUTS = "monitoring.timeouts";
  private static final String LOGINS = "monitoring.logins";
  private static final String CLEAR_LOGIN_CACHE = "monitoring.clear_login_cache";
  private static final String CLOSE = "monitoring.close";

  private static final String CONTRACTS = "monitoring.contracts";

  /** This is longer than a node waits for its own shards and clients. */
  private static final long NODE_WAIT_MS = 4_000;

  /** Names the connections to close: one, or all of a user's. */
  record CloseRequest(@Nullable String name, @Nullable String user, String reason) {}

  /** Names the one node that answers, and says whether it then counts from zero. */
  record LoginsRequest(String node, boolean reset) {}

  private final Services services;
  private final Sessions sessions;
  private final Authenticator authenticator;
  private final Nodes nodes;
  private final ScheduledExecutorService worker;
  private final Reporter reporter;
  private final Map<ProcessReport.Listener, Supplier<Instant>> certificates =
      new ConcurrentHashMap<>();
  private volatile long connectionLimit = Long.MAX_VALUE;

  /**
   * Starts to sample, and to answer other nodes.
   *
   * @param worker one thread, which it shuts down when it is closed
   */
  public Monitoring(
      Services services,
      Sessions sessions,
      Authenticator authenticator,
      Nodes nodes,
      BrokerOptions options,
      ScheduledExecutorService worker) {
    this.services = services;
    this.sessions = sessions;
    this.authenticator = authenticator;
    this.nodes = nodes;
    this.worker = worker;
    this.reporter = new Reporter(services, sessions, nodes, options, worker);
    services.topology().listen(new QueueChurn(services, nodes));
    serve(REPORT, ReportRequest.class, reporter::report);
    serve(TIMEOUTS, String.class, this::timeoutsHere);
    serve(LOGINS, LoginsRequest.class, this::loginsHere);
    serve(CLEAR_LOGIN_CACHE, String.class, this::clearLoginCacheHere);
    serve(CLOSE, CloseRequest.class, this::closeHere);
    serve(CONTRACTS, String[].class, this::contractsHere);
    serve(SCRUBBING, String.class, this::scrubbingHere);
    worker.execute(this::sample);
  }

  private <Q, A> void serve(
      String service, Class<Q> type, Function<Q, CompletableFuture<A>> answer) {
    nodes.serve(
        service,
        request ->
            CompletableFuture.supplyAsync(() -> ReportCodec.unpack(request, type), worker)
                .thenCompose(answer)
                .thenApplyAsync(ReportCodec::pack, worker));
  }

  /** Takes samples at round times, so that those of all nodes can be added up. */
  private void sample() {
    long nowMs = services.clock().millis();
    long timeMs = Math.round((double) nowMs / SAMPLE_INTERVAL_MS) * SAMPLE_INTERVAL_MS;
    Futures.after(worker, timeMs + SAMPLE_INTERVAL_MS - nowMs, this::sample);
    reporter.sample(timeMs);
  }

  /** Notes a port that this node has opened. */
  public void listening(ProcessReport.Listener listener) {
    reporter.listeners.add(listener);
  }

  /**
   * As {@link #listening(ProcessReport.Listener)}, with when the certificate now in use expires.
   */
  public void listening(ProcessReport.Listener listener, Supplier<Instant> expiry) {
    listening(listener);
    certificates.put(listener, expiry);
  }

  /** Returns this node's listeners. */
  public List<ProcessReport.Listener> listeners() {
    return List.copyOf(reporter.listeners);
  }

  public @Nullable Instant certificateExpiry(ProcessReport.Listener listener) {
    Supplier<Instant> expiry = certificates.get(listener);
    return expiry == null ? null : expiry.get();
  }

  /** Notes how many connections this node's listeners admit. */
  public void connectionLimit(long limit) {
    connectionLimit = limit;
  }

  public boolean hasRoomForAConnection() {
    return services.counters().read(services.clock().millis()).connections() < connectionLimit;
  }

  public CompletableFuture<NodeReport> askThisNode(ReportRequest request) {
    return reporter.report(request);
  }

  /** Completes with a report from each node that answers in time. */
  public CompletableFuture<List<NodeReport>> ask(ReportRequest request) {
    return everywhere(REPORT, request, reporter::report, NodeReport.class);
  }

  /** One queue's figures, summed over the nodes. Empty if none of them reports it in time. */
  public CompletableFuture<Optional<QueueReport>> queue(String vhost, long id) {
    return ask(ReportRequest.about(ReportRequest.Part.QUEUES).in(Set.of(vhost)).ofQueue(id))
        .thenApply(
            byNode ->
                byNode.stream().flatMap(node -> node.queues().stream()).reduce(QueueReport::plus));
  }

  /** The counts of these virtual hosts' contracts, from each node that answers in time. */
  public CompletableFuture<List<ContractReport>> contracts(List<String> vhosts) {
    return everywhere(
        CONTRACTS, vhosts.toArray(String[]::new), this::contractsHere, ContractReport.class);
  }

  private CompletableFuture<ContractReport> contractsHere(String[] vhosts) {
    List<ContractCounts> counts =
        Stream.of(vhosts)
            .flatMap(name -> Stream.ofNullable(services.topology().vhost(name)))
            .flatMap(vhost -> vhost.contracts().counts(vhost.name()).stream())
            .toList();
    return CompletableFuture.completedFuture(new ContractReport(nodes.self(), counts));
  }

  /** Completes with the scrubbing progress of each node that answers in time. */
  public CompletableFuture<List<ScrubReport>> scrubbing() {
    return everywhere(SCRUBBING, "", this::scrubbingHere, ScrubReport.class);
  }

  private CompletableFuture<ScrubReport> scrubbingHere(String unused) {
    return CompletableFuture.completedFuture(new ScrubReport(nodes.self(), nodes.scrubbed()));
  }

  /** Completes with the latest consumer timeouts of each node that answers in time. */
  public CompletableFuture<List<ConsumerTimeout>> consumerTimeouts() {
    return everywhere(TIMEOUTS, "", this::timeoutsHere, ConsumerTimeout[].class)
        .thenApply(byNode -> byNode.stream().flatMap(Stream::of).toList());
  }

  private CompletableFuture<ConsumerTimeout[]> timeoutsHere(String unused) {
    return CompletableFuture.completedFuture(
        services.consumerTimeouts().latest().toArray(ConsumerTimeout[]::new));
  }

  /**
   * Completes with a node's counts of logins in each protocol, before any reset. Empty if it does
   * not answer in time.
   */
  public CompletableFuture<List<LoginCounts.LoginReport>> logins(String node, boolean reset) {
    return everywhere(
            LOGINS,
            new LoginsRequest(node, reset),
            this::loginsHere,
            LoginCounts.LoginReport[].class)
        .thenApply(byNode -> byNode.stream().flatMap(Stream::of).toList());
  }

  private CompletableFuture<LoginCounts.LoginReport[]> loginsHere(LoginsRequest request) {
    if (!request.node().equals(nodes.self())) {
      return CompletableFuture.completedFuture(new LoginCounts.LoginReport[0]);
    }
    List<LoginCounts> logins =
        List.of(services.counters().logins(false), services.counters().logins(true));
    LoginCounts.LoginReport[] report =
        logins.stream().map(LoginCounts::report).toArray(LoginCounts.LoginReport[]::new);
    if (request.reset()) {
      logins.forEach(LoginCounts::reset);
    }
    return CompletableFuture.completedFuture(report);
  }

  /** Completes with the nodes that have cleared the cache backend's logins. */
  public CompletableFuture<List<String>> clearLoginCache() {
    return everywhere(CLEAR_LOGIN_CACHE, "", this::clearLoginCacheHere, String.class);
  }

  private CompletableFuture<String> clearLoginCacheHere(String unused) {
    authenticator.clearCache();
    return CompletableFuture.completedFuture(nodes.self());
  }

  /** Completes with how many connections were told to close. */
  public CompletableFuture<Integer> closeConnection(String name, String reason) {
    return closeEverywhere(new CloseRequest(name, null, reason));
  }

  public CompletableFuture<Integer> closeConnectionsOf(String user, String reason) {
    return closeEverywhere(new CloseRequest(null, user, reason));
  }

  private CompletableFuture<Integer> closeEverywhere(CloseRequest request) {
    return everywhere(CLOSE, request, this::closeHere, Integer.class)
        .thenApply(counts -> counts.stream().mapToInt(Integer::intValue).sum());
  }

  private CompletableFuture<Integer> closeHere(CloseRequest request) {
    return CompletableFuture.completedFuture(
        sessions.close(request.name(), request.user(), request.reason()));
  }

  private <Q, A> CompletableFuture<List<A>> everywhere(
      String service, Q request, Function<Q, CompletableFuture<A>> here, Class<A> type) {
    CompletableFuture<List<A>> own = here.apply(request).thenApply(List::of);
    CompletableFuture<List<A>> others =
        ClusterCalls.fromOthers(
            nodes,
            NODE_WAIT_MS,
            node ->
                nodes
                    .call(node, service, ReportCodec.pack(request))
                    .thenApplyAsync(bytes -> List.of(ReportCodec.unpack(bytes, type)), worker));
    return ClusterCalls.all(List.of(own, others));
  }

  @Override
  public void close() {
    worker.shutdownNow();
  }
}
