package dev.warren.management.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.Broker;
import dev.warren.broker.access.User;
import dev.warren.broker.client.Session;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request that has passed its route's access rule, as its handler sees it. Any thread may
 * read it.
 */
public final class Request {
  private static final Duration FAILOVER_TIMEOUT = Duration.ofSeconds(8);

  private final Broker broker;
  private final ManagementOptions options;
  private final HttpRuntime runtime;
  private final Route route;
  private final RoutingContext context;
  private final HttpServerRequest http;
  private final Map<String, String> path;
  private final Map<String, String> query = new HashMap<>();
  private final @Nullable Caller caller;
  private final byte[] body;
  private final CompletableFuture<Boolean> answered;
  private final RequestDispatcher.Audit audit;
  private final AtomicLong auditEntry = new AtomicLong();
  private volatile @Nullable String auditTarget;
  private volatile @Nullable String auditVhost;

  Request(
      Broker broker,
      ManagementOptions options,
      HttpRuntime runtime,
      Route route,
      RoutingContext context,
      @Nullable Caller caller,
      byte[] body,
      CompletableFuture<Boolean> answered,
      RequestDispatcher.Audit audit) {
    this.broker = broker;
    this.options = options;
    this.runtime = runtime;
    this.route = route;
    this.context = context;
    this.http = context.request();
    this.path = Map.copyOf(context.pathParams());
    this.caller = caller;
    this.body = body;
    this.answered = answered;
    this.audit = audit;
    try {
      // The router's own decoder takes ';' for '&', and would read the key "a;b" as "a".
      QueryStringDecoder.builder()
          .semicolonIsNormalChar(true)
          .build(http.uri())
          .parameters()
          .forEach((name, values) -> query.put(name, values.get(0)));
    } catch (IllegalArgumentException e) {
      throw HttpError.badRequest("the query is malformed");
    }
    auditVhost = path.get("vhost");
    // A stream's key may have to be erased, so it is never logged.
    auditTarget =
        route.parameters().stream()
            .filter(name -> !name.equals("vhost") && !name.equals("key"))
            .map(this::path)
            .collect(Collectors.joining(" "));
  }

  public Broker broker() {
    return broker;
  }

  public ManagementOptions options() {
    return options;
  }

  public Topology topology() {
    return broker.topology();
  }

  public HttpRuntime runtime() {
    return runtime;
  }

  public Route route() {
    return route;
  }

  public HttpServerRequest http() {
    return http;
  }

  public Caller caller() {
    return Objects.requireNonNull(caller, "a route for anyone has no caller");
  }

  boolean isFromOperator() {
    return caller != null && caller.isOperator();
  }

  /** A parameter of the path, decoded. {@code *} names what a wildcard matched. */
  public String path(String parameter) {
    return Objects.requireNonNull(path.get(parameter), parameter);
  }

  public boolean hasPath(String parameter) {
    return path.containsKey(parameter);
  }

  public @Nullable String query(String name) {
    return query.get(name);
  }

  /** Whether the query has {@code name=true}. */
  public boolean flag(String name) {
    String value = query.getOrDefault(name, "false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw HttpError.badRequest("'" + name + "' must be true or false");
    }
    return Boolean.parseBoolean(value);
  }

  /** A whole number in the query. One outside these bounds answers 400. */
  public long number(String name, long byDefault, long min, long max) {
    String given = query(name);
    return given == null ? byDefault : WholeNumber.parse(name, given, min, max);
  }

  public byte[] body() {
    return body;
  }

  /** Runs an action if the client has hung up, or does so before the answer. For the loop only. */
  public void onHangUp(Runnable action) {
    if (http.response().closed()) {
      action.run();
      return;
    }
    context.addEndHandler(
        end -> {
          if (!http.response().ended()) {
            action.run();
          }
        });
  }

  /** Completes with true once the answer has been written, or with false if its client has gone. */
  public CompletableFuture<Boolean> answered() {
    return answered;
  }

  /** The body's one object. No body reads as an empty one. */
  public JsonNode json() {
    return body.length == 0 ? Json.object() : Document.parseSmall("body", body).root();
  }

  /** As {@link #json}, by type and of at most 64 KiB. A missing or wrong field answers 400. */
  public Fields fields() {
    return Fields.of(json());
  }

  /** The virtual host that {@code :vhost} names, or 404. */
  public VirtualHost vhost() {
    VirtualHost vhost = topology().vhost(path("vhost"));
    if (vhost == null) {
      throw HttpError.noVhost(route.method());
    }
    return vhost;
  }

  /** The path's virtual host or, if it names none, all that the rule lets the caller have. */
  public List<VirtualHost> vhosts() {
    return hasPath("vhost")
        ? List.of(vhost())
        : Undecided.mapAll(topology().vhosts(), vhost -> Optional.of(vhost).filter(this::admitsTo))
            .stream()
            .flatMap(Optional::stream)
            .sorted(Comparator.comparing(VirtualHost::name))
            .toList();
  }

  private boolean admitsTo(VirtualHost vhost) {
    return route.rule().admits(caller(), vhost);
  }

  /** The names of {@link #vhosts}. */
  public Set<String> vhostNames() {
    return vhosts().stream().map(VirtualHost::name).collect(Collectors.toSet());
  }

  /** The member of the cluster that a parameter of the path names, or 404. */
  public Nodes.Status node(String parameter) {
    return broker.nodes().all().stream()
        .filter(node -> node.name().equals(path(parameter)))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  /** The user that {@code :user} names, or 404. */
  public User user() {
    return HttpError.found(topology().user(path("user")));
  }

  /** The queue that {@code :vhost} and {@code :name} name, or 404. */
  public Queue queue() {
    return HttpError.found(vhost().queue(path("name")));
  }

  /** The exchange that {@code :vhost} and {@code :name} name, or 404. */
  public Exchange exchange() {
    return HttpError.found(vhost().exchange(exchangeName("name")));
  }

  /** A path calls the default exchange {@code amq.default}. */
  public String exchangeName(String parameter) {
    return path(parameter).equals("amq.default") ? "" : path(parameter);
  }

  /** Commits changes to the topology. It waits, so it is for blocking handlers. */
  public void commit(Change... changes) {
    broker.services().commitAs(caller().name(), List.of(changes)).join();
  }

  /**
   * Does some work as the caller in the path's virtual host, held to its permissions. The work runs
   * on {@link HttpRuntime#loop}, and the session closes when its future completes.
   */
  public <T extends @Nullable Object> CompletableFuture<T> inSession(
      Function<Session, CompletableFuture<T>> work) {
    return RequestSession.run(broker, caller(), path("vhost"), runtime.loop(), work);
  }

  /**
   * As {@link #inSession}, for work that needs the path's queue to answer. It is 503 if that is
   * down.
   */
  public <T extends @Nullable Object> CompletableFuture<T> atQueue(
      Function<Session, CompletableFuture<T>> work) {
    Queue queue = vhost().queue(path("name"));
    return queue == null ? inSession(work) : atQueue(queue, work);
  }

  /** As {@link #atQueue(Function)}, for a queue that the path does not name. */
  public <T extends @Nullable Object> CompletableFuture<T> atQueue(
      Queue queue, Function<Session, CompletableFuture<T>> work) {
    return inSession(session -> requireUp(session, queue).thenCompose(up -> work.apply(session)));
  }

  private static CompletableFuture<Void> requireUp(Session session, Queue queue) {
    return session
        .queues()
        .isUp(queue, FAILOVER_TIMEOUT)
        .thenAccept(
            up -> {
              if (!up) {
                throw HttpError.unavailable(
                    queue.definition().describe()
                        + " is down: too few of its nodes answer, so nothing was done");
              }
            });
  }

  /** Sets the target in the audit log, in place of the path's parameters. Null logs nothing. */
  public void auditAs(@Nullable String target) {
    auditTarget = target;
  }

  /** Logs the request now and not on success, for work that has an effect however it ends. */
  public CompletableFuture<Void> auditNow(String target) {
    auditTarget = target;
    CompletableFuture<Void> noted = audit.done(this);
    auditTarget = null;
    return noted;
  }

  /** Completes on the event loop, once a crash would leave this request in the audit log. */
  public CompletableFuture<Void> auditBeginning() {
    return audit.begun(this).thenRunAsync(() -> {}, runtime().loop());
  }

  /** As {@link #auditAs}, and waits until a crash would leave that target in the log. */
  public void auditAhead(String target) {
    auditTarget = target;
    audit.begun(this).join();
  }

  /** The number of the entry that stands for this request until it ends, or zero. */
  public AtomicLong auditEntry() {
    return auditEntry;
  }

  /** Sets the virtual host in the audit log, for a path that has none. */
  public void auditIn(String vhost) {
    auditVhost = vhost;
  }

  public @Nullable String auditVhost() {
    return auditVhost;
  }

  public @Nullable String auditTarget() {
    return auditTarget;
  }
}
